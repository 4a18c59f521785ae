"""What a watch says when it cannot run: once, after a while, and once more when it runs again."""

from datetime import datetime, timedelta

from orchestration.conversation.explain import explain
from orchestration.conversation.turn import NeedsChoice
from orchestration.errors import BadToken, BotError, Forbidden, NetBoxError
from orchestration.reply import Reply
from orchestration.watches.watch import Trouble, Watch

LONGEST_PAUSE = timedelta(days=30)
_FIRST_RETRY = timedelta(seconds=30)  # one stray refusal is no news
_OUTAGE_RETRY = timedelta(seconds=45)
_OUTAGE_WORTH_TELLING = timedelta(minutes=15)
_REFUSAL_RETRY = timedelta(minutes=5)


class PlaceGone(BotError):
    """The watch's channel is archived."""


class TryLater(BotError):
    """The chat service failed, so there is nobody to tell either."""


def note_failure(watch: Watch, error: Exception, now: datetime) -> None:
    if isinstance(error, PlaceGone):
        watch.outbox, watch.has_ended, watch.not_before = [], True, None
        watch.owe(Reply(kind="refusal", headline=f"This watch has ended. {error}"), now)
        return
    asks_back = isinstance(error, NeedsChoice)
    reason = "Its question now needs a choice. Stop it, and ask again." if asks_back else explain(error).text
    trouble = watch.trouble = (watch.trouble or Trouble(since=now)).model_copy(update={"reason": reason})
    is_an_outage = isinstance(error, NetBoxError | TimeoutError) and not isinstance(error, Forbidden | BadToken)
    if not trouble.was_told and now - trouble.since >= (_OUTAGE_WORTH_TELLING if is_an_outage else _FIRST_RETRY):
        trouble.was_told = True
        notes = [f"I keep trying for {LONGEST_PAUSE.days} days, and will say when it runs again."]
        watch.owe(Reply(kind="error", headline=f"This watch is paused. {reason}", notes=notes), now)
    retry = _OUTAGE_RETRY if is_an_outage else _REFUSAL_RETRY
    watch.not_before = now + (retry if trouble.was_told else _FIRST_RETRY)
    if now - trouble.since > LONGEST_PAUSE:
        watch.outbox, watch.has_ended = [], True


def note_success(watch: Watch, now: datetime) -> None:
    if watch.trouble and watch.trouble.was_told:
        watch.owe(Reply(headline="This watch runs again. I will post what changed meanwhile, if anything did."), now)
    if watch.trouble:
        watch.trouble = watch.not_before = None
