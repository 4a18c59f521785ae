import json

from benchmarks.evaluate import SAMPLE_QUESTIONS, Exchange, evaluate, summary
from tests.planner.scripted import DEVICE, HARD, call, fetch, run, where

CASE = {"id": "a/1", "turns": [{"say": HARD, "expect": {"kind": "answer", "names": ["mal-ap-03", "mtl-ap-03"]}}]}


async def test_the_rules_alone_get_no_sample_question_wrong(sample_settings):
    cases = [json.loads(line) for line in SAMPLE_QUESTIONS.read_text(encoding="utf-8").splitlines()]
    results = await evaluate(sample_settings, cases, None)
    for case, result in zip(cases, results, strict=True):
        assert result.outcome in (("right",) if case["tier"] == "everyday" else ("right", "declined")), result.detail


async def test_the_exchange_goes_round_until_no_request_waits(sample_settings, tmp_path):
    async def next_round():
        exchange = Exchange(tmp_path)
        [result] = await evaluate(sample_settings, [CASE], exchange)
        assert not exchange.changed
        return result, [path.name for path in exchange.pending], summary([result], exchange)

    def answer(number, reply):
        (tmp_path / f"a_1.turn1.call{number}.reply.json").write_text(json.dumps(reply))

    assert (await next_round())[1] == ["a_1.turn1.call1.request.json"]
    answer(1, run(fetch("d", DEVICE, where("status", "offline")), look=True))
    assert (await next_round())[1] == ["a_1.turn1.call2.request.json"]
    answer(2, call("conclude", step="d"))
    result, pending, printed = await next_round()
    assert (result.outcome, pending, "2.00 calls each" in printed, "estimated" in printed) == ("right", [], True, True)
    answer(2, run(fetch("d", DEVICE, where("status", "planned"))))
    assert (await next_round())[0].outcome == "wrong"
