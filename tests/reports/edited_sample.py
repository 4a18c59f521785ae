"""The sample estate with a change made to its recording, for cases that it does not hold."""

from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from bot.sample import sample_netbox
from bot.sample.recording import Recording
from orchestration.settings import Settings


@pytest.fixture
async def on_edited(open_reports, monkeypatch):
    """`await on_edited(edit, ...)`; each edit takes the Recording."""
    async with AsyncExitStack() as stack:

        async def opened(*edits):
            def read(now):
                recording = Recording.read(now)
                for edit in edits:
                    edit(recording)
                return recording

            monkeypatch.setattr("bot.sample.server.Recording", SimpleNamespace(read=read))
            return await open_reports(await stack.enter_async_context(sample_netbox(Settings(http_port=0))))

        yield opened


def item(recording, object_type, name, device=None):
    """The one object of this name."""
    [found] = [
        one
        for one in recording.objects[object_type]
        if one.get("name") == name and device in (None, (one.get("device") or {}).get("name"))
    ]
    return found


def limit_rights(recording):
    """The token is no longer known to see everything."""
    recording.replies["authentication-check"]["permissions"] = []


def forbid(*types):
    def edit(recording):
        limit_rights(recording)
        recording.forbidden.extend(types)

    return edit


def hide_device(name):
    """As under a constrained permission: the device and its ports are unlisted, and other records still name them."""

    def edit(recording):
        limit_rights(recording)
        for object_type, objects in recording.objects.items():
            if object_type.startswith("dcim."):
                objects[:] = [one for one in objects if (one.get("device") or one).get("name") != name]

    return edit


def everything_in(reply):
    return reply.model_dump_json()


def column(reply, name):
    return [row.cells[name].text for row in reply.rows]


def labels(reply):
    return {row.object.label for row in reply.rows}
