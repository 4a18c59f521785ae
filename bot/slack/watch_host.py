"""What running watches need of Slack: the access rules, and a post that is made once."""

import time
from contextlib import suppress

import structlog

from bot.slack.access import Denied
from bot.slack.api import SlackError, SlackRefused, slack_errors
from bot.slack.exchange import Services, attach
from bot.slack.render import Content
from bot.slack.request import Request
from bot.slack.sender import Sender, is_about_content
from bot.slack.threads import ThreadNote
from bot.slack.watch_blocks import post_forms, stop_action
from orchestration.conversation.turn import Turn
from orchestration.principal import Principal
from orchestration.reply import Reply, Usage
from orchestration.telemetry.audit_log import record_turn
from orchestration.thread import reply_id
from orchestration.watches.troubles import PlaceGone, TryLater
from orchestration.watches.watch import Post, Watch

_CLOCK_DRIFT_SECONDS = 300  # between this machine's clock and Slack's
_HISTORY_PAGE = 200
_ARCHIVED = "Its channel is archived."
_NOT_THERE = "I am no longer in its channel. Invite me again with /invite."

log = structlog.get_logger()


class SlackHost:
    def __init__(self, services: Services) -> None:
        self._services, self._api, self._assistant = services, services.api, services.assistant

    async def reader_for(self, watch: Watch) -> Principal:
        return Principal(watch.owner, watch.channel, token=await self._services.access.open_token(self._request(watch)))

    async def principal_for(self, watch: Watch) -> Principal:
        """A watch is allowed while its owner would be answered in the open where it posts."""
        request, access = self._request(watch), self._services.access
        place = await access.place(request)
        if place.is_archived:
            raise PlaceGone(_ARCHIVED)
        if not place.has_bot:
            raise Denied(_NOT_THERE)
        try:
            principal = await access.principal(request)
        except Denied as error:
            if request.direct:
                raise
            log.info("watch_denied", reason=str(error))  # a refusal's words are for the asker alone
            raise Denied("The access rules no longer let me answer its owner in this channel.") from error
        if principal.private and not request.direct:
            raise Denied("I now answer in this channel only in private, with each person's own token.")
        return Principal(watch.owner, watch.channel, principal.private, principal.token, watch.terms.zone)

    def scope_of(self, principal: Principal) -> str:
        return self._assistant.gateway.scope_of(principal)

    async def open_turn(self, principal: Principal) -> Turn:
        return await self._assistant.unattended_turn(principal)

    async def send(self, watch: Watch, post: Post, principal: Principal | None) -> str:
        topic = f"watch-{post.id}"
        conversation = self._request(watch).conversation(topic)
        actions = [*post.reply.actions, *([] if watch.has_ended else [stop_action(watch.id)])]
        reply = post.reply.model_copy(update={"id": reply_id(conversation, post.id), "actions": actions})
        question = f"[{watch.terms.text}]"
        if principal:
            await self._assistant.begin_thread(
                question, reply, thread=conversation, principal=principal, event_id=post.id
            )
        forms = post_forms(watch, reply, topic)
        try:
            ts, sent = await self._put(watch.channel, post, reply, forms)
        except SlackRefused as refusal:
            return await self._after_refusal(watch, post, reply, refusal)
        except SlackError as error:
            log.warning("watch_post_delayed", error=str(error))
            raise TryLater(str(error)) from error
        in_its_thread = self._request(watch, root=ts)
        note = ThreadNote(
            began_with_question=True, conversation=conversation, answered_at=time.time(), last_asker=watch.owner
        )
        await self._services.threads.keep(in_its_thread.thread, note)
        if principal:
            reply.usage = Usage(planner="button")
            store, settings = self._assistant.store, self._assistant.settings
            where = {"thread": conversation, "question": question, "correlation_id": post.id}
            await record_turn(store, settings, principal=principal, reply=reply, **where)
        with suppress(SlackError):  # the post is out, whatever becomes of its file
            await attach(Sender(self._api, in_its_thread), reply, sent)
        return ts

    async def _put(self, channel: str, post: Post, reply: Reply, forms: list[Content]) -> tuple[str, Content | None]:
        """The message's ts, and its form if it was sent just now."""
        if post.tried_at and (ts := await self._find(channel, reply, post.tried_at)):
            return ts, None
        if post.replaces:
            with suppress(SlackRefused):  # someone has deleted it
                return await self._write(channel, forms, post.replaces)
        return await self._write(channel, forms)

    async def _write(self, channel: str, forms: list[Content], replaces: str = "") -> tuple[str, Content]:
        form, *simpler = forms
        try:
            with slack_errors():
                if replaces:
                    sent = await self._api.web.chat_update(channel=channel, ts=replaces, **form.body)
                else:
                    sent = await self._api.web.chat_postMessage(channel=channel, **form.body)
        except SlackRefused as refusal:
            log.warning("slack_refused", code=refusal.code, route="watch")
            if simpler and is_about_content(refusal):
                return await self._write(channel, simpler, replaces)
            raise
        return sent["ts"], form

    async def _find(self, channel: str, reply: Reply, tried_at: float) -> str | None:
        """Slack takes no key that would make a post idempotent, but a post's blocks are named after its reply."""
        oldest = f"{tried_at - _CLOCK_DRIFT_SECONDS:.6f}"
        with suppress(SlackRefused), slack_errors():
            pages = await self._api.web.conversations_history(channel=channel, oldest=oldest, limit=_HISTORY_PAGE)
            async for page in pages:
                for message in page["messages"]:
                    if any(reply.id in block.get("block_id", "") for block in message.get("blocks", [])):
                        return str(message["ts"])
        return None

    async def _after_refusal(self, watch: Watch, post: Post, reply: Reply, refusal: SlackRefused) -> str:
        """A notice that its channel will not take goes to the owner. Anything else is the watch's failure."""
        if post.scope and refusal.code == "is_archived":
            raise PlaceGone(_ARCHIVED) from refusal
        if post.scope:
            is_outside = refusal.code in ("not_in_channel", "channel_not_found")
            raise Denied(_NOT_THERE if is_outside else f"Slack will not let me post there ({refusal.code}).")
        try:
            await self._write(watch.owner, post_forms(watch, reply, topic="", with_channel=True))
        except SlackRefused:
            log.error("watch_notice_undeliverable")
        except SlackError as error:
            raise TryLater(str(error)) from error
        return ""

    def _request(self, watch: Watch, root: str = "") -> Request:
        team = self._api.me.team
        return Request(kind="command", team=team, channel=watch.channel, user=watch.owner, topic=watch.id, root=root)
