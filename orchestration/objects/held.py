"""Facts that other objects record by pointing at this one: a LAG's members, a tunnel's ends."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, objects_in, text_of, with_remark
from orchestration.objects.type_names import name_field


class Lookup(Protocol):
    """Finds one fact for many objects at once."""

    @property
    def type(self) -> str:
        """Of the objects that record the fact."""

    @property
    def needs(self) -> Sequence[str]:
        """The owners' fields that `find` reads."""

    @property
    def if_none(self) -> str:
        """What was looked for, where that is not obvious."""

    async def find(self, netbox: NetBox, owner_type: str, owners: Sequence[Object]) -> dict[int, list[Object]]: ...


@dataclass(frozen=True)
class Held:
    """The objects of `type` whose field `link` is the owner."""

    type: str
    link: str
    shown: str = ""  # their field that stands for them, where they have no name
    remarks: tuple[str, ...] = ()  # their fields that follow in brackets, each after any words: "priority priority"
    counter: str = ""  # a field of the owner that is 0 when there is nothing to find
    of_kind: str = ""  # the only `type` of owner that can have any
    filter: str = ""  # takes the owners' ids, unless `{link}_id` does
    if_none: str = ""

    @property
    def needs(self) -> list[str]:
        return [name for name in (self.counter, "type" if self.of_kind else "") if name]

    async def find(self, netbox: NetBox, owner_type: str, owners: Sequence[Object]) -> dict[int, list[Object]]:
        ids = [str(owner["id"]) for owner in owners if self._may_hold(owner)]
        if not ids:
            return {}
        naming = [self.shown] if self.shown else [name_field(self.type), "device", "virtual_machine"]
        wanted = [self.link, *naming, *(remark.split()[-1] for remark in self.remarks)]
        fields = [name for name in wanted if name in netbox.schema.types[self.type].fields]
        found = defaultdict(list)
        by_owner = self.filter or f"{self.link.removesuffix('s')}_id"
        for item in await netbox.all(self.type, {by_owner: ids}, fields=fields):
            shown = item[self.shown] if self.shown else item
            for owner in objects_in(item[self.link]):
                # Where the link can be to several types, NetBox matches the id alone.
                if shown and netbox.type_of(owner) == owner_type:
                    found[owner["id"]].append(with_remark(shown, self._remark(item)))
        return found

    def _may_hold(self, owner: Object) -> bool:
        return owner.get(self.counter) != 0 and (not self.of_kind or dig(owner, "type.value") in (self.of_kind, None))

    def _remark(self, item: Object) -> str:
        parts = (remark.rpartition(" ") for remark in self.remarks)
        return ", ".join(f"{words} {text}".strip() for words, _, name in parts if (text := text_of(item.get(name))))
