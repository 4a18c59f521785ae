"""How people ask for a report, as the report declares it. `understand/patterns.py` explains the notation.

A slot's value becomes the argument of its name: `{count:integer}`, `{lead=count}`. These names are special:

    subject, +subjects    the objects to work on; without any, the thread's subject
    +of_subject           conditions on the subject that stand apart from it
    rows                  the kind of object to list, with any conditions on those
    having=TYPE           only if the subject, a device, has parts of this type
    anywhere=true         not the thread's subject
    under_an_alert=true   only in the thread of an alert
    whole_message=NAME    the argument that gets the message as it was typed

`understand/frames/reports.py` has the rules that slots can use: subject, object, address, past, user, units...
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Situation:
    """What a frame found besides its arguments."""

    subject_type: str | None
    is_plural: bool
    is_narrowed: bool  # the subject is not simply all objects of its type
    row_type: str | None
    are_rows_narrowed: bool  # "which servers", as against "which devices"
    earlier: Mapping[str, Any]  # in a follow-up, the last question's arguments


@dataclass(frozen=True)
class Phrasing:
    title: str = ""  # what stands before the subject in a button's label: "impact of"
    label: Callable[[str, Arguments], str] | None = None  # words a whole label, where the title is not enough
    frames: Sequence[str] = ()
    follow_ups: Sequence[str] = ()  # each changes some arguments of the last question
    words: Mapping[str, str] = field(default_factory=dict)  # patterns with a name, for these frames alone
    # Questions to suggest, and the words that suggest them: one of each group, with & between the groups.
    guesses: Mapping[str, str] = field(default_factory=dict)
    examples: Sequence[str] = ()  # {device}, {site} and the like stand for names in the estate
    in_help: bool = False  # help offers the first example as a button
    stand_ins: Mapping[str, str] = field(
        default_factory=dict
    )  # a type that may be named, to the type that it stands for
    follows_the_thread: bool = False  # it needs no subject, but takes the thread's
    # Its words go before a plain list with the same ones: "sites with one circuit" does not count a planned circuit.
    has_terms_of_art: bool = False
    # Under an alert: the types that it takes of what lies around, such as a port's far end and its circuit.
    takes_around: Sequence[str] = ()
    finish: Callable[[Arguments, Situation], Arguments | None] = lambda args, _: args  # None rules the reading out


@dataclass(frozen=True)
class Button:
    label: str
    on: Sequence[str] | None  # the types whose cards show it; None for all
