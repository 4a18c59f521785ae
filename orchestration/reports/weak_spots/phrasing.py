"""How people ask for weak spots."""

from orchestration.objects.type_names import DEVICE, SITE, STACK
from orchestration.reports.kit.phrasing import Arguments, Phrasing, Situation
from orchestration.reports.weak_spots.checks import CHECKS
from orchestration.text.wording import words_of


def _compounds(firsts: str, seconds: str) -> str:
    """Each as one phrase, which also matches when it is typed with a hyphen."""
    return "|".join(f"{first} {second}" for first in firsts.split("|") for second in seconds.split("|"))


# "Is it dual-homed?" gets the same answer as its opposite, and that says neither yes nor no.
_SOUND = {
    "single_corded": _compounds("dual", "corded|fed|powered"),
    "single_homed": _compounds("dual|multi", "homed|attached") + "|multihomed",
}
# Each check as an adjective, as what a thing has, as what it lacks, as what it does, and as a noun of its own.
_ADJECTIVES = {
    "single_corded": _compounds("single|singly", "corded|cord|fed|powered"),
    "single_homed": _compounds("single|singly", "homed|attached") + "|singlehomed",
    "one_circuit": "single circuit",
    "one_carrier": _compounds("single", "carrier|provider|isp"),
    "uncabled_circuits": "uncabled|unpatched|unconnected|(not|non) (cabled|patched|connected|plugged in) [up]",
}
_HAVING = {
    "single_corded": "<one> (<cord>|(psu|power supply|power port) <linked>|(connected|cabled) (psu|power supply))",
    "shared_power": "(both|all) [of] [their|its] (<cords>|psus|power supplies|supplies|power ports) [<linked>] "
    "(on|in|into|to|from) (<one>|same) <source>",
    "single_homed": "<one> (uplink|network (link|connection)|upstream switch)",
    "one_circuit": "<one> [wan] (circuit|wan link|wan connection)",
    "one_carrier": "<one> <carrier>|all [their|its] circuits (from|with|on) (<one>|same) <carrier>",
    "mtu_mismatch": "[a|an] <mismatch>",
    "duplicate_serials": "[a] (<duplicate>|same|identical) <serials>",
}
_LACKING = {
    "single_corded": "second <cord>",
    "no_redundant_power": "(redundant|dual|diverse|a/b) (power|[power] feeds)|power redundancy",
    "single_homed": "(redundant|dual|second|backup) (uplink|uplinks)|uplink redundancy",
    "one_circuit": "(redundant|second|backup) [wan] (circuit|circuits)|(circuit|wan) redundancy",
    "one_carrier": "(second|backup) <carrier>|<carrier> (diversity|redundancy)",
    "no_console": "[serial|oob] console [connection|connections|cable|cables|access|<linked>]",
    "uncabled_circuits": "(cable|cables|cabling) [<linked>]",
}
_VERBS = {
    "single_homed": "[<be>] [only] <linked> (to|into) <one> switch",
    "one_circuit": "<rely_on> <one> circuit",
    "one_carrier": "(<rely_on>|[<be>] served by) <one> <carrier>",
    "no_console": "[<be>] not <linked> to [a|any] (console|terminal) server",
    "duplicate_serials": "(share|sharing) [a|same] <serials>",
}
_NOUNS = {
    "shared_power": "(both|all) (<cords>|psus) (on|in) (<one>|same) <source>",
    "no_console": "missing (consoles|console (connections|cables))",
    "mtu_mismatch": "<mismatch>|(links|cables|interfaces|ports) (with|[that] <have>) [a|an] (<mismatch>|"
    "different (mtu|mtus) (at|on) (each end|both ends|either end))|mtus [that] <do> not match",
    "duplicate_serials": "<duplicate> [device] <serials>|<serials> [that] [<be>] (duplicated|used twice|"
    "used more than once)",
}


def _any_of(table: dict[str, str]) -> str:
    return "|".join(f"({pattern}) {{check={name}}}" for name, pattern in table.items())


def _as_arguments(args: Arguments, situation: Situation) -> Arguments | None:
    kind = situation.subject_type
    if not args.pop("itself", False):
        return args
    if kind == SITE and args["check"] == "single_homed":
        return args | {"check": "one_carrier"}  # which takes in those with one circuit
    if args["check"] == "uncabled_circuits" and not situation.is_plural:
        return None  # a trace says more of one circuit
    return args if CHECKS[args["check"]].type == (DEVICE if kind == STACK else kind) else None


def _label(subjects: str, args: Arguments) -> str:
    parts = [CHECKS[args["check"]].title if "check" in args else "", "hosts only" if args.get("hosts") else ""]
    return ", ".join(filter(None, [f"weak spots {'' if subjects == 'anywhere' else 'of '}{subjects}", *parts]))


PHRASING = Phrasing(
    title="weak spots",
    label=_label,
    words={
        "one": "[only|just] (one|1|a single|single)",
        "rely_on": "(rely|relies|relying|depend|depends|depending|[<be>] dependent) on",
        "cord": "cord|power (cord|cable|lead|connection)",
        "cords": "cords|power (cords|cables|leads)",
        "source": "(pdu|[power] (feed|panel|source)) [or (pdu|feed)]",
        "carrier": "carrier|provider|isp",
        "duplicate": "duplicate|duplicated|dupe|dup|repeated",
        "serials": "serial|serials|serial (number|numbers)",
        "mismatch": "mtu (mismatch|mismatches|inconsistencies)|(mismatched|mismatching|inconsistent) (mtu|mtus)",
        "adjective": _any_of(_ADJECTIVES),
        "having": _any_of(_HAVING),
        "lacking": _any_of(_LACKING),
        "verb": _any_of(_VERBS),
        "noun": _any_of(_NOUNS),
        "sound": _any_of(_SOUND),
        "weakly": "<adjective>|(not|non) <sound>",
        "title": _any_of({name: " ".join(words_of(check.title)) for name, check in CHECKS.items()}),
        "predicate": "[<be>] <weakly>|(with|having|[only] <have>) <having>|<verb>|"
        "(without|with no|missing|lacking|lack|lacks|<have> no|<do> not have) [a|any] <lacking>",
        "weak": "weak (spots|spot|points)|weaknesses|single (points|point) of failure|spofs|spof|"
        "redundancy (gaps|problems|issues|risks|check|audit|report)|resilience (gaps|check|audit|report)",
        "any": "[any|<be> there [any|a]|do we have [any|a]|<which>|how many|all|where <be>]",
        "at": "[<exist>] [(in|at|for|of|on|among) {subject:checked}|<anywhere> {anywhere=true}]",
        "them": "{subject:checked} {itself=true}",
        "where": "({+of_subject:place})*",
    },
    frames=[
        "[check for|run [a]] <any> <weak> <at> [, <title>] [, hosts only {hosts=true}]",
        "{subject:object} (<weak>|<noun>)",
        "(does|do) {subject:object} have [a|any] (<weak>|<noun>)",
        "(what is not redundant|where <do> we (lack|have no) redundancy) <at>",
        "[check for] <any> <noun> <at>",
        "<any> <weakly> <them> [<exist>] <where>",
        "<any> <them> [that|which] <predicate> <where>",
        "(<which>|how many|<be> any) of <them> <predicate>",
        "(what|anything|is anything|is there anything) [that] <predicate> <at>",
        "<be> <them> (<adjective>|<sound>)",
        "<do> <them> [only] have <having>",
        "<do> <them> have (redundant power|power redundancy) {check=no_redundant_power}",
    ],
    guesses={
        "weak spots [at {named}]": "weak|weakness|weaknesses|spof|spofs|resilience|resilient|redundancy|redundant|"
        "fragile|vulnerable|point of failure|points of failure",
        "single-homed hosts [in {named}]": "single homed|dual homed|multihomed|homed|only one|single & "
        "single homed|dual homed|multihomed|homed|switch|leaf|uplink",
        "single-corded devices [in {named}]": "single corded|dual corded|corded|cord|cords",
        "devices with both cords on one pdu [in {named}]": "same|both & pdu|feed",
        "sites with one carrier": "single|only one|same|diverse|diversity & carrier|carriers|provider|isp",
        "mtu mismatches [at {named}]": "mtu|mtus & mismatch|mismatches|mismatched|match|differ|differs|different",
        "duplicate serials": "duplicate|duplicates|duplicated|dupes|twice|same|more than once & serial|serials",
    },
    examples=["weak spots at {site}", "single-homed hosts", "sites with one circuit", "mtu mismatches"],
    follows_the_thread=True,
    has_terms_of_art=True,
    finish=_as_arguments,
)
