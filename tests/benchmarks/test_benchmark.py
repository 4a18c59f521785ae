from dataclasses import replace

import pytest

from benchmarks.speed.__main__ import measure
from benchmarks.speed.direct import open_direct
from benchmarks.speed.estate import draw_estate
from benchmarks.speed.fairness import SCANS
from benchmarks.speed.figures import Bench, Scale

TINY = Scale(questions=2, threads=3, burst=6, turns=10, pasted=20, runs=1)


@pytest.fixture
async def bench(sample_settings, tmp_path):
    token = sample_settings.netbox_token.get_secret_value()
    async with open_direct(sample_settings.netbox_url, token) as direct:
        yield Bench(await draw_estate(direct, TINY.questions), None, token, None, None, tmp_path, TINY)


async def test_the_benchmark_draws_its_questions_from_any_netbox_and_gets_true_answers(bench):
    rows = ["lookups", "on-call", "pasted", "per-site", "fullest", "csv", "rate"]
    figures = [figure async for figure in measure(bench, rows)]
    assert [figure for figure in figures if figure.target == "a true answer"] == []
    assert len(figures) == 17
    assert all(" REST = " in figure.measured for figure in figures[:-1])
    assert f"CSV of {bench.large.device_count} devices" in [figure.work for figure in figures]


async def test_the_cost_of_every_kind_of_question_is_given(bench):
    *kinds, stalls = [figure async for figure in measure(bench, ["large", "stalls"])]
    assert [" reads, own CPU " in figure.measured for figure in kinds] == [True] * 11
    assert "of 40 took over a second" in stalls.measured


async def test_a_wrong_answer_is_reported_in_place_of_a_time(bench):
    sites = [site | {"device_count": 9999} for site in bench.large.sites]
    [figure] = [each async for each in measure(replace(bench, large=replace(bench.large, sites=sites)), ["lookups"])]
    assert "should show “9,999 device”" in str(figure)
    assert "MISSED" in str(figure)


async def test_a_row_that_lacks_its_input_says_so(bench):
    figures = [figure async for figure in measure(bench, ["small", "official", "questions", "hits"])]
    assert [figure.measured.startswith("not run") for figure in figures] == [True] * 4


async def test_every_turn_of_ones_own_conversations_is_timed(bench):
    own = replace(bench, conversations=[["firewalls", "how many of those are active?"], ["help"]])
    [figure] = [each async for each in measure(own, ["questions"])]
    assert " of 3 under 1 s" in figure.measured


async def test_the_scans_of_the_fairness_row_are_understood(bench, assistant):
    for form in SCANS:
        reply = await assistant.ask(form.format(**bench.large.sites[0]), rows=1)
        assert (reply.kind, reply.total) == ("answer", bench.large.device_count - bench.large.sites[0]["device_count"])
