"""What the bot says when neither the grammar nor a model can read a message."""

from orchestration.conversation.turn import Turn
from orchestration.reply import MOST_SUGGESTIONS, Action, Reply, suggestion
from orchestration.reports.records.about import examples
from orchestration.steps import card_plan
from orchestration.text.wording import listed, shortened
from orchestration.understand.spans import Declined


def declined_reply(turn: Turn, declined: Declined) -> Reply:
    guesses = [suggestion(entry.ref.label, card_plan(entry.ref)) for entry in declined.named[:1]]
    for name in declined.types[:1]:
        guesses.append(suggestion(f"how many {turn.netbox.schema.types[name].plural} are there?"))
    guesses = guesses if declined.on_topic else []
    guessed = [guess.label for guess in guesses]
    others = [Action(label=text, kind="ask", text=text) for text in examples(turn.directory) if text not in guessed]
    actions = [*guesses, *others][:MOST_SUGGESTIONS]
    words = listed((f"“{shortened(word, 40)}”" for word in dict.fromkeys(declined.words)), most=5)
    if not declined.on_topic:
        headline = f"I can only help with questions about NetBox, and I don't know {words or 'that'}."
        return Reply(kind="refusal", headline=headline, actions=actions)
    unread = f"I can't tell: I didn't understand {words} in that question." if words else "I can't tell what that asks."
    headline = declined.reason if declined.reason and not words else f"{unread} {declined.reason}".strip()
    return Reply(kind="unsure", headline=headline, actions=actions)
