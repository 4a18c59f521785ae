"""How people ask what depends on something."""

from orchestration.objects.type_names import DEVICE, FEED, INTERFACE, PANEL, VLAN, VM
from orchestration.reports.impact.uses import CAN_BE_USED
from orchestration.reports.impact.wording import NOUNS
from orchestration.reports.kit.phrasing import Arguments, Phrasing, Situation


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    is_used = situation.subject_type in CAN_BE_USED
    if args.pop("of_power", False) and situation.subject_type not in (FEED, PANEL):
        return None
    if args.pop("served", False) and situation.subject_type not in (DEVICE, INTERFACE, VLAN):
        return None
    # Whether a port or a device is in use has a plainer answer than its impact.
    if args.pop("of_use", False) and not is_used:
        return None
    rows = situation.row_type or args.get("only")
    if args.get("loses") == "power" and rows not in (None, DEVICE, VM):
        return None
    if args.get("loses") == "service" and (rows is None or is_used):
        del args["loses"]  # the whole answer opens with that
    if args.get("loses") == "service" and situation.are_rows_narrowed:
        args["loses"] = "network"  # a plain list has no headline to add that others are cut off
    if situation.row_type is None:
        return args
    return args | {"only": situation.row_type} if situation.row_type in NOUNS else None


_CUES = (
    "depends|depend|dependent|dependencies|impact|impacted|affected|affect|affects|hit|hits|breaks|break|blast|lose|"
    "loses|losing|fails|fail|dies|die|died|outage|maintenance|reboot|rebooting|restart|unplug|pull|goes down|go down|"
    "went down|take down|shut|rely|relies|downstream|risk|dark|trips|cut|hangs|hanging|safe|power off|patching|"
    "redundancy|redundant|survive|survives|isolated|delete|remove"
)

PHRASING = Phrasing(
    title="what depends on",
    words={
        "fails": "fails|fail|were to fail|trip|crashes|dies|die|died|failed|(goes|go|went|is|are) (down|offline)|"
        "trips|reboots|restarts|drops|drop|loses power|lose power|goes away|(is|are|gets|get) (rebooted|restarted|"
        "reloaded|unplugged|cut|lost|shut|shut down|switched off|turned off|taken down|powered off|replaced|pulled|"
        "upgraded|removed|deleted)",
        "them": "{subject}|{subject:mixed}",
        "failing": "[both] <them> [both|all] <fails> [together|at once|at same time]",
        "event": "(if|when|in event that|in case) (<failing>|(i|we|you|someone) "
        "((<work>|rebooted|restarted|retire|remove|delete) [both] <them>|take {subject} (down|offline))) [<soon>]",
        "what": "what [else|all]|<which> {rows:things}|how many {rows:things}|<customers>",
        "customers": "(<which>|how many) customers {only=tenancy.tenant}",
        "will": "[would|will|do|does]",
        "become": "<be>|would be|will be|get|gets|would get|will get",
        "reach": "connectivity|connection|[their|its] (network|uplink|uplinks)|network (access|connectivity)",
        "hit": "<become> (affected|impacted|hit|at risk)|<will> be affected|<will> (take|takes) a hit|"
        "<will> (lose|loses) (power {loses=power}|<reach> {loses=network}|redundancy {loses=redundancy}|"
        "service {loses=service})|"
        "<become> (cut off|isolated|unreachable|disconnected|stranded) {loses=network}|"
        "(<will> (go|goes) (dark|off|down|offline) [with it]|<will> (die|dies|break|breaks|stop working|stops working)|"
        "(do|would|will) (we|i) lose) {loses=service}",
        "effect": "<what> <hit>|what <will> (happens|happen)|what goes with it|"
        "who <become> (affected|impacted|hit)|[what is|what would be] (impact|blast radius)|"
        "(does|will|would) anything (break|go down)|is anything (affected|impacted)",
        "used": "in use|used|being used",
    },
    frames=[
        "<effect> [[,] <event>]",
        "<event> [,] <effect>",
        "what <event>",
        "{rows:things} (affected|impacted) <event>",
        "(<what> <hit>|{rows:things} (affected|impacted)) (by|from) "
        "[<working>|[a|an] (outage|failure|loss|reboot|shutdown|maintenance) (of|on)] "
        "{subject} [failing|going down|outage|failure|maintenance]",
        "(<what>|who) <will> (depends|depend|relies|rely|<be> dependent) (on|upon) <them>",
        "does anything [still] (depend|rely) (on|upon) {subject}",
        "<what> (hangs off|hang off|is hanging off|is downstream of|is behind|sits behind|is dependent on) {subject}",
        "<what> (does|would|will) {subject} (affect|impact|hit)",
        "<what> (rides|ride|runs|run) (over|across) {subject}",
        "(impact|blast radius|dependents|impact analysis) [of|for|if] [<working>|[a|an] (outage|failure|loss) of] "
        "{subject} [failing|going down|outage|failure]",
        "[{subject:object}] (impact|blast radius|dependents)",
        "(is it (safe|ok|okay) to|can (i|we) safely) (<work>|remove|delete|retire) {subject} [<soon>]",
        "([is|are|was] (anything|anyone|anybody) [else] (affected|impacted|down|broken|cut off)|what else|"
        "what is behind (it|this|that|them)|"
        "how (bad|serious|big) is (it|this|that)|is (it|this|that) (serious|service affecting)|"
        "(is there|do we have|have we got|any) [a|any|still] (backup [link|path|circuit]|redundancy|failover)|"
        "(is (it|this|that)|are we) [still] (redundant|protected)|did (it|we) fail over|what (did|have) we (lose|lost)|"
        "is site (down|cut off|isolated|offline|still up)) {under_an_alert=true}",
        "[any|are any|are] {rows:things} (affected|impacted) {under_an_alert=true}",
        "(any|are any|are|<which>) (customers|clients) [are] (affected|impacted) {only=tenancy.tenant} "
        "{under_an_alert=true}",
        "can (i|we) (reboot|restart|reload|power cycle) {subject:object} [<soon>]",
        "<customers> (<be> (on|behind|using|served by)|use) {subject:object} {served=true}",
        "customers (on|of|behind|using) {subject:object} {only=tenancy.tenant} {served=true}",
        "what is on {subject:object} {of_power=true}",
        "(is (anything|anyone|anybody) [still] (using|on|in)|does (anything|anyone|anybody) [still] use|"
        "anything [still] using|(what|who) [else] [still] (uses|is [still] using)) {subject:object} {of_use=true}",
        "(is {subject:object} [still] <used> [anywhere|by anything]|where is {subject:object} <used>) {of_use=true}",
    ],
    follow_ups=["[<which>|how many|any] {rows:things}"],
    guesses={
        "what depends on {named}": _CUES,
        "which {noun}s are affected if {named} fails": _CUES,
    },
    in_help=True,
    examples=["what depends on {device}?", "which vms lose power if {device} fails?"],
    finish=_as_arguments,
)
