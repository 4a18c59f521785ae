"""What happens to one object in an outage."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import dig, nested_ref, text_of
from orchestration.objects.type_names import ADDRESS, INTERFACE, SERVICE
from orchestration.reports.kit.reader import choice
from orchestration.steps import Ref

_OWNER_PATHS = ("site", "tenant", "provider", "vrf", "termination_a.termination", "termination_z.termination")


class Severity(IntEnum):
    """Worst first."""

    DOWN = 0
    CUT_OFF = 1  # still running, and out of reach
    REDUNDANCY = 2  # still in reach, with one way fewer
    TOUCHED = 3  # loses something that it does not rely on, such as the link to a dead host


_WORDS = {Severity.DOWN: "goes down", Severity.CUT_OFF: "cut off", Severity.REDUNDANCY: "loses redundancy"}
NO_LINK = "cut off, no link left"
PARTLY = "partly cut off"


@dataclass(frozen=True)
class Effect:
    ref: Ref
    severity: Severity
    why: str = ""
    owners: tuple[Ref, ...] = ()  # its sites, tenants, provider, VRF and VLANs
    wording: str = ""  # in place of the severity's own
    status: str = ""  # set if it is not active anyway
    is_detail: bool = False  # listed only when its type is asked for

    @property
    def text(self) -> str:
        return (self.wording or _WORDS[self.severity]) + (f" (already {self.status})" if self.status else "")

    @property
    def is_loss(self) -> bool:
        return self.severity <= Severity.CUT_OFF

    @property
    def is_minor(self) -> bool:
        """It stands on something else, which is told first."""
        return self.ref.type in (SERVICE, INTERFACE, ADDRESS)


def effect_on(
    netbox: NetBox, target: Ref, item: Object, severity: Severity, why: str = "", wording: str = ""
) -> Effect:
    status = "" if choice(item, "status") in (None, "active") else text_of(item["status"]).lower()
    return Effect(target, severity, why, owners_of(netbox, item), wording, status)


def owners_of(netbox: NetBox, item: Object) -> tuple[Ref, ...]:
    return refs_of(netbox, (dig(item, path) for path in _OWNER_PATHS))


def refs_of(netbox: NetBox, nested: Iterable[Object | None]) -> tuple[Ref, ...]:
    refs = (nested_ref(netbox, item) for item in nested if item)
    return tuple(dict.fromkeys(filter(None, refs)))
