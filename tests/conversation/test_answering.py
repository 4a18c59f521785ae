"""Typed replies to the bot's own question."""

import pytest

from orchestration.conversation.answering import read_answer, read_correction
from orchestration.conversation.turn import Option, Quantity, Question


def question(*labels, **more):
    options = [Option(label=label, value="all" if label == "Both" else label) for label in labels]
    return Question(key="k", text="Which?", options=options, **more)


TWO = question("Oslo", "Montréal", "Both")
THREE = question("Oslo", "Montréal", "Lisbon")
POWER = Question(
    key="k",
    text="How much?",
    options=[Option(label="500 W", value="500"), Option(label="1,000 W", value="1000"), Option(label="Skip", value="")],
    quantity=Quantity(unit="W", units={"w": 1, "watts": 1, "kw": 1000}, most=10_000),
)


def value(answer):
    return answer and answer.value


@pytest.mark.parametrize(
    ("text", "chosen"),
    [("montreal", "Montréal"), ("the one in Oslo", "Oslo"), ("2", "Montréal"), ("the first", "Oslo"),
     ("monteral", "Montréal"), ("the one in montral please", "Montréal"), ("both", "all"), ("all of them", "all"),
     ("not oslo", "Montréal"), ("not the one in monteral", "Oslo"), ("anything but oslo", "Montréal"),
     ("not the first", "Montréal"), ("-oslo", "Montréal"), ("!= oslo", "Montréal"), ("all except oslo", "Montréal"),
     ("not oslo, montreal", "Montréal"), ("montreal not oslo", "Montréal"), ("not oslo but montreal", "Montréal"),
     ("no, oslo", "Oslo"), ("not oslo, the other one", "Montréal"),
     ("no oslo", None), ("no", None), ("yes", None), ("paris", None), ("oslo or montreal", None), ("7", None),
     ("not paris", None), ("not sure", None), ("not both", None)],
)  # fmt: skip
def test_a_reply_to_a_choice_of_two(text, chosen):
    assert value(read_answer(TWO, text)) == chosen


@pytest.mark.parametrize("asked", [TWO, THREE])
@pytest.mark.parametrize(
    "form",
    ["not {}", "no {}", "NOT {}!", "{}? no", "{}, not that", "{} is wrong", "{} isn't it", "don't use {}", "non-{}",
     "never {}", "≠ {}", "!{}", "{} ❌", "no, not {}", "other than {}", "but not {}", "yes, not {}", "neither {}",
     "I didn't mean {}", "wrong, not {}", "sorry, no {}", "the other one, not {}", "instead of {}", "wrong {}"],
)  # fmt: skip
@pytest.mark.parametrize("name", ["montreal", "monteral"])
def test_a_negation_never_selects_what_it_negates(asked, form, name):
    text = form.format(name)
    assert value(read_answer(asked, text)) not in ("Montréal", "all")
    assert value(read_correction(asked, "Montréal", text)) not in ("Montréal", "all")
    assert value(read_correction(asked, "Oslo", text)) != "Montréal" or form in ("no {}", "sorry, no {}")


def test_a_negation_narrows_a_longer_choice():
    narrowed = THREE.model_copy(update={"ruled_out": read_answer(THREE, "not oslo").ruled_out})

    assert [option.label for option in narrowed.open_options] == ["Montréal", "Lisbon"]
    assert (value(read_answer(narrowed, "1")), read_answer(narrowed, "oslo")) == ("Montréal", None)
    assert value(read_answer(THREE, "neither oslo nor lisbon")) == "Montréal"


@pytest.mark.parametrize(
    ("labels", "text"),
    [(["core-router-01", "edge-switch-01"], "core-ruoter-01"), (["core-router-01", "edge-switch-01"], "core-router-02"),
     (["Hamburg", "Homburg"], "Humburg"), (["Monitored", "Spare"], "unmonitored"), (["East", "West"], "easy")],
)  # fmt: skip
def test_a_doubtful_slip_settles_nothing(labels, text):
    assert read_answer(question(*labels), text) is None


@pytest.mark.parametrize(
    ("text", "chosen"),
    [("800 W", "800.0"), ("800w", "800.0"), ("about 1.2 kW", "1200.0"), ("1,000 watts", "1000"), ("2", "2.0"),
     ("not 500, 800", "800.0"), ("the second", "1000"),
     ("3U", None), ("2 A", None), ("-500", None), ("500-800", None), ("2 x 500 W", None), ("1,5 kW", None),
     ("0", None), ("20 kW", None), ("under 500", None), ("> 500", None), ("not 800", None), ("option 2", None)],
)  # fmt: skip
def test_a_question_for_a_number_takes_any_in_its_unit(text, chosen):
    assert value(read_answer(POWER, text)) == chosen


@pytest.mark.parametrize(
    ("text", "chosen"),
    [("no, montreal", "Montréal"), ("no montreal", "Montréal"), ("no, the other", "Montréal"),
     ("the other one", "Montréal"), ("I meant the one in Montréal", "Montréal"), ("sorry, monteral", "Montréal"),
     ("not that one", "Montréal"), ("not oslo", "Montréal"), ("wrong one", "Montréal"), ("actually both", "all"),
     ("no, not that one, the other", "Montréal"), ("montreal", None), ("no", None), ("no thanks", None),
     ("sorry", None), ("devices not in montreal", None), ("the other devices", None), ("no, paris", None),
     ("another rack?", None), ("other sites", None)],
)  # fmt: skip
def test_a_correction_of_the_choice_just_made(text, chosen):
    assert value(read_correction(TWO, "Oslo", text)) == chosen
