"""The bot about itself: help with this NetBox's own names, and NetBox's health."""

import re
import time

from orchestration.conversation.turn import Turn
from orchestration.names.directory import Directory
from orchestration.names.entries import Entry
from orchestration.objects.selection import Selection
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.reports.kit.spec import Args, ReportSpec

_TOPICS = [
    "Look up a device, VM, circuit, serial, IP or MAC",
    "List, count and group anything, then follow up in the thread",
    "Free addresses, VLANs, ports and rack units; utilisation",
    "Cable paths, and what depends on a device, circuit or feed",
    "Who changed what, and whom to call",
    "Paste an alert, or mention me under one",
]


def examples(directory: Directory) -> list[str]:
    """Questions that work on this NetBox."""
    devices = [entry for entry in _plain(directory, "dcim.device") if "rack" in entry.context]
    # A switch or router makes the best example, since much depends on it.
    devices = [entry for entry in devices if re.search(r"sw|leaf|core|rtr|edge", entry.ref.label)] or devices
    questions = []
    if devices:
        name, site, rack = devices[0].ref.label, devices[0].context["site"].label, devices[0].context["rack"].label
        questions += [f"where is {name}?", f"devices at {site} by role", f"what depends on {name}?"]
        questions += [f"elevation of rack {rack} at {site}"]
    elif sites := _plain(directory, "dcim.site"):
        questions += [f"devices at {sites[0].ref.label} by role", f"summary of {sites[0].ref.label}"]
    questions.append("which devices are offline?")
    if not directory.forbidden("ipam.role"):
        questions.append("five fullest prefixes")
    return [*questions, "what changed in the last 7 days?"]


def _plain(directory: Directory, object_type: str) -> list[Entry]:
    """Objects whose names are easy to type and name nothing else."""
    entries = directory.entries(object_type)[:200]
    simple = (entry for entry in entries if entry.ref.label.replace("-", "").replace(" ", "").isalnum())
    return [entry for entry in simple if len(directory.exact(entry.ref.label)) == 1]


async def _help(turn: Turn, _: list[Selection], __: Args) -> Reply:
    await turn.directory.load()
    return Reply(
        headline="Ask me about NetBox in plain words. I only read, and I say so when I can't tell.",
        sections=[Section(lines=[f"• {topic}" for topic in _TOPICS])],
        actions=[Action(label=text, kind="ask", text=text) for text in examples(turn.directory)],
    )


async def _health(turn: Turn, _: list[Selection], __: Args) -> Reply:
    started = time.perf_counter()
    if turn.settings.external_server:
        await turn.netbox.all("dcim.site", {"id": ["1"]}, fields=["id"], fresh=True)
        status = {}
    else:
        status = await turn.netbox.status()
    version = f" {status['netbox-version']}" if "netbox-version" in status else ""
    plugins = ", ".join(f"{name} {release}" for name, release in (status.get("plugins") or {}).items())
    facts = {"Background workers": str(status.get("rq-workers-running", "")), "Plugins": plugins}
    return Reply(
        headline=f"NetBox{version} is up, and answered in {(time.perf_counter() - started) * 1000:.0f} ms.",
        sections=[Section(facts={name: Cell(text=text) for name, text in facts.items() if text})] if status else [],
        link=turn.netbox.web_root,
    )


HELP = ReportSpec(name="help", summary="What the bot can do.", run=_help, needs_subject=False)
HEALTH = ReportSpec(name="health", summary="Whether NetBox is up, and its version.", run=_health, needs_subject=False)
