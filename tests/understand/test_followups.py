import pytest

from orchestration.assistant import open_assistant

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize(
    ("turns", "total"),
    [
        (["access points", "only the offline ones"], 2),
        (["access points", "drop the offline ones", "how many of those?"], 5),
        (["access points in Malmö", "and in Montréal?"], 3),
        (["how many devices in Chicago?", "what about racks?"], 1),
        (["devices in Malmö", "just the offline devices"], 1),
        (["what depends on ams-esx-04?", "only the vms"], 2),
        (["what changed in the last 24 hours?", "only by priya"], 0),
        (["what changed in the last 7 days?", "just the deletions"], 0),
        (["what changed in the last 24 hours?", "which of those were by marcus?"], 2),
        (["devices in Chicago", "arista"], 2),
        (["offline devices in Malmö", "what else is at that site, besides the access points?"], 6),
        (["offline devices", "what about the planned ones?"], 1),
        (["sites in EMEA", "how many devices do they have?"], 47),
        (["firewalls", "only the haunted ones", "only in Chicago"], 1),
        (["Chicago", "how many racks are there?", "at Chicago"], 1),
    ],
)
async def test_a_follow_up_builds_on_the_last_answer(converse, turns, total):
    assert (await converse(*turns)).total == total


@pytest.mark.parametrize(
    ("turns", "fact"),
    [
        (["ams-leaf-01", "serial?"], "AR7Q2K9X41"),
        (["serial of ams-leaf-02", "same for ams-leaf-01"], "AR7Q2K9X41"),
        (["which host is payroll-01 on?", "status of that host"], "ams-esx-04"),
        (["10.20.10.11", "which rack is it in?"], "ams-db-01"),
        (["rack of ups-01 in Malmö", "and in Montréal?"], "(Montréal)"),
        (["ams-leaf-01 Et25", "what's on the other end?"], "ams-spine-01"),
        (["peer of ams-leaf-01 Et25", "and Et1"], "ams-esx-01 eno1"),
        (["serial of ams-leaf-01", "and where is ams-leaf-02"], "rack R102"),
        (["firewalls", "with their ips"], "10.20.0.13"),
        (["ams-leaf-01", "vlans?"], "NFS"),
    ],
)
async def test_it_means_the_object_under_discussion(converse, turns, fact):
    assert fact in (await converse(*turns)).headline


@pytest.mark.parametrize("turns", [["offline devices", "and vms?"], ["five fullest prefixes", "only the racks"]])
async def test_a_follow_up_that_would_lose_its_context_is_declined(converse, turns):
    assert (await converse(*turns)).kind == "unsure"


async def test_narrowing_keeps_a_grouping(converse):
    assert (await converse("devices by status", "only in Chicago")).groups == {"Active": 11, "Planned": 1}


@pytest.mark.parametrize(
    ("turns", "groups"),
    [
        (["devices by site", "and vms?"], {"Amsterdam": 8, "Chicago": 4}),
        (["firewalls by site", "same thing for pdus, chicago only"], {"Chicago": 2}),
    ],
)
async def test_other_objects_are_grouped_as_the_last_ones_were(converse, turns, groups):
    assert (await converse(*turns)).groups == groups


@pytest.mark.parametrize("between", ["where is lon-core-77", "reset"])
async def test_it_never_reaches_back_past_a_failure_or_a_reset(converse, between):
    assert (await converse("ams-leaf-01", between, "what's its serial?")).kind == "unsure"


@pytest.mark.parametrize("typed", ["malmo", "the one in Malmö please", "1", "ups-01 (Malmö)"])
async def test_a_typed_reply_settles_a_question(converse, typed):
    assert "(Malmö)" in (await converse("status of ups-01", typed)).headline


async def test_the_same_question_is_not_asked_twice(converse):
    assert "(Malmö)" in (await converse("status of ups-01", "malmo", "rack of ups-01")).headline


async def test_a_new_question_replaces_a_pending_one(converse):
    assert (await converse("status of ups-01", "how many devices in Malmö?")).total == 10


async def test_a_second_exception_never_replaces_the_first(converse):
    assert (await converse("changes except by priya", "except by marcus")).kind == "unsure"


@pytest.mark.lab
async def test_on_site_means_the_site_that_was_named(lab_settings):  # the sample has a contact role of that name
    async with open_assistant(lab_settings) as assistant:
        reply = await assistant.ask("heading to stamford tomorrow, what devices are on site?")

    assert reply.reading == "devices · site DM-Stamford"
