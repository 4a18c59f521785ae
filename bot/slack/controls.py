"""A reply's actions as buttons and menus."""

from collections import defaultdict

from bot.slack.blocks import Json, is_link, plain, section
from orchestration.reply import Action, Reply
from orchestration.wording import shortened

_MOST_BUTTONS = 6
_MOST_MENUS = 5
_MOST_EXAMPLES = 12
_BUTTON_SHOWS = 30  # characters, before Slack cuts a button's label on screen
_LONGEST_LABEL = 75
_CHOICES = "Choose one"
_SURPLUS = "More"


def controls(reply: Reply, topic: str, most_options: int) -> tuple[list[Json], int]:
    """The blocks, and how many menu entries did not fit."""
    actions = list({reply.button(a): a for a in reply.actions if a.kind != "link" or is_link(a.text)}.values())
    examples = [action for action in actions if action.kind == "ask" and not action.menu]
    if all(len(action.label) <= _BUTTON_SHOWS for action in examples):
        examples = []
    examples = examples[:_MOST_EXAMPLES]
    buttons, menus = _arranged([action for action in actions if action not in examples])

    blocks = [section(shortened(a.label, 300)) | {"accessory": _button(reply, a, "Ask")} for a in examples]
    elements = [_button(reply, action, action.label) for action in buttons]
    elements += [_menu(reply, name, entries[:most_options]) for name, entries in menus.items()]
    if elements:
        blocks.append({"type": "actions", "elements": elements})
    # A click on an ephemeral message comes without that message, so the block names the conversation.
    named = [block | {"block_id": f"{reply.id}:{index}|{topic}"} for index, block in enumerate(blocks)]
    return named, sum(len(entries[most_options:]) for entries in menus.values())


def topic_of(block_id: str) -> str:
    return block_id.partition("|")[2]


def _arranged(actions: list[Action]) -> tuple[list[Action], dict[str, list[Action]]]:
    choices = [action for action in actions if action.kind == "choose"]
    many_choices = len(choices) >= _MOST_BUTTONS or any(len(choice.label) > _BUTTON_SHOWS for choice in choices)
    buttons: list[Action] = []
    menus: defaultdict[str, list[Action]] = defaultdict(list)
    for action in sorted(actions, key=lambda action: action.kind not in ("choose", "page")):
        if action.kind == "link":  # a menu entry cannot open an address
            buttons.append(action)
        elif action.kind == "choose" and many_choices:
            menus[_CHOICES].append(action)
        elif action.menu and (action.menu in menus or len(menus) < _MOST_MENUS):
            menus[action.menu].append(action)
        elif len(buttons) < _MOST_BUTTONS or action.kind == "export":
            buttons.append(action)
        else:
            menus[_SURPLUS].append(action)
    return buttons[: 3 * _MOST_BUTTONS], menus


def _button(reply: Reply, action: Action, label: str) -> Json:
    target = {"url": action.text} if action.kind == "link" else {"value": reply.button(action)}
    return {"type": "button", "action_id": f"{action.kind}:{reply.button(action)}", "text": _label(label)} | target


def _menu(reply: Reply, name: str, entries: list[Action]) -> Json:
    options = [{"text": _label(action.label), "value": reply.button(action)} for action in entries]
    action_id = f"menu:{reply.button(entries[0])}"
    return {"type": "static_select", "action_id": action_id, "placeholder": _label(name), "options": options}


def _label(text: str) -> Json:
    """Cut in the middle, because the end is often what tells two choices apart."""
    text, half = " ".join(text.split()) or "–", _LONGEST_LABEL // 2
    return plain(text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[-half:]}")
