"""Every check, with the words for its verdicts."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from orchestration.objects.type_names import CIRCUIT, DEVICE, SITE
from orchestration.reports.weak_spots import circuits, homing, ports, power, serials
from orchestration.reports.weak_spots.findings import Findings
from orchestration.reports.weak_spots.scope import Scope

CheckName = Literal[
    "single_corded",
    "shared_power",
    "no_redundant_power",
    "single_homed",
    "one_circuit",
    "one_carrier",
    "no_console",
    "mtu_mismatch",
    "uncabled_circuits",
    "duplicate_serials",
]


@dataclass(frozen=True)
class Check:
    title: str
    find: Callable[[Scope], Awaitable[Findings]]
    type: str  # of the objects that it goes through
    verb: Literal["be", "have"]
    weak: str  # after the verb
    sound: str
    lacking: str = ""  # what the devices that were too many to name have none of
    noun: str = ""  # for what it judges, if that is not those objects


CHECKS: dict[CheckName, Check] = {
    "single_corded": Check(
        "single-corded", power.single_corded, DEVICE, "be", "single-corded", "fed by several cords", "power cable"
    ),
    "shared_power": Check(
        "cords on one source",
        power.shared_power,
        DEVICE,
        "have",
        "all cords on one PDU, feed or panel",
        "cords on separate sources",
        "power cable",
    ),
    "no_redundant_power": Check(
        "no redundant power",
        power.no_redundant_power,
        DEVICE,
        "have",
        "no redundant power",
        "redundant power",
        "power cable",
    ),
    "single_homed": Check(
        "single-homed", homing.single_homed, DEVICE, "be", "single-homed", "multi-homed", "data cable"
    ),
    "one_circuit": Check("one circuit", circuits.one_circuit, SITE, "have", "only one circuit", "several circuits"),
    "one_carrier": Check("one carrier", circuits.one_carrier, SITE, "have", "only one carrier", "several carriers"),
    "no_console": Check(
        "no console", ports.no_console, DEVICE, "have", "no console connection", "a console connection", "console port"
    ),
    "mtu_mismatch": Check(
        "MTU mismatches", ports.mtu_mismatches, DEVICE, "have", "an MTU mismatch", "one MTU at both ends", noun="link"
    ),
    "uncabled_circuits": Check(
        "uncabled circuits", circuits.uncabled_circuits, CIRCUIT, "be", "uncabled at a site", "cabled"
    ),
    "duplicate_serials": Check(
        "duplicate serials",
        serials.duplicate_serials,
        DEVICE,
        "have",
        "a duplicate serial",
        "a unique serial",
        "serial",
    ),
}
# The one that is left out only joins the two before it.
IN_THE_OVERVIEW = [name for name in CHECKS if name != "no_redundant_power"]
