"""A set of NetBox objects, described by checked filters and not yet fetched."""

from dataclasses import dataclass, field

from orchestration.netbox.schema.types import Params
from orchestration.steps import Ref


@dataclass(frozen=True)
class Selection:
    type: str
    params: Params = field(default_factory=dict)  # an empty list of values matches nothing
    reading: str = ""  # "devices · site Lisbon · status offline"
    refs: tuple[Ref, ...] = ()  # set when the objects were named, not filtered for
