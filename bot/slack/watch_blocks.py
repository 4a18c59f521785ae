"""Watches in Block Kit: the line above a post, and the list with its Stop buttons."""

from collections.abc import Sequence
from dataclasses import replace

from bot.slack.blocks import Json, context, person, plain, rich_text, section, words
from bot.slack.render import Content, render
from bot.slack.text import escaped
from orchestration.reply import Action, Reply
from orchestration.reports.history.periods import Period
from orchestration.text.wording import counted, shortened
from orchestration.watches.watch import Watch

STOP, MORE = "unwatch", "watches"  # how those buttons' action_ids start
LIST, HOME = "list", "home"  # the topics of the buttons there
PAGE = 12
_NONE = "No watches yet. Try: watch prefixes over 80% full, or: every Monday at 9 post devices without a serial."


def stop_action(watch_id: str) -> Action:
    return Action(label="Stop", kind="unwatch", text=watch_id)


def post_forms(watch: Watch, reply: Reply, topic: str, *, with_channel: bool = False) -> list[Content]:
    """Each first says why the bot speaks, in its notification too."""
    preface = context(plain(watch.terms.text), *([_mentions(f"in <#{watch.channel}>")] if with_channel else []))
    why = escaped(shortened(watch.terms.text, 150))
    return [replace(form, text=f"{why}\n{form.text}") for form in render(reply, topic, preface)]


def stopped_by(user: str, watch: Watch) -> Content:
    line = [person(user), words(" stopped this watch.")]
    return Content(escaped(f"Stopped. {watch.terms.text}"), [context(plain(watch.terms.text)), rich_text([line])])


def watch_list(watches: Sequence[Watch], *, total: int, offset: int, here: str, topic: str) -> Content:
    """One page. `here` is the channel in which it is read."""
    headline = f"{counted(total, 'watch', 'watches')}." if total else _NONE
    blocks = [rich_text([[words(headline, "bold" if total else "")]])]
    for watch in watches:
        stop = {"type": "button", "action_id": f"{STOP}:0", "text": plain("Stop"), "value": watch.id}
        blocks.append(section(watch.terms.text) | {"accessory": stop, "block_id": f"{watch.id}|{topic}"})
        blocks.append(context(_mentions(_whose(watch, here)), *map(plain, _standing(watch))))
    if (following := offset + len(watches)) < total:
        label = plain(f"{total - following:,} more")
        more = {"type": "button", "action_id": f"{MORE}:0", "text": label, "value": str(following)}
        blocks.append({"type": "actions", "elements": [more], "block_id": f"more|{topic}"})
    return Content(escaped("\n".join([headline, *(watch.terms.text for watch in watches)]))[:3000], blocks)


def _whose(watch: Watch, here: str) -> str:
    if watch.channel.startswith("D"):
        return "In your direct messages"
    return f"{'Here' if watch.channel == here else f'In <#{watch.channel}>'}, by <@{watch.owner}>"


def _standing(watch: Watch) -> list[str]:
    if watch.trouble:
        return [shortened(f"Paused: {watch.trouble.reason}", 200)]
    if watch.terms.schedule and watch.due:
        return [f"Next: {Period(watch.terms.local(watch.due)).stamp(watch.due)}"]
    return []


def _mentions(text: str) -> Json:
    """For Slack's ids and the bot's own words only."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}
