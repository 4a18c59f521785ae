"""What a frame may consult besides its slots: this NetBox's schema, and what the thread is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.names.entries import Entry
from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import paths_of
from orchestration.objects.type_names import (
    ADDRESS,
    DEVICE,
    LOCATION,
    PREFIX,
    RACK,
    SITE,
    STACK,
    VM,
    VM_INTERFACE,
    name_field,
)
from orchestration.reports.kit.subjects import without_owners
from orchestration.steps import Ref
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.meanings import Name, Query, Run, Things, name_of, recalled
from orchestration.understand.words.spans import Sentence, Span

PLACE_TYPES = (SITE, "dcim.region", "dcim.sitegroup", LOCATION, RACK)
# Objects that others are in, on or of. A thread about one of these is about what it holds, too.
SCOPE_TYPES = (
    *PLACE_TYPES,
    *(DEVICE, STACK, VM, PREFIX, "dcim.interface", "dcim.powerpanel", "circuits.provider", "tenancy.tenant"),
    *("virtualization.cluster", "virtualization.clustergroup", "ipam.vrf", "ipam.vlan", "ipam.vlangroup"),
)
_UNITS = ("u", "unit", "units", "ru", "rus", "rack unit", "rack units")
# Words that can stand for a second field of one type.
_ALSO_MEANS = {
    (DEVICE, "type"): "role",
    (DEVICE, "kind"): "role",
    ("dcim.interface", "speed"): "type",
    **{(kind, word): "region" for kind in (SITE, DEVICE, RACK) for word in ("state", "states")},
    **{(kind, word): "site" for kind in (DEVICE, RACK) for word in ("location", "locations")},
}
# A port has a type and a device, but not a "cable type" or a "host".
_ONLY_OF = {"cable type": "dcim.cable", "circuit type": "circuits.circuit", "host": VM, "hypervisor": VM}
_PARTS = (*PORT_TYPES, VM_INTERFACE, ADDRESS, "dcim.macaddress")


@dataclass(frozen=True)
class Topic:
    """What words that point back stand for."""

    it: Name | None = None
    nearby: tuple[Entry, ...] = ()  # "that rack", "there": everything that the last answer named
    those: Things | None = None
    last: Query | Run | None = None
    alerted: Name | None = None  # all that an alert named, devices and ports alike
    around: tuple[Entry, ...] = ()  # what lies next to those: far ends, circuits and peers
    alert_text: str = ""
    address: str = ""  # set when "it" is a typed IP or MAC address
    pasted: tuple[str, ...] = ()  # the items of a list that was taken out of the message


@dataclass(frozen=True)
class Context:
    turn: Turn
    sentence: Sentence
    topic: Topic

    @property
    def schema(self) -> Schema:
        return self.turn.netbox.schema

    def type_of(self, things: Things) -> ObjectType:
        return self.schema.types[things.type]

    def stack_of(self, name: Name, *, only_as_master: bool = False) -> Name | None:
        """The stack that a named device is in."""
        devices = name.of_type(DEVICE).found
        if len(devices) != 1:
            return None
        context = devices[0].context or self.turn.directory.entry(devices[0].ref).context
        if not (stack := context.get("virtual_chassis")):
            return None
        is_master = self.turn.directory.entry(stack).context.get("master") == devices[0].ref
        return name_of(stack) if is_master or not only_as_master else None

    def fields_named(self, things: Things, word: Span) -> list[str]:
        """The fields of these things that a word can stand for."""
        object_type = self.type_of(things)
        found = [name for name in word.fields if paths_of(object_type, name)]
        if things.type != _ONLY_OF.get(word.key, things.type):
            return []
        if things.type == ADDRESS and not {"rack", "position", "location"}.isdisjoint(found):
            return []  # those of the device or VM that has it
        if things.type == RACK and word.key in _UNITS:
            return []  # its units are more often the used or the free ones than its height
        if (also := _ALSO_MEANS.get((things.type, word.key))) and paths_of(object_type, also):
            found.append(also)
        if word.key in ("name", "names") and not found and name_field(things.type) in object_type.fields:
            return [name_field(things.type)]
        return found


def topics_of(turn: Turn, focus: Focus) -> list[list[Topic]]:
    """The things that "it" could be. Each list is a rival of the others; within one, the first that fits is meant."""
    entries = [turn.directory.entry(ref) for ref in focus.subjects]
    owners = [turn.directory.entry(ref) for entry in entries[:1] for ref in entry.context.values()]
    those = recalled(focus.those)
    is_a_set = isinstance(those, Query) and those.form.get("show") != "one"
    base = Topic(
        nearby=tuple(dict.fromkeys([*entries, *owners])),
        those=those.things if isinstance(those, Query) and is_a_set else None,
        last=recalled(focus.plan),
        alerted=_together([turn.directory.entry(ref) for ref in focus.alert]) if focus.alert else None,
        around=tuple(map(turn.directory.entry, focus.around)),
        alert_text=focus.alert_text if focus.alert else "",
    )
    named = [turn.directory.entry(ref) for ref in dict.fromkeys(focus.named)]
    rivals = _alerted(turn, focus.alert) if focus.alert else []
    if len(named) > 1 and len({entry.type for entry in named}) == 1 and isinstance(base.last, Run) and not rivals:
        rivals = [[named]]  # after a comparison, it is about both
    elif not focus.is_about_alert(focus.subjects[:1]):
        rivals.append([[entry] for entry in _subject_and_owner(entries)])
    if isinstance(base.last, Run) and base.last.report == "trace":  # the ports at both ends, besides the far device
        rivals += [[[entry]] for entry in dict.fromkeys([*named, *entries]) if entry.type in PORT_TYPES]
    return [[replace(base, it=_together(group)) for group in groups] or [base] for groups in rivals]


def related_topic(turn: Turn, focus: Focus, first: Topic) -> Topic | None:
    """After "which rack is sw01 in?", the thread may be about the rack as well as about sw01."""
    fields: list[str] = first.last.form.get("fields", []) if isinstance(first.last, Query) else []
    if (
        focus.alert
        or len(fields) != 1
        or len(focus.subjects) < 2
        or not focus.subjects[1].type.endswith(fields[0].replace("_", ""))
    ):
        return None
    return replace(first, it=_together([turn.directory.entry(focus.subjects[1])]))


def _subject_and_owner(entries: Sequence[Entry]) -> list[Entry]:
    """A port has no serial, so "its serial" is its device's. Nothing else stands in for the subject."""
    if entries and entries[0].type in _PARTS:
        return [entries[0], *(entry for entry in entries[1:] if entry.type in (DEVICE, VM))][:2]
    return [*entries[:1], *(entry for entry in entries[1:] if entry.type == ADDRESS)][:2]


def _alerted(turn: Turn, refs: Sequence[Ref]) -> list[list[list[Entry]]]:
    """All that an alert named, with a port in place of its device; then each type by itself.

    A port falls back on its device, but of a host and a circuit neither may stand for both, so those are rivals.
    """
    entries = [turn.directory.entry(ref) for ref in refs]
    whole = [turn.directory.entry(ref) for ref in without_owners(refs)]
    by_type = [[each for each in entries if each.type == kind] for kind in dict.fromkeys(e.type for e in entries)]
    if len({entry.type for entry in whole}) > 1:
        return [[whole, group] for group in by_type]
    return [[whole, *(group for group in by_type if group != whole)]]


def _together(entries: Sequence[Entry]) -> Name:
    return Name(", ".join(entry.ref.label for entry in entries), tuple(entries), together=True, cued=True)
