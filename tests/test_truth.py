"""The check behind every true answer fails a wrong reply."""

import pytest

from orchestration.reply import Action, Cell, Reply, Row, Section
from orchestration.steps import Ref
from tests.truth import Truth

REPLY = Reply(
    headline="R104 has 4,094 W free, and holds sw-01.",
    total=1,
    groups={"Malmö": 1},
    sections=[Section(facts={"Site": Cell(text="Malmö")})],
    rows=[Row(object=Ref(type="dcim.device", id=1, label="sw-01"), cells={"IP": Cell(text="10.0.0.11/24")})],
    actions=[Action(label="Edit", kind="link", text="http://127.0.0.1/edit/?a=1&b=2")],
)


def test_a_true_reply_passes():
    Truth(total=1, objects=["sw-01"], headline=["4,094"], shows=["10.0.0.11"], form="/edit/?b=2&a=1").check(REPLY)


@pytest.mark.parametrize(
    "wrong",
    [
        {"kind": "unsure", "total": 1},
        {"total": 0},
        {"objects": []},
        {"objects": ["sw-01", "sw-01"]},
        {"groups": {"Malmö": 2}},
        {"facts": {"Site": "Lisbon"}},
        {"headline": ["4"]},
        {"headline": ["Malmö"]},
        {"shows": ["10.0.0.1"]},
        {"shows": ["sw"]},
        {"total": 1, "never": ["10.0.0.11"]},
        {"options": ["Edit"]},
        {"form": "/edit/?a=1"},
    ],
    ids=str,
)
def test_any_other_value_fails(wrong):
    with pytest.raises(AssertionError):
        Truth(**wrong).check(REPLY)


def test_a_kind_alone_is_not_a_true_answer():
    with pytest.raises(ValueError, match="at least one value"):
        Truth(kind="refusal")
