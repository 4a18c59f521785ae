"""Questions that mean something only under an alert: "is there a runbook?", "which circuit?"."""

from collections.abc import Iterator

from orchestration.objects.type_names import CIRCUIT
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import frame
from orchestration.understand.meanings import Query, Run, Things, name_of

_WORDS = {
    "runbook": "runbook|runbooks|run book|playbook|playbooks|procedure|sop|instructions|docs|documentation",
    "of_it": "[[for|on|about|with] (it|this|that|(this|that) (alert|alarm|one))] [here|next|first|handy]",
}


@frame(
    "question",
    "[is there|are there|<have>|do we have|have we got|where is|<which>] [a|an|any] <runbook> "
    "[applies|(do|should) (i|we) (use|follow)] <of_it>",
    "what does <runbook> say <of_it>",
    "what ((do|should|can|shall) (i|we)|to) (do|check|try) <of_it>",
    "how ((do|should|can) (i|we)|to) (fix|handle|troubleshoot|resolve|deal with|proceed) <of_it>",
    "(next (step|steps)|steps|what (now|next)|now what|where do (i|we) start) <of_it>",
    named=_WORDS,
)
def _its_runbook(context: Context) -> Iterator[Run]:
    if context.topic.alert_text:
        yield Run("runbook", args={"alert": context.topic.alert_text})


@frame("question", "[a] (summary|recap|tldr)|what is going on|triage [it|this]")
def _its_card(context: Context) -> Iterator[Run]:
    if context.topic.alert_text:
        yield Run("triage", args={"text": context.topic.alert_text})


@frame(
    "question",
    "[on] <which> (circuit|circuits) [<be> (it|this|that) [on]|<be> (involved|down)]",
    "[what is|what are] (circuit (id|ids|reference|number)|cid)",
    "((who|what) <be>|<which>) (carrier|carriers|provider|providers|isp|telco) [is (it|this|that)]",
)
def _its_circuits(context: Context) -> Iterator[Query]:
    entries = (*context.topic.alerted.entries, *context.topic.around) if context.topic.alerted else ()
    if circuits := [entry.ref for entry in entries if entry.type == CIRCUIT]:
        things = Things(CIRCUIT, named=(name_of(*circuits),), plural=len(circuits) > 1, origin="thread")
        yield Query(things, {"show": "one", "fields": ["provider"]})
