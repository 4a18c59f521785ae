"""The topology reports, and how people ask for them. Each loads its code when first asked: networkx is slow to load."""

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, LOCATION, RACK, SITE, STACK, VM
from orchestration.reply import Reply
from orchestration.reports.impact.outage import CAN_FAIL
from orchestration.reports.kit.phrasing import Arguments, Button, Phrasing, Situation
from orchestration.reports.kit.spec import Args, ReportSpec

_HOSTS = frozenset({DEVICE, STACK, VM})


class ImpactDiagramArgs(Args):
    alone: bool = Field(False, description="as for impact")


async def _path(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    from orchestration.reports.topology.path import path_between

    return await path_between(turn, selections)


async def _uplinks(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    from orchestration.reports.topology.uplinks import uplinks

    return await uplinks(turn, selections)


async def _in_common(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    from orchestration.reports.topology.common import in_common

    return await in_common(turn, selections)


async def _diagram(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    from orchestration.reports.topology.pictures import diagram

    return await diagram(turn, selections)


async def _impact_diagram(turn: Turn, selections: list[Selection], args: ImpactDiagramArgs) -> Reply:
    from orchestration.reports.topology.pictures import impact_diagram

    return await impact_diagram(turn, selections, alone=args.alone)


def _unless_an_elevation(args: Arguments, situation: Situation) -> Arguments | None:
    """A picture of a rack is its elevation, unless the words say that it is of the network."""
    return {} if args.get("of_network") or situation.subject_type != RACK else None


PATH = ReportSpec(
    name="path",
    summary="The shortest cabled path between two subjects, over several hops.",
    run=_path,
    subjects=_HOSTS | {SITE},
    phrasing=Phrasing(
        title="path between",
        words={
            "end": "{+subjects:object}",
            "path": "[a|an|any] [shortest] [cable|cabled|cabling|physical|network|l1|layer 1] (path|paths)",
            "ends": "from <end> to <end>|between <end> and <end>|<end> to <end>",
        },
        frames=[
            "[trace|is there] <path> <ends>",
            "(trace|[how many] hops [are there]) <ends>",
            "how does <end> (reach|get to|connect to) <end>",
            "what (is|lies|sits) between <end> and <end>",
        ],
        guesses={"path from {named} to {named}": "path|paths|route|hops|traceroute|reach|trace"},
        examples=["path from {device} to {other_device}"],
    ),
)

UPLINKS = ReportSpec(
    name="uplinks",
    summary="A device's links towards the core or a circuit.",
    run=_uplinks,
    subjects=frozenset({DEVICE, STACK}),
    phrasing=Phrasing(
        title="uplinks of",
        words={"uplinks": "uplinks|uplink|uplink ports|upstream (links|switch|switches|device|devices)"},
        frames=[
            "<uplinks> [(of|for|on|from) {subject}]",
            "{subject:object} <uplinks>",
            "(how many|<which>) <uplinks> does {subject:object} have",
            "what is upstream (of|from) {subject:object}",
            "(what|where) does {subject:object} uplink [to]",
        ],
        guesses={"uplinks of {named}": "uplink|uplinks|upstream"},
        examples=["uplinks of {device}"],
    ),
)

IN_COMMON = ReportSpec(
    name="in_common",
    summary="What several failing devices or VMs share upstream, in network and power.",
    run=_in_common,
    subjects=_HOSTS,
    phrasing=Phrasing(
        title="common upstream of",
        words={
            "them": "{subject}|{subject:mixed}",
            "shared": "(common|shared) (upstream|upstreams|cause|dependency|dependencies|point of failure)",
            "share": "(have in common|share) [upstream]",
        },
        frames=[
            "what do <them> [all|both] <share>",
            "do <them> [all|both] (have anything in common|share anything) [upstream]",
            "[is there] [a|any] <shared> [(of|for|between) <them>]",
            "(what is|anything|is there anything) (common|in common|shared) [upstream] [(to|between|by|for) <them>]",
            "<them> <be> [all|both] (down|offline|unreachable) [,] "
            "(what do they [all|both] <share>|[is there] [a|any] <shared>|what is (common|in common))",
        ],
        guesses={"common upstream of {named}": "common|share|shared|correlate|related"},
        examples=["what do {device} and {other_device} have in common?"],
    ),
)

DIAGRAM = ReportSpec(
    name="diagram",
    summary="A picture of the network at a site, or around a device.",
    run=_diagram,
    subjects=frozenset({DEVICE, STACK, SITE, LOCATION, RACK}),
    button=Button("Diagram", [DEVICE, STACK, SITE, LOCATION]),
    phrasing=Phrasing(
        title="network diagram of",
        words={
            "picture": "[a|an] (diagram|picture|drawing|"
            "((network|topology|cabling) (diagram|picture|drawing|map)|[network] topology|neighbourhood|neighborhood) "
            "{of_network=true})",
        },
        frames=[
            "[draw] <picture> [[of|for|at|in|around] {subject}]",
            "{subject:object} <picture>",
            "draw [network (of|at|in|around) {of_network=true}] {subject}",
        ],
        guesses={"network diagram of {named}": "diagram|topology|picture|drawing|draw|map|visualise|visualize|graph"},
        examples=["diagram of {site}"],
        finish=_unless_an_elevation,
    ),
)

IMPACT_DIAGRAM = ReportSpec(
    name="impact_diagram",
    summary="A picture of an impact, with what is lost marked.",
    run=_impact_diagram,
    args=ImpactDiagramArgs,
    subjects=CAN_FAIL,
    phrasing=Phrasing(
        title="draw the impact of",
        words={"draw": "draw|[a] (picture|diagram|drawing) of", "them": "{subject}|{subject:mixed}"},
        frames=[
            "(<draw> (impact|blast radius)|impact (picture|diagram)) [(of|for) <them>]",
            "<draw> what (depends on <them>|(happens|is lost|goes down) if <them> (fails|fail|goes down|go down))",
        ],
        examples=["draw the impact of {device}"],
    ),
)
