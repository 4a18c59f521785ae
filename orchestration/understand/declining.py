"""What the bot says when neither the grammar nor a model can read a message."""

from orchestration.conversation.turn import Turn
from orchestration.reply import Action, Reply
from orchestration.reports.records.about import examples
from orchestration.text.wording import listed, shortened
from orchestration.understand.spans import Declined

_SUGGESTIONS = 3


def declined_reply(turn: Turn, declined: Declined) -> Reply:
    nearby = [entry.ref.label for entry in declined.named[:1]]
    nearby += [f"how many {turn.netbox.schema.types[name].plural} are there?" for name in declined.types[:1]]
    questions = list(dict.fromkeys([*nearby, *examples(turn.directory)]))[:_SUGGESTIONS]
    actions = [Action(label=text, kind="ask", text=text) for text in questions]
    words = listed((f"“{shortened(word, 40)}”" for word in dict.fromkeys(declined.words)), most=5)
    if not declined.on_topic:
        headline = f"I can only help with questions about NetBox, and I don't know {words or 'that'}."
        return Reply(kind="refusal", headline=headline, actions=actions)
    unread = f"I can't tell: I didn't understand {words} in that question." if words else "I can't tell what that asks."
    headline = declined.reason if declined.reason and not words else f"{unread} {declined.reason}".strip()
    return Reply(kind="unsure", headline=headline, actions=actions)
