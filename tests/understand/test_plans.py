"""Questions against the plans that they must give."""

import pytest

from orchestration.conversation.focus import Focus
from orchestration.reports.catalog import REPORTS
from orchestration.understand import understand
from tests.understand.reading import PLANS, REPORT_EXAMPLES, certain_plan, written

on_the_shared_loop = pytest.mark.asyncio(loop_scope="module")


@on_the_shared_loop
@pytest.mark.parametrize("question", PLANS)
async def test_a_question_gives_its_plan(turn, question):
    assert written(await understand(turn, question, Focus())) == PLANS[question]


def test_the_table_has_every_form_of_fetch():
    forms = {plan.split()[0] for plan in PLANS.values()}

    assert forms >= {"one", "count", "group", "sum", "share", "all"}


def test_every_report_with_frames_has_examples():
    assert [name for name, report in REPORTS.items() if report.phrasing.frames and not report.phrasing.examples] == []


@on_the_shared_loop
@pytest.mark.parametrize("example", REPORT_EXAMPLES)
async def test_a_reports_example_is_read_with_certainty_as_that_report(turn, example):
    plan = await certain_plan(turn, example)

    assert plan is not None
    assert written(plan).startswith(f"{REPORT_EXAMPLES[example]}[")
