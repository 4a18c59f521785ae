"""Loose spellings, the words for roles, and a team's own aliases."""

import pytest

from bot.doctor.name_checks import check_names
from orchestration.assistant import open_assistant
from orchestration.errors import SettingsError
from orchestration.names.aliases import Alias, read_aliases
from orchestration.names.roles import reaches
from orchestration.names.spellings import short_host_names, squeezed

ROLES = (
    "AP|Access Switch|switch-core|Switch (PoE)|ToR|Border Leaf|PE|P|Core RTR|RR|FW|Router/Firewall|LB|WLC|OOB|"
    "Console Servers|Hypervisor|DB Server|Wireless Bridge|OOB Switch"
).split("|")
FILE = '[site]\nmokum, a’dam = Amsterdam\n\n[role]\nedge gear = Firewall, "Edge Router"\n'


@pytest.mark.parametrize(
    ("phrase", "roles"),
    [
        ("access point", ["AP"]),
        ("switch", ["Access Switch", "switch-core", "Switch (PoE)", "ToR", "Border Leaf", "OOB Switch"]),
        ("core sw", ["switch-core"]),
        ("router", ["PE", "P", "Core RTR", "RR", "Router/Firewall"]),
        ("core router", ["P", "Core RTR"]),
        ("pe router", ["PE"]),
        ("firewall", ["FW", "Router/Firewall"]),
        ("server", ["Hypervisor", "DB Server"]),
        ("terminal server", ["OOB", "Console Servers"]),
        ("wireless lan controller", ["WLC"]),
        ("access", []),
        ("wireless", []),
    ],
)
def test_a_phrase_reaches_the_roles_that_are_a_kind_of_it(phrase, roles):
    assert [role for role in ROLES if reaches(tuple(phrase.split()), role)] == roles


def test_punctuation_counts_only_between_numbers():
    assert squeezed("DC-1") == squeezed("dc1") == squeezed("Dc 1")
    assert squeezed("sw1-1") != squeezed("sw11")


def test_only_a_domain_can_be_left_off():
    assert short_host_names("sw1.lis.example") == ["sw1", "sw1.lis"]
    assert short_host_names("sw1.2") == short_host_names("St. Louis") == []


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.replace("\n", " \n\t").replace(" = ", "=").replace("[site]", "[ Sites ]"),
        "# ours\n" + FILE.replace('"Edge Router"', "“Edge Router”,  # both"),
    ],
)
def test_an_alias_file_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    assert read_aliases(tmp_path / "words").all == (
        Alias("mokum", "dcim.site", ("Amsterdam",)),
        Alias("a’dam", "dcim.site", ("Amsterdam",)),
        Alias("edge gear", "dcim.devicerole", ("Firewall", "Edge Router")),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*No such file"),
        (FILE.encode("utf-16"), "not UTF-8"),
        (b"mokum = Amsterdam", "Line 1 needs a type above it"),
        (b"[site]\n\nmokum: Amsterdam", "Line 3 cannot be read"),
        (b"[site]\nmokum = A\nMokum = B", "Line 3 repeats “mokum”"),
        (b"[site]\nmokum = A\nadam, mokum = B", "“mokum” is given twice"),
        (b"[site]\nmokum =", "needs a word before the = and a name after it"),
        (b"[town]\nmokum = A", r"\[town\] is no type"),
        pytest.param(b"#" * 1_000_001, "larger than 1 MB", id="large"),
    ],
)
def test_a_bad_alias_file_is_refused_with_its_cause(tmp_path, content, message):
    if content:
        (tmp_path / "words").write_bytes(content)
    with pytest.raises(SettingsError, match=f"NETBOX_BOT_ALIASES: .*{message}"):
        read_aliases(tmp_path / "words")


async def test_a_teams_words_are_understood_and_doctor_checks_them(sample_settings, tmp_path):
    (tmp_path / "words").write_text(FILE + "[tenant]\nacme = Gone Ltd\n", encoding="utf-8")
    settings = sample_settings.model_copy(update={"aliases": tmp_path / "words"})
    async with open_assistant(settings) as assistant:
        reply = await assistant.ask("edge gear in Mokum")
        assert {row.object.label for row in reply.rows} == {"ams-edge-01", "ams-edge-02", "ams-fw-01", "ams-fw-02"}
        assert "ams-leaf-01" in (await assistant.ask("serial of amsleaf01")).headline
    [dangling, roles] = [finding async for finding in check_names(settings)]
    assert dangling.state == "warning"
    assert "“acme” points nowhere: the token sees no tenant “Gone Ltd”" in dangling.text
    assert "reaches these roles: " in roles.text
    assert "Firewall" not in roles.text
