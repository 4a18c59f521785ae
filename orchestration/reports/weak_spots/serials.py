"""Devices that share a serial."""

import re
from collections import defaultdict

from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref
from orchestration.objects.type_names import DEVICE
from orchestration.reports.kit.reader import ids
from orchestration.reports.kit.subjects import MOST_SUBJECTS
from orchestration.reports.weak_spots.findings import Finding, Findings, Verdict
from orchestration.reports.weak_spots.scope import Scope
from orchestration.text.wording import fold, listed

# What people and firmware put where there is no serial.
_PLACEHOLDER = re.compile(
    r"[\W0x]*|n/?a|none|null|unknown|tb[acd]|not (specified|available|applicable)|default string|"
    r"to be filled by o\.?e\.?m\.?|system serial number"
)
_MOST_SOUGHT = 500  # serials by filter; past that, it is quicker to read all
_FIELDS = ("name", "display", "serial", "site", "rack", "role")


async def duplicate_serials(scope: Scope) -> Findings:
    """Whatever their status: a spare with a live device's serial is the usual case. The twin may be anywhere."""
    reader, queries = scope.reader, await scope.device_queries()
    total = sum(await gathered(reader.netbox.count(DEVICE, params) for params in queries))
    fields = _FIELDS if total <= MOST_SUBJECTS else ("serial",)
    own = [one for found in await gathered(reader.every(DEVICE, each, *fields) for each in queries) for one in found]
    everyone = own
    if queries != [{}]:
        serials = sorted({device["serial"] for device in own if _serial(device)})
        params = {"serial": serials} if len(serials) <= _MOST_SOUGHT else {"serial__empty": ["false"]}
        everyone = await reader.every(DEVICE, params, "serial")
    holders = defaultdict(list)
    for device in filter(_serial, everyone):
        holders[_serial(device)].append(device)
    repeated = [device for serial in set(map(_serial, own)) if holders[serial][1:] for device in holders[serial]]
    described = {device["id"]: device for device in await reader.every(DEVICE, {"id": ids(repeated)}, *_FIELDS)}

    findings = Findings()
    for device in sorted(own, key=_serial):
        if device["id"] in described:
            twins = [described.get(one["id"]) for one in holders[_serial(device)] if one["id"] != device["id"]]
            names = listed((f"{label(twin)} ({label(twin['site'])})" for twin in twins if twin), most=4)
            device = described[device["id"]]
            findings.each.append(
                Finding(ref(DEVICE, device), Verdict.WEAK, f"{device['serial']}, as on {names}", device)
            )
        elif _serial(device):
            findings.each.append(Finding(ref(DEVICE, device), Verdict.SOUND, f"no other has {device['serial']}"))
        elif total <= MOST_SUBJECTS:
            why = f"“{device['serial']}” is no serial" if device["serial"] else "no serial is recorded"
            findings.each.append(Finding(ref(DEVICE, device), Verdict.UNKNOWN, why, device))
        else:
            findings.unread += 1
    return findings


def _serial(device: Object) -> str:
    serial = fold(device["serial"])
    return "" if _PLACEHOLDER.fullmatch(serial) else serial
