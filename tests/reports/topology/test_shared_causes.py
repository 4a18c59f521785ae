import pytest

from orchestration.objects.type_names import DEVICE, VM
from orchestration.reports.impact.assess import selections_of
from orchestration.reports.impact.outage import Outage
from orchestration.reports.kit.reader import Reader
from orchestration.reports.topology.questions import IN_COMMON
from tests.reports.edited_sample import column


def verdicts(reply):
    return dict(zip(column(reply, "Shared"), column(reply, "Takes out"), strict=True))


async def test_shared_causes_on_the_sample(on_sample, about):
    hosts = verdicts(await about(on_sample, IN_COMMON, "ams-esx-01", "ams-backup-01"))
    assert hosts["ams-pp-02"] == "both"  # all four uplinks of the rack run through it
    assert hosts["ams-leaf-01"] == hosts["ams-pdu-03"] == "ams-backup-01"
    assert hosts["feed R102-A"] == hosts["power panel AMS-PWR-A"] == "ams-backup-01"
    assert hosts["ams-spine-01"] == "none of them"
    assert "ams-leaf-02" not in hosts

    # They have no power cable of their own, but their switch has only this.
    assert verdicts(await about(on_sample, IN_COMMON, "mtl-ap-01", "mtl-ap-02"))["ups-01"] == "both"

    with_one_offline = await about(on_sample, IN_COMMON, "mtl-sw-01", "mtl-ap-01", "mtl-ap-03")
    assert "the rest depend on mtl-sw-01" in with_one_offline.headline
    assert "Taken as in service, though NetBox says otherwise: mtl-ap-03." in with_one_offline.notes

    apart = await about(on_sample, IN_COMMON, "chi-db-01", "app1.test.halyard.example")
    assert (apart.total, apart.headline[:15]) == (0, "I found nothing")

    vms = await on_sample.run(IN_COMMON, on_sample.where(VM, name=["payroll-01", "tracking-api-02"]))
    assert "depend on ams-esx-04" in vms.headline


@pytest.mark.parametrize(
    "names",
    [
        ["mtl-ap-01", "mtl-sw-02"],
        ["app1.prod.halyard.example", "app1.test.halyard.example"],
        pytest.param(["ams-backup-01", "ams-esx-04"], marks=pytest.mark.exhaustive),
        pytest.param(["chi-db-01", "chi-esx-01"], marks=pytest.mark.exhaustive),
        pytest.param(["mal-ap-01", "mal-sw-02"], marks=pytest.mark.exhaustive),
    ],
)
async def test_each_verdict_is_the_impact_engines(on_sample, about, names):
    reply = await about(on_sample, IN_COMMON, *names)
    ids = {one["name"]: one["id"] for one in await on_sample.objects(DEVICE, "name", name=names)}

    assert len(reply.rows) > 3
    for row in reply.rows:
        outage = Outage(Reader((await on_sample.turn()).netbox))
        await outage.work_out(selections_of([row.object]), whole_stacks=False)
        lost = [name for name in names if ids[name] in outage.network.down | outage.reach.cut_off]
        assert row.cells["Takes out"].text == ("both" if lost == names else "".join(lost) or "none of them"), row.object
