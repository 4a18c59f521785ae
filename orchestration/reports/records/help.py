"""What the bot can do, with examples in this NetBox's own names."""

import re
from collections.abc import Sequence
from contextlib import suppress

from orchestration.conversation.turn import Turn
from orchestration.names.directory import Directory
from orchestration.names.entries import Entry
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, RACK, SITE
from orchestration.reply import Action, Reply, Section
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.spec import Args, ReportSpec

_QUERIES = ["where is {device}?", "devices at {site} by role", "which devices are offline?"]
_TOPICS = [
    "Look up a device, VM, circuit, serial, IP or MAC, or paste a list of them",
    "List, count and group anything, then follow up in the thread",
    "Free addresses, VLANs, ports and rack units; utilisation",
    "Cable paths, and what depends on a device, circuit or feed; weak spots",
    "Who changed what, and whom to call",
    "In Slack, be told of changes: watch …, or every Monday at 9 post …",
    "Paste an alert, or mention me under one",
]


def examples_from(reports: Sequence[ReportSpec], directory: Directory) -> list[str]:
    """Questions that work on this NetBox."""
    names, questions = _names(directory), []
    for example in [*_QUERIES, *(report.phrasing.examples[0] for report in reports if report.phrasing.in_help)]:
        with suppress(KeyError):  # the estate has no such object
            questions.append(example.format_map(names))
    may_see_prefixes = not directory.forbidden("ipam.role")
    return [question for question in questions if may_see_prefixes or "prefixes" not in question]


def _names(directory: Directory) -> dict[str, str]:
    devices = [entry for entry in _plain(directory, DEVICE) if "rack" in entry.context]
    if not devices:
        sites = _plain(directory, SITE)
        return {"site": sites[0].ref.label} if sites else {}
    device = min(
        devices, key=lambda entry: not re.search(r"sw|leaf|core|rtr|edge", entry.ref.label)
    )  # much depends on it
    site, rack = device.context["site"].label, device.context["rack"].label
    is_unique = len(directory.exact(rack, [RACK])) == 1
    return {"device": device.ref.label, "site": site, "rack": rack if is_unique else f"{rack} at {site}"}


def _plain(directory: Directory, object_type: str) -> list[Entry]:
    """Objects whose names are easy to type and name nothing else."""
    entries = directory.entries(object_type)[:200]
    simple = (entry for entry in entries if entry.ref.label.replace("-", "").replace(" ", "").isalnum())
    return [entry for entry in simple if len(directory.exact(entry.ref.label)) == 1]


def help_with(reports: Sequence[ReportSpec]) -> ReportSpec:
    async def run(turn: Turn, _: list[Selection], __: Args) -> Reply:
        await turn.directory.load()
        return Reply(
            headline="Ask me about NetBox in plain words: I only read, and I say so when I can't tell.",
            sections=[Section(lines=[f"• {topic}" for topic in _TOPICS])],
            actions=[Action(label=text, kind="ask", text=text) for text in examples_from(reports, turn.directory)],
        )

    phrasing = Phrasing(
        frames=["help [me]|usage|commands|examples|who are you|how does this work", "what can (you|i) (do|ask) [you]"],
        examples=["help"],
    )
    return ReportSpec(name="help", summary="What the bot can do.", run=run, needs_subject=False, phrasing=phrasing)
