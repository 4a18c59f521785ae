import pytest

from orchestration.compute.sql import select
from orchestration.compute.tables import Table
from orchestration.errors import Refused
from tests.planner.scripted import DEVICE, HARD, VM, column, fetch, names, run, sql, where

ROWS = [
    (f"dcim.device:{number}", f"sw{number}", None if number % 2 else "dcim.rack:1", number) for number in range(200)
]
TABLES = {"d": Table(["id", "name", "rack_id", "position"], ROWS)}


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("DELETE FROM d", "plain SELECT"),
        ("ATTACH 'stolen.db' AS other", "plain SELECT"),
        ("VACUUM INTO 'stolen.db'", "plain SELECT|SQLite says"),
        ("PRAGMA table_info(d)", "plain SELECT"),
        ("SELECT name FROM d; DROP TABLE d", "one statement"),
        ("SELECT sql FROM sqlite_master, d", "plain SELECT"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT name FROM n, d", "plain SELECT"),
        ("SELECT load_extension(name) FROM d", "not available"),
        ("SELECT zeroblob(1e9), name FROM d", "not available"),
        ("SELECT 42", "must read"),
        ("SELECT 42 FROM d", "must read"),
        ("SELECT count(*) FROM (SELECT 1)", "must read"),
        ("SELECT name, 'ABC123' AS serial FROM d", "in no earlier result"),
        ("SELECT name || ' see evil.example' FROM d", "in no earlier result"),
        ('SELECT name FROM d WHERE "serial" IS NULL', r"no such column: serial\. The tables are d\(id, name"),
        ("SELECT name FROM d WHERE id NOT IN (SELECT rack_id FROM d)", "Use NOT EXISTS"),
        ("SELECT name FROM d WHERE rack_id = 1", "Ids are text"),
        ("SELECT a.name FROM d a, d b", "more than 1,000 rows"),
    ],
)
def test_a_select_can_only_read_what_was_fetched(statement, complaint, tmp_path):
    with pytest.raises(Refused, match=complaint):
        select(statement, TABLES, 1000)
    assert not list(tmp_path.iterdir())


def test_a_select_that_runs_long_is_stopped(monkeypatch):
    monkeypatch.setattr("orchestration.compute.sql.MOST_SECONDS", 0.05)
    with pytest.raises(Refused, match="ran for more than"):
        select("SELECT count(*) FROM d a, d b, d c, d e, d f", TABLES, 1000)


def test_case_and_quoted_numbers_do_not_lose_rows():
    assert select("SELECT name FROM d WHERE name = 'SW7' AND position = '7'", TABLES, 9).rows == [("sw7",)]


async def test_has_none_gives_rows_that_are_objects(bot, model):
    empty = "SELECT id, name FROM racks r WHERE NOT EXISTS (SELECT 1 FROM d WHERE d.rack_id = r.id)"
    model.will(run(fetch("racks", "dcim.rack"), fetch("d", DEVICE), sql(empty)))
    reply = await bot.ask(HARD)
    assert (reply.headline, reply.total, reply.rows[0].object.type) == ("1 rack: R104.", 1, "dcim.rack")
    assert "R104" in (await bot.ask("what is its status?")).text


async def test_groups_keep_namesakes_apart(bot, model):
    branches = fetch("d", DEVICE, where("site", "Malmö", "Montréal"))
    model.will(run(branches, sql("SELECT rack_id, rack, count(*) FROM d GROUP BY 1", show="group")))
    groups = (await bot.ask(HARD)).groups
    assert set(groups) == {"CAB1 (Malmö)", "CAB1 (Montréal)", "(none)"}
    assert sum(groups.values()) == 18


async def test_a_count_fills_the_total_whichever_way_it_is_selected(bot, model):
    for selected in ("count(*)", "id"):
        model.will(run(fetch("d", DEVICE), sql(f"SELECT {selected} FROM d WHERE status != 'active'", show="count")))
        reply = await bot.ask(HARD)
        assert (reply.total, reply.rows) == (5, [])


async def test_a_list_field_multiplies_rows_only_when_the_sql_uses_it(bot, model):
    devices = fetch("d", DEVICE, fields=["tags"])
    tagged = sql("SELECT count(*) FROM d WHERE tags = 'pci'", show="count")
    model.will(run(devices, sql("SELECT count(*) FROM d", show="count")), run(devices, tagged))
    assert (await bot.ask(HARD)).total == 67
    assert (await bot.ask(HARD)).total == (await bot.ask("how many devices are tagged pci?")).total


async def test_one_tables_list_field_does_not_multiply_the_rows_of_another(bot, model):
    hosts, total = fetch("hosts", DEVICE, where("role", "Hypervisor")), "SELECT count(*) FROM d"
    model.will(run(hosts, fetch("d", DEVICE), sql(f"{total} WHERE EXISTS (SELECT 1 FROM hosts h WHERE h.tags > '')")))
    assert (await bot.ask(HARD)).total == 67


async def test_a_computed_column_feeds_a_later_fetch(bot, model):
    ports = fetch("p", "dcim.interface", where("device", "ams-esx-01", "ams-esx-04"), fields=["link_peers.device"])
    single = """SELECT device_id FROM p JOIN cables c ON c.id = p.cable_id WHERE link_peers_device LIKE '%leaf%'
        GROUP BY 1 HAVING count(DISTINCT link_peers_device_id) = 1"""
    cables = fetch("cables", "dcim.cable", where("status", "connected"))
    model.will(run(ports, cables, sql(single), fetch("vms", VM, where("device", column("computed", "device_id")))))
    assert names(await bot.ask(f"{HARD} ams-esx-01 and ams-esx-04")) == ["payroll-01", "tracking-api-02"]


async def test_a_reports_rows_can_be_computed_over(bot, model):
    report = {"id": "u", "report": "utilisation", "of": ["racks"], "args": {"measure": "space"}}
    model.will(run(fetch("racks", "dcim.rack"), report, sql("SELECT id FROM u WHERE utilisation = 0")))
    assert names(await bot.ask(HARD)) == ["R104"]


async def test_compute_never_runs_over_part_of_a_fetch_unannounced(open_bot, model):
    bot = await open_bot(export_rows=100)
    model.will(run(fetch("p", "dcim.interface"), sql("SELECT count(*) FROM p")))
    reply = await bot.ask(HARD)
    assert (reply.total, "580 interfaces" in reply.text) == (None, True)
    model.will(run(fetch("p", "dcim.interface", limit=5), sql("SELECT count(*) FROM p")))
    assert "first 5" in (await bot.ask(HARD)).reading
