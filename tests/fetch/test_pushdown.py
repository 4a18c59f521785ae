"""What NetBox makes of our filters, against the same conditions checked on every object in code."""

import os
import random

import pytest

from orchestration.assistant import open_assistant
from orchestration.errors import Refused
from orchestration.fetch.pushdown import _holds, push_down
from orchestration.objects.attributes import expand, spec_of, value_of
from orchestration.objects.cells import nested_ref
from orchestration.principal import Principal
from orchestration.steps import Filter

CONDITIONS_PER_TYPE = int(os.environ.get("LAB_CONDITIONS", 12))
TYPES = ["dcim.device", "dcim.site", "dcim.rack", "circuits.circuit", "ipam.prefix", "ipam.vlan", "ipam.ipaddress",
         "virtualization.virtualmachine"]  # fmt: skip
NOT_CONDITIONS = {"id", "url", "display", "display_url", "created", "last_updated", "comments", "address", "prefix"}
OPERATORS = {"text": ["is", "contains"], "number": ["is", "lt", "gte"], "date": ["lt", "gte"]}


def conditions(netbox, object_type, items):
    for name in [*object_type.fields, *(f"cf_{custom}" for custom in object_type.custom_fields)]:
        spec = spec_of(netbox.schema, object_type, name)
        values = [value for item in items if (value := value_of(netbox, object_type, item, name)) not in (None, "", [])]
        if (
            not spec
            or name in NOT_CONDITIONS
            or spec.kind == "json"
            or name.endswith(("_count", "_id", "_type"))
            or name[0] == "_"
        ):
            continue
        yield Filter(field=name, op="empty")
        # A region's filter rightly takes in its descendants.
        if values and name != "region" and not (spec.kind == "object" and not spec.related):
            value = values[-1][0] if isinstance(values[-1], list) else values[-1]
            value = (value.get("value") or nested_ref(netbox, value)) if isinstance(value, dict) else value
            field = "tag" if name == "tags" else name
            yield from (Filter(field=field, op=op, values=[value]) for op in OPERATORS.get(spec.kind, ["is"]))


async def test_the_sample_selects_the_same_objects_as_the_condition_does(sample_settings):
    await assert_filters_equal_conditions(sample_settings, per_type=40)


@pytest.mark.lab
async def test_netbox_selects_the_same_objects_as_the_condition_does(lab_settings):
    await assert_filters_equal_conditions(lab_settings, per_type=CONDITIONS_PER_TYPE)


async def assert_filters_equal_conditions(settings, per_type):
    differing, compared = [], 0
    async with open_assistant(settings) as assistant:
        netbox = await assistant.gateway.open(Principal())
        for object_type in (netbox.schema.types[name] for name in TYPES):
            items = await netbox.all(object_type.name, {}, fields=object_type.fields)
            if object_type.name == "ipam.vlan":  # its site can be its group's
                items = await expand(netbox, object_type, items, ["site"])
            both_ways = [
                each.model_copy(update={"negate": negate})
                for each in conditions(netbox, object_type, items)
                for negate in (False, True)
            ]
            random.Random(1).shuffle(both_ways)
            both_ways.sort(key=lambda each: not (each.field.startswith("cf_") and each.op == "lt"))
            for each in both_ways[:per_type]:
                field = "tags" if each.field == "tag" else each.field
                holds = {item["id"]: _holds(each, value_of(netbox, object_type, item, field)) for item in items}
                try:
                    found = await netbox.all(object_type.name, await push_down(netbox, object_type, [each]), fields=[])
                except Refused:
                    continue
                compared += 1
                if {item["id"] for item in found} != {id for id, held in holds.items() if held != each.negate}:
                    differing.append(f"{object_type.name}: {each}")

    assert compared > 80
    assert differing == []
