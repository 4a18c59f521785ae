"""Prometheus metrics of this process. No label holds a person, a channel or a question."""

from itertools import product
from typing import Literal, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from orchestration.reply import Kind, Reply, Usage
from orchestration.state.store import Receipt

JobOutcome = Literal["done", "retried", "given_up", "dropped"]

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_PLANNERS = get_args(Usage.model_fields["planner"].annotation)


def _counter(name: str, meaning: str, **labels: tuple[str, ...]) -> Counter:
    counter = Counter(f"netbox_bot_{name}", meaning, list(labels), registry=REGISTRY)
    # A series that first appears at 1 has no increase, so an alert would miss its first event.
    for values in product(*labels.values()) if labels else ():
        counter.labels(*values)
    return counter


TURNS = _counter("turns", "Turns, by outcome and planner.", outcome=get_args(Kind), planner=_PLANNERS)
TOOL_CALLS = _counter("tool_calls", "Calls to NetBox and other MCP tools.")
CACHE_HITS = _counter("cache_hits", "Results that came from the cache.")
MODEL_CALLS = _counter("model_calls", "Calls to the model.")
TOKENS = _counter("model_tokens", "Model tokens, input and output.")
DOLLARS = _counter("model_cost_dollars", "Estimated cost of the model.")
EVENTS = _counter("events", "Events offered to the inbox, by what became of them.", receipt=get_args(Receipt))
JOBS = _counter("jobs", "Attempts to answer an event, by outcome.", outcome=get_args(JobOutcome))
RATE_LIMITED = _counter("rate_limited", "Questions refused by a rate limit.", limit=("user", "thread"))
WATCH_POSTS = _counter("watch_posts", "Messages that watches and schedules have posted.")
WATCH_FAILURES = _counter("watch_failures", "Runs of a watch that failed, or that the access rules refused.")
WATCHES = Gauge("netbox_bot_watches", "Watches and schedules, over all replicas.", registry=REGISTRY)
BACKLOG = Gauge("netbox_bot_backlog", "Events waiting or being answered, over all replicas.", registry=REGISTRY)
TURN_SECONDS = Histogram(
    "netbox_bot_turn_seconds",
    "Time from the start of a turn to its reply.",
    ["planner"],
    buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20, 45),
    registry=REGISTRY,
)


def count_turn(reply: Reply) -> None:
    usage = reply.usage
    TURNS.labels(reply.kind, usage.planner).inc()
    TURN_SECONDS.labels(usage.planner).observe(usage.ms / 1000)
    TOOL_CALLS.inc(usage.tool_calls)
    CACHE_HITS.inc(usage.cache_hits)
    MODEL_CALLS.inc(usage.model_calls)
    TOKENS.inc(usage.tokens)
    DOLLARS.inc(usage.dollars)
