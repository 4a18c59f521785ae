import pytest

from bot.demo.launch import running_demo
from orchestration.settings import Settings


@pytest.fixture
async def demo():
    async with running_demo(Settings(), sample=True) as server:
        yield server
    assert server.visitor.slack.api.rejections == []
