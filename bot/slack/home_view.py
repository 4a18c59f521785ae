"""The App Home tab."""

from collections.abc import Sequence

from bot.slack.blocks import Json, Line, context, plain, rich_text, section, words
from orchestration.reply import Reply
from orchestration.text.wording import shortened

HOME_ACTION = "home"
_MOST_EXAMPLES = 20
_LONGEST_EXAMPLE = 300
_WAYS = {
    "@netbox question": "in a channel. Follow up in the thread, with no mention.",
    "@netbox": "under an alert, to see what it is about.",
    "/netbox question": "anywhere. With /netbox private, only you see the answer.",
}
_LOGIN = {"/netbox login": "to use your own NetBox token for private answers. /netbox logout removes it."}


def home_view(reply: Reply, watches: Sequence[Json] = (), *, can_log_in: bool) -> Json:
    """The help reply, with a button for each example, or the reason why this person gets none."""
    blocks = [{"type": "header", "text": plain("Ask NetBox")}, section(shortened(reply.headline, 3000))]
    title: list[Json] = [{"type": "divider"}, {"type": "header", "text": plain("Your watches")}]
    watching = [*title, *watches] if watches else []
    if reply.kind != "answer":
        return {"type": "home", "blocks": [*blocks, *watching]}
    ways = _WAYS | _LOGIN if can_log_in else _WAYS
    blocks.append(rich_text([words(typed, "code"), words(f" {effect}")] for typed, effect in ways.items()))
    for part in reply.sections:
        lines: list[Line] = [[words(part.title, "bold")]] if part.title else []
        lines += [[words(f"{name}: {cell.text}")] for name, cell in part.facts.items()]
        blocks.append(rich_text([*lines, *([words(line)] for line in part.lines)]))
    blocks += watching
    if examples := [a.text for a in reply.actions if a.kind == "ask" and len(a.text) <= _LONGEST_EXAMPLE]:
        blocks += [{"type": "divider"}, {"type": "header", "text": plain("Try one")}]
        blocks += [_example(index, text) for index, text in enumerate(examples[:_MOST_EXAMPLES])]
        blocks.append(context(plain("The answer arrives in the Messages tab.")))
    return {"type": "home", "blocks": blocks + [context(plain(shortened(note, 3000))) for note in reply.notes]}


def _example(index: int, question: str) -> Json:
    # The tab may be looked at for months, so the button holds the question and not a reference that expires.
    button = {"type": "button", "action_id": f"{HOME_ACTION}:{index}", "text": plain("Ask"), "value": question}
    return section(question) | {"accessory": button}
