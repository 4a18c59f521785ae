"""The real bot with a clock that the test moves, in front of a sample estate that it can edit."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from aiohttp import web

from bot.sample import sample_netbox
from bot.sample.edits import with_deletion, with_update
from bot.sample.server import RecordedApi
from bot.slack.service import running_bot
from bot.slack_standin import CHANNEL, USER, User
from orchestration.objects.type_names import DEVICE
from orchestration.settings import Settings
from orchestration.watches.registry import Registry
from tests.bot.slack.driving import Office

SAM = "U0SAM"
NO_LIMITS = {"user_questions_per_hour": 10_000, "thread_questions_per_minute": 10_000}


class Sample(RecordedApi):
    def __init__(self):
        super().__init__()
        self.requests = []
        self.is_down = False

    async def answer(self, request):
        self.requests.append(request.path_qs)
        if self.is_down:
            raise web.HTTPInternalServerError
        return await super().answer(request)

    def find(self, name, object_type=DEVICE):
        objects = self.recording.objects[object_type]
        return next(each for each in objects if name in (each["id"], each.get("name"), each["display"]))

    def update(self, name, object_type=DEVICE, user="femke", **values):
        self.recording = with_update(self.recording, object_type, self.find(name, object_type)["id"], user, **values)

    def delete(self, name, object_type=DEVICE):
        self.recording = with_deletion(self.recording, object_type, self.find(name, object_type)["id"], "marcus")

    def change(self, **parts):
        """Without an entry in the log."""
        self.recording = replace(self.recording, **parts)


class WatchedOffice(Office):
    def __init__(self):
        super().__init__()
        self.now = datetime.now(UTC)
        self.add_user(User(SAM, "sam"))

    @asynccontextmanager
    async def running(self, settings, **changes):
        settings = self.settings(settings.model_copy(update=NO_LIMITS | changes))
        await self.wait_for(lambda: not self.sockets.connections)
        async with running_bot(settings, clock=lambda: self.now) as self.bot:
            await self.connected()
            yield self

    @property
    def registry(self):
        return Registry(self.bot.assistant.store, self.bot.assistant.settings)

    async def start(self, wish, *, user=USER, channel=CHANNEL):
        """The confirmation."""
        offer = await self.answer(self.mention(wish, user=user, channel=channel))
        return (await self.outcome(self.click(offer, "Start watching", user=user)))[-1]

    async def wait(self, seconds=20, step=5):
        """What the bot posts or edits in that time."""

        async def pass_time():
            for _ in range(seconds // step):
                self.now += timedelta(seconds=step)
                await self.bot.watcher.tick()
                await self.bot.watcher.idle()

        return await self.outcome(pass_time())

    async def jump(self, **length):
        self.now += timedelta(**length)
        return await self.wait()

    async def stop_all(self):
        for each in await self.registry.listings():
            await self.registry.remove(each.id)


@asynccontextmanager
async def watched_sample(state_dir):
    """Slack, the sample and the settings for a bot. The bot itself is for `slack.running`."""
    async with AsyncExitStack() as stack:
        sample = Sample()
        settings = await stack.enter_async_context(sample_netbox(Settings.model_construct(state_dir=state_dir), sample))
        yield await stack.enter_async_context(WatchedOffice()), sample, settings
