"""Every report, by name."""

from orchestration.reports.about import HEALTH, HELP
from orchestration.reports.audit import AUDIT
from orchestration.reports.changes import CHANGES
from orchestration.reports.contacts import CONTACTS
from orchestration.reports.elevation import ELEVATION
from orchestration.reports.free_ip import FREE_ADDRESSES, FREE_PREFIXES
from orchestration.reports.free_ports import FREE_PORTS
from orchestration.reports.free_units import FREE_UNITS
from orchestration.reports.free_vlans import FREE_VLANS
from orchestration.reports.identify import IDENTIFY
from orchestration.reports.impact import IMPACT
from orchestration.reports.journal import JOURNAL
from orchestration.reports.neighbours import NEIGHBOURS
from orchestration.reports.placement import PLACEMENT
from orchestration.reports.subnet import SUBNET
from orchestration.reports.summary import SUMMARY
from orchestration.reports.trace import TRACE
from orchestration.reports.utilisation import UTILISATION
from orchestration.runbooks.reports import RUNBOOK, TRIAGE

_ALL = (
    AUDIT,
    CHANGES,
    CONTACTS,
    ELEVATION,
    FREE_ADDRESSES,
    FREE_PORTS,
    FREE_PREFIXES,
    FREE_UNITS,
    FREE_VLANS,
    HEALTH,
    HELP,
    IDENTIFY,
    IMPACT,
    JOURNAL,
    NEIGHBOURS,
    PLACEMENT,
    RUNBOOK,
    SUBNET,
    SUMMARY,
    TRACE,
    TRIAGE,
    UTILISATION,
)
REPORTS = {report.name: report for report in _ALL}
