"""Types whose objects hold one another, such as regions and locations."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.cells import ref
from orchestration.steps import Ref


@dataclass(frozen=True)
class Nesting:
    parent_of: dict[int, int] = field(default_factory=dict)
    parents: dict[int, Ref] = field(default_factory=dict)

    def is_parent(self, object_id: int) -> bool:
        return object_id in self.parents

    def rolled_up(self, own: Mapping[int, float]) -> dict[int, float]:
        """Figures by id, each with those of all the objects inside it added."""
        totals: dict[int, float] = defaultdict(float)
        for object_id, amount in own.items():
            holder: int | None = object_id
            while holder is not None:
                totals[holder] += amount
                holder = self.parent_of.get(holder)
        return dict(totals)


async def nesting_of(netbox: NetBox, object_type: ObjectType) -> Nesting:
    """Empty for a type that does not nest."""
    if not {"parent", "_depth"} <= object_type.fields.keys():
        return Nesting()
    children = [item for item in await netbox.all(object_type.name, {}, fields=["parent"]) if item["parent"]]
    return Nesting(
        parent_of={child["id"]: child["parent"]["id"] for child in children},
        parents={child["parent"]["id"]: ref(object_type.name, child["parent"]) for child in children},
    )
