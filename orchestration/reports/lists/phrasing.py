"""How people ask about a list. `understand/frames/lists.py` has the slots `items` and `columns`."""

from orchestration.reports.kit.phrasing import Arguments, Phrasing, Situation
from orchestration.reports.lists.pasted import is_address

_WORDING = ("where", "of_addresses")  # slots that are no arguments
_WHERE = ("site", "rack", "position")


def _finish(args: Arguments, situation: Situation) -> Arguments | None:
    """A follow-up adds its columns to those before."""
    if args.get("of_addresses") and not all(map(is_address, args["items"])):
        return None  # a record does not show that a circuit or a device is in use
    wanted = [*(_WHERE if args.get("where") else ()), *args.get("columns", ())]
    columns = list(dict.fromkeys([*situation.earlier.get("columns", ()), *wanted]))
    return {name: value for name, value in args.items() if name not in _WORDING} | (
        {"columns": columns} if wanted else {}
    )


PHRASING = Phrasing(
    title="look up",
    words={
        "kind": "ip|ips|ip address|ip addresses|address|addresses|mac|macs|mac address|mac addresses|serial|serials|"
        "serial number|serial numbers|asset tags|name|names|host|hosts|hostname|hostnames|host names|device|devices|"
        "vm|vms|circuit|circuits|circuit id|circuit ids|cids|prefixes|subnets|items|things|ones",
        "these": "[all [of]|each of] (these|those|them|following|below|(this|that|attached) [list|file|csv]) "
        "[[of] <kind>] [below|here]",
        "it": "[<these>|<kind>] [,] {items}",
        "look": "look up|lookup|identify|whois|resolve|check|find|<ask> [about]|(details|info) (on|for|about)",
        "holder": "device|devices|host|hosts|vm|vms|machine|machines",
        "in_use": "[already|still] (free|in use|used|taken) {of_addresses=true}",
        "absent": "(missing|unknown|not [found|there|known|recorded|in netbox]|missing from netbox) {only=misses}",
        "showing": "[,] [and] (with|including|plus|show|showing|include|add|give me|show me) [their] {columns}",
        "asks": "<look>|(what|who) <be>|(who|what|<which> <holder>) (has|have|owns|own|uses|use|<be> using)|"
        "whose <be>|where <be> {where=true}|do we (have|know)|here <be>|"
        "[<ask>|<which> <be>] {columns} (of|for)",
        "looks_up": "[<could_you>] (look <these> up|(check|run|match) <these> against netbox)",
        "asks_after": "<asks> <these>|<look>|<looks_up>|"
        "(what|who|whose) <be> they|where <be> they {where=true}|"
        "<which> of <these> (<be> [known|recorded|there]|exist|do we have|<be> <absent>)|"
        "(<be> <these> [known|recorded]|do <these> exist)|<which> {columns} (<be> <these> (in|at|on)|do <these> have)",
    },
    frames=[
        "[<asks>] <it> [<showing>]",
        "(<asks> <these>|<look>|<looks_up>) <showing> [,] {items}",
        "<asks_after> [,] {items}",
        "<it> [,] <asks_after> [<showing>]",
        "<it> , {columns}",
        "<be> (<it> <in_use>|<these> <in_use> [,] {items})",
    ],
    follow_ups=[
        "[<which> <be>] their {columns}|<showing> [too|as well]|{columns} (too|as well)",
        "where <be> (they|those|these) {where=true}",
        "[<show> [me]] [<only>] ((misses|missing ones|unknown ones) {only=misses}|not found {only=misses})",
        "<which> [ones|of (them|those|these)] (<be>|were) <absent>",
        "[<show> [me]] [<only>] (namesakes|ambiguous ones) {only=namesakes}",
        "[<show> [me]] [<only>] (matches|found ones|ones [that] you found) {only=found}",
        "[<show> [me]] whole list {only=all}",
    ],
    examples=["who has {address} and 192.0.2.7?", "look up {address}, 192.0.2.7 with their rack"],
    finish=_finish,
)
