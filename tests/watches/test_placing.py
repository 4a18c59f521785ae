"""A watch goes up from each change, and the report of changes goes down from a place. They must agree."""

import pytest

from orchestration.assistant import open_assistant
from orchestration.execution.execute import Execution
from orchestration.netbox.schema.types import CHANGES
from orchestration.objects.type_names import DEVICE, INTERFACE, JOURNAL_ENTRY, RACK, SITE, TENANT
from orchestration.principal import Principal
from orchestration.steps import Ref, report_plan
from orchestration.watches.batch import Batch


async def further_types(settings, kinds, most):
    """The types of the changes that a watch would post and the report leaves out. It may never be the other way."""
    async with open_assistant(settings) as assistant:
        turn = await assistant.unattended_turn(Principal())
        log = await turn.netbox.all(CHANGES, {}, fields=["changed_object_type"])
        types = {entry["id"]: entry["changed_object_type"] for entry in log}
        existing = [(kind, each["id"]) for kind in kinds for each in await turn.netbox.all(kind, {}, fields=())]
        places = await Batch(turn, types, existing).places()
        placed = {key: {change for change, own in places.items() if key in own} for key in existing}
        further = set()
        for kind, number in sorted(existing, key=lambda key: -len(placed[key]))[:most]:
            plan = report_plan("changes", Ref(type=kind, id=number, label="it"))
            reported = {row.object.id for row in (await Execution(turn, plan).answer(1000)).rows}
            assert reported and reported <= placed[kind, number]
            further |= {types[change] for change in placed[kind, number] - reported}
        return further


async def test_on_the_sample(sample_settings):
    # The ports are those of a device that was deleted with them.
    assert await further_types(sample_settings, (SITE, TENANT, RACK, DEVICE), 12) == {JOURNAL_ENTRY, INTERFACE}


@pytest.mark.lab
async def test_on_the_lab(lab_settings):
    assert await further_types(lab_settings, (SITE,), 2) == {JOURNAL_ENTRY}
