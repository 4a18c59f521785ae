"""Every report, by name."""

from orchestration.names.directory import Directory
from orchestration.reports.addresses.identify import IDENTIFY
from orchestration.reports.addresses.subnet import SUBNET
from orchestration.reports.cabling.neighbours import NEIGHBOURS
from orchestration.reports.cabling.trace import TRACE
from orchestration.reports.capacity.elevation import ELEVATION
from orchestration.reports.capacity.free_ip import FREE_ADDRESSES, FREE_PREFIXES
from orchestration.reports.capacity.free_ports import FREE_PORTS
from orchestration.reports.capacity.free_units import FREE_UNITS
from orchestration.reports.capacity.free_vlans import FREE_VLANS
from orchestration.reports.capacity.utilisation import UTILISATION
from orchestration.reports.history.changes import CHANGES
from orchestration.reports.history.journal import JOURNAL
from orchestration.reports.history.reasons import REASONS
from orchestration.reports.impact.report import IMPACT
from orchestration.reports.incidents.runbook import RUNBOOK, TRIAGE
from orchestration.reports.lists.lookup import LOOKUP
from orchestration.reports.placement.proposal import PLACEMENT
from orchestration.reports.records.audit import AUDIT
from orchestration.reports.records.contacts import CONTACTS
from orchestration.reports.records.health import HEALTH
from orchestration.reports.records.help import examples_from, help_with
from orchestration.reports.records.search import SEARCH
from orchestration.reports.records.summary import SUMMARY
from orchestration.reports.topology.questions import DIAGRAM, IMPACT_DIAGRAM, IN_COMMON, PATH, UPLINKS
from orchestration.reports.weak_spots.report import WEAK_SPOTS

# In the order of their buttons on a card.
_ALL = (
    NEIGHBOURS,
    ELEVATION,
    UTILISATION,
    TRACE,
    SUMMARY,
    FREE_ADDRESSES,
    FREE_PREFIXES,
    FREE_VLANS,
    FREE_UNITS,
    IMPACT,
    DIAGRAM,
    CONTACTS,
    CHANGES,
    FREE_PORTS,
    JOURNAL,
    AUDIT,
    WEAK_SPOTS,
    HEALTH,
    IDENTIFY,
    LOOKUP,
    IMPACT_DIAGRAM,
    IN_COMMON,
    PATH,
    PLACEMENT,
    REASONS,
    RUNBOOK,
    SEARCH,
    SUBNET,
    TRIAGE,
    UPLINKS,
)
REPORTS = {report.name: report for report in (*_ALL, help_with(_ALL))}


def examples(directory: Directory) -> list[str]:
    return examples_from(_ALL, directory)
