"""Every frame of the grammar. Each module adds its own to `GRAMMAR`, and their order decides nothing."""

from orchestration.understand.frames import (  # noqa: F401
    alerts,
    assemblies,
    conditions,
    dates,
    facts,
    figures,
    followups,
    links,
    lists,
    messages,
    names,
    network_terms,
    plugins,
    queries,
    reports,
    requests,
    searches,
    things,
    values,
)
from orchestration.understand.frames.grammar import GRAMMAR

__all__ = ["GRAMMAR"]
