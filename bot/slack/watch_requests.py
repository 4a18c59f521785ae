"""Starts, lists and stops watches."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import UTC

from bot.slack.access import Denied
from bot.slack.api import SlackError, SlackRefused, slack_errors
from bot.slack.exchange import Exchange
from bot.slack.render import Content, notice, settled
from bot.slack.watch_blocks import HOME, LIST, PAGE, stop_action, stopped_by, watch_list
from orchestration.conversation.explain import explain
from orchestration.conversation.turn import NeedsChoice
from orchestration.errors import BotError, OverLimit, StoreError
from orchestration.principal import Principal
from orchestration.reply import Action, Reply, Section
from orchestration.text.wording import sentence
from orchestration.thread import reply_id
from orchestration.watches import runs
from orchestration.watches.registry import Listing, Registry
from orchestration.watches.watch import Terms, Watch


async def start(exchange: Exchange, offered: Action) -> None:
    """Whoever presses the button owns the watch."""
    request, terms = exchange.request, Terms.model_validate_json(offered.text)
    await exchange.admit()
    try:
        watch = await _begun(exchange, terms)
    except (SlackError, StoreError, Denied, OverLimit):
        raise
    except (BotError, NeedsChoice, TimeoutError) as error:
        failure = explain(error)
        await exchange.tell(failure.model_copy(update={"headline": f"Nothing was started. {failure.headline}"}))
        return
    running = await _registry(exchange).add(watch)
    reply = Reply(id=watch.id, headline=sentence(f"Started. {terms.text}"), actions=[stop_action(running)])
    if running != watch.id:
        reply.headline = sentence(f"That is running already. {terms.text}")
        await exchange.tell(reply, quietly=True)
        return
    where = "in this channel" if watch.channel[0] != "D" else "in our direct messages"
    now = [f"Now: {watch.snapshot.headline}"] if watch.snapshot else []
    reply.sections = [Section(lines=[*now, f"I will post {where}. /netbox watches lists all watches."])]
    await exchange.sender.amend(request.source, settled(request.source_blocks, request.user, "pressed", offered.label))
    await exchange.audit(reply.model_copy(update={"plan": terms.plan}), question=f"[Start. {terms.text}]")
    await exchange.tell(reply)


async def _begun(exchange: Exchange, terms: Terms) -> Watch:
    assistant, principal = exchange.assistant, exchange.principal
    if exchange.sender.private:
        principal = await _in_direct_messages(exchange)
    async with exchange.working(), asyncio.timeout(assistant.settings.export_seconds):
        turn = await assistant.unattended_turn(replace(principal, timezone=terms.zone))
        watch_id = reply_id("watch", exchange.event_id)[:12]  # the same if this request is replayed
        last_run = turn.now.astimezone(UTC)
        watch = Watch(id=watch_id, terms=terms, channel=principal.channel, owner=principal.user, last_run=last_run)
        await runs.begin(turn, watch)
    return watch


async def _in_direct_messages(exchange: Exchange) -> Principal:
    """An ephemeral message does not last, so a watch that only its owner may read posts there."""
    request, services = exchange.request, exchange.services
    direct = request.model_copy(update={"channel": request.user, "shared": False})
    principal, scope_of = await services.access.principal(direct), services.assistant.gateway.scope_of
    if scope_of(principal) != scope_of(exchange.principal):
        raise Denied("A private watch posts in our direct messages, where another token applies. Ask me there.")
    # Slack tells the conversation's id in return for a message.
    with slack_errors():
        greeting = notice("A watch that you start in private posts here.")
        posted = await services.api.web.chat_postMessage(channel=request.user, **greeting.body)
    return replace(principal, channel=posted["channel"])


async def show_list(exchange: Exchange) -> None:
    """To the asker alone, since it has their watches in other channels too."""
    request = exchange.request
    is_turning = request.kind == "watches" and bool(request.source)
    page = await listed_watches(exchange, LIST, int(request.text) if request.kind == "watches" else 0)
    await (exchange.sender.replace_source([page]) if is_turning else exchange.sender.whisper([page]))
    await exchange.sent.finish()


async def listed_watches(exchange: Exchange, topic: str, offset: int = 0) -> Content:
    """This channel's first, then the person's own, and for an admin those of all other channels."""
    request, registry = exchange.request, _registry(exchange)
    shown = [each for each in await registry.listings() if each.channel == request.channel or _has_say(exchange, each)]
    shown.sort(key=lambda each: (each.channel != request.channel, each.owner != request.user))
    watches = [watch for each in shown[offset : offset + PAGE] if (watch := await registry.load(each.id))]
    return watch_list(watches, total=len(shown), offset=offset, here=request.channel, topic=topic)


async def stop(exchange: Exchange) -> None:
    """The channel is told who stopped a watch, because others may rely on it."""
    request, registry = exchange.request, _registry(exchange)
    watch = await registry.load(request.text)
    outcome = Reply(kind="refusal", headline="That watch is no longer running.")
    is_announced = False
    if watch:
        await _require_a_say(exchange, watch)
        await registry.remove(watch.id)
        outcome = Reply(headline=sentence(f"Stopped. {watch.terms.text}"))
        await exchange.audit(outcome, question=f"[Stop. {watch.terms.text}]")
        with suppress(SlackError), slack_errors():
            await exchange.services.api.web.chat_postMessage(
                channel=watch.channel, **stopped_by(request.user, watch).body
            )
            is_announced = watch.channel == request.channel
    if request.topic == LIST:
        with suppress(Denied, SlackRefused):
            await exchange.authorise()
            await exchange.sender.replace_source([await listed_watches(exchange, LIST)])
    elif request.topic != HOME and not is_announced:
        await exchange.tell(outcome, quietly=True)


async def _require_a_say(exchange: Exchange, watch: Watch) -> None:
    """An owner who has lost access may still stop their watch. So may any full member who has to read it."""
    request = exchange.request
    if request.user == watch.owner:
        return
    await exchange.authorise()
    is_member = (await exchange.services.access.person(request.user)).standing == "member"
    if not (_has_say(exchange, watch) or (is_member and watch.channel == request.channel)):
        raise Denied("A watch can be stopped by whoever started it, a full member in its channel, or an admin.")


def _has_say(exchange: Exchange, watch: Listing | Watch) -> bool:
    """From anywhere. Another person's direct messages are not even an admin's to see."""
    user = exchange.request.user
    return user == watch.owner or (user in exchange.assistant.settings.admins and not watch.channel.startswith("D"))


def _registry(exchange: Exchange) -> Registry:
    return Registry(exchange.assistant.store, exchange.assistant.settings)
