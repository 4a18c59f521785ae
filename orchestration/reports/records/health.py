"""Whether NetBox is up."""

import time

from orchestration.conversation.turn import Turn
from orchestration.objects.selection import Selection
from orchestration.reply import Cell, Reply, Section
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.spec import Args, ReportSpec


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


HEALTH = ReportSpec(
    name="health",
    summary="Whether NetBox is up, and its version.",
    run=_health,
    needs_subject=False,
    phrasing=Phrasing(
        frames=[
            "[is] netbox (up|down|ok|alive|healthy|reachable|working|health|status|version)",
            "(health [check]|ping|version) [of netbox]",
            "status of netbox|are you (up|there|alive|ok)",
            "<which> (version of netbox|netbox version|version is netbox) [is this|[are we] (on|running)]",
        ],
        examples=["is NetBox up?"],
    ),
)
