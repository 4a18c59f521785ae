"""What a reply's buttons do, stored so that any replica can serve a click."""

import hashlib

from pydantic import BaseModel

from orchestration.reply import Action, Reply
from orchestration.state.store import Store


class _Buttons(BaseModel):
    format: int = 1
    scope: str
    actions: list[Action]


async def store_buttons(store: Store, reply: Reply, scope: str, ttl: float) -> None:
    if any(action.kind != "link" for action in reply.actions):
        record = _Buttons(scope=scope, actions=reply.actions)
        await store.put(f"buttons:{reply.id}", record.model_dump_json().encode(), ttl=ttl)


async def load_button(store: Store, button: str, scope: str) -> Action | None:
    """The action behind `Reply.button`, unless it has expired or was made with another token."""
    reply_id, _, index = button.rpartition(":")
    stored = await store.get(f"buttons:{reply_id}")
    if stored is None or not index.isdecimal():
        return None
    record = _Buttons.model_validate_json(stored)
    return record.actions[int(index)] if record.scope == scope and int(index) < len(record.actions) else None


async def store_suggestions(store: Store, reply: Reply, thread: str, ttl: float) -> None:
    """Lets a program press a suggestion by its label, for as long as the button itself lasts."""
    for label in reply.suggestions:
        action = next(action for action in reply.actions if action.kind == "suggest" and action.label == label)
        await store.put(_suggestion_key(thread, label), reply.button(action).encode(), ttl=ttl)


async def suggested_button(store: Store, thread: str, label: str) -> str | None:
    stored = await store.get(_suggestion_key(thread, label))
    return stored.decode() if stored else None


def _suggestion_key(thread: str, label: str) -> str:
    return f"suggestion:{thread}:{hashlib.sha256(label.encode()).hexdigest()[:24]}"
