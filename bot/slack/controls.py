"""A reply's actions as buttons and menus."""

from collections import defaultdict
from itertools import starmap
from typing import NamedTuple

from bot.slack.blocks import Json, is_link, plain, section
from orchestration.reply import Action, Reply
from orchestration.telemetry.audit_log import Mark
from orchestration.text.wording import shortened

MARK = "mark"  # how the action_id of a verdict starts
_MOST_BUTTONS = 6
_MOST_MENUS = 5
_MOST_LINES = 12
_LONGEST_EXAMPLE = 300
_LONGEST_SUGGESTION = 2000
_BUTTON_SHOWS = 30  # characters, before Slack cuts a button's label on screen
_LONGEST_LABEL = 75
_CHOICES = "Choose one"
_SURPLUS = "More"


class _Control(NamedTuple):
    reference: str
    action: Action


class Controls:
    def __init__(self, reply: Reply, topic: str) -> None:
        self._reply_id, self._topic = reply.id, topic
        actions = {key: each for key, each in reply.buttons.items() if each.kind != "link" or is_link(each.text)}
        questions = [key for key, each in actions.items() if each.kind in ("suggest", "ask") and not each.menu]
        # Slack cuts a long label, so long questions get a line each, where they can be read whole.
        self._on_own_lines: list[_Control] = []
        if any(len(actions[key].label) > _BUTTON_SHOWS for key in questions):
            self._on_own_lines = [_Control(key, actions.pop(key)) for key in questions[:_MOST_LINES]]
        controls = sorted(starmap(_Control, actions.items()), key=lambda each: _rank(each.action, reply))
        self._buttons, self._menus = _arranged(controls)

    def blocks(self, most_options: int) -> list[Json]:
        blocks = [_line(each, place) for place, each in enumerate(self._on_own_lines)]
        elements = [_button(each, each.action.label, place) for place, each in enumerate(self._buttons, len(blocks))]
        elements += [_menu(name, entries[:most_options]) for name, entries in self._menus.items()]
        if elements:
            blocks.append({"type": "actions", "elements": elements})
        return [self._named(block, str(index)) for index, block in enumerate(blocks)]

    def thumbs(self) -> Json:
        """Slack's own buttons for a verdict on an answer."""
        right, wrong = (
            {"text": plain(label), "value": value, "accessibility_label": f"This answer is {label.lower()}"}
            for label, value in self._verdicts().items()
        )
        element = {"type": "feedback_buttons", "action_id": MARK, "positive_button": right, "negative_button": wrong}
        return self._named({"type": "context_actions", "elements": [element]}, MARK)

    def plain_thumbs(self) -> Json:
        """The same as ordinary buttons."""
        elements = [
            {"type": "button", "action_id": f"{MARK}:{label}", "text": plain(label), "value": value}
            for label, value in self._verdicts().items()
        ]
        return self._named({"type": "actions", "elements": elements}, MARK)

    def choices_left_out(self, most_options: int) -> int:
        return len(self._menus.get(_CHOICES, [])[most_options:])

    def _verdicts(self) -> dict[str, str]:
        return {"Right": f"right:{self._reply_id}", "Wrong": f"wrong:{self._reply_id}"}

    def _named(self, block: Json, name: str) -> Json:
        # A click on an ephemeral message comes without that message, so the block names the conversation.
        return block | {"block_id": f"{self._reply_id}:{name}|{self._topic}"}


def read_mark(value: str) -> tuple[Mark, str]:
    """The verdict that a button carries, and the id of the reply that it is on."""
    verdict, _, reply_id = value.partition(":")
    return "right" if verdict == "right" else "wrong", reply_id


def topic_of(block_id: str) -> str:
    return block_id.partition("|")[2]


def _rank(action: Action, reply: Reply) -> int:
    """Lowest first. Next leads on every page, so that paging on never moves another button under the finger."""
    if action.kind == "page" and action.plan:
        if action.plan.offset == reply.offset:  # Refresh
            return 3
        return 0 if action.plan.offset > reply.offset else 1
    if action.kind == "unwatch":
        return 4
    return 1 if action.kind in ("choose", "suggest") else 2


def _arranged(controls: list[_Control]) -> tuple[list[_Control], dict[str, list[_Control]]]:
    choices = [action.label for _, action in controls if action.kind == "choose"]
    many_choices = len(choices) >= _MOST_BUTTONS or any(len(label) > _BUTTON_SHOWS for label in choices)
    buttons: list[_Control] = []
    menus: defaultdict[str, list[_Control]] = defaultdict(list)
    for control in controls:
        kind, menu = control.action.kind, control.action.menu
        if kind in ("link", "unwatch"):  # a menu entry cannot open an address, and Stop must be in sight
            buttons.append(control)
        elif kind == "choose" and many_choices:
            menus[_CHOICES].append(control)
        elif menu and (menu in menus or len(menus) < _MOST_MENUS):
            menus[menu].append(control)
        elif len(buttons) < _MOST_BUTTONS or kind in ("export", "page"):
            buttons.append(control)
        else:
            menus[_SURPLUS].append(control)
    return buttons[: 3 * _MOST_BUTTONS], menus


def _line(control: _Control, place: int) -> Json:
    longest = _LONGEST_SUGGESTION if control.action.kind == "suggest" else _LONGEST_EXAMPLE
    return section(shortened(control.action.label, longest)) | {"accessory": _button(control, "Ask", place)}


def _button(control: _Control, label: str, place: int) -> Json:
    reference, action = control
    target = {"url": action.text} if action.kind == "link" else {"value": reference}
    if action.kind == "unwatch":  # it must outlive a stored reference, and work under any token
        target = {"value": action.text}
    elif action.kind == "watch":
        target["style"] = "primary"
    return {"type": "button", "action_id": f"{action.kind}:{place}", "text": _label(label)} | target


def _menu(name: str, entries: list[_Control]) -> Json:
    options = [{"text": _label(action.label), "value": reference} for reference, action in entries]
    action_id = f"menu:{entries[0].reference}"
    return {"type": "static_select", "action_id": action_id, "placeholder": _label(name), "options": options}


def _label(text: str) -> Json:
    """Cut in the middle, because the end is often what tells two choices apart."""
    text, half = " ".join(text.split()) or "–", _LONGEST_LABEL // 2
    return plain(text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[-half:]}")
