import pytest
import structlog

from bot.slack import progress
from tests.bot.slack.driving import read_estate


@pytest.fixture
def lab_settings(lab_settings, tmp_path_factory):
    """These tests share the stored schema, which NetBox takes seconds to produce."""
    shared = tmp_path_factory.getbasetemp() / "slack-schemas"
    shared.mkdir(exist_ok=True)
    lab_settings.state_dir.mkdir()
    (lab_settings.state_dir / "schemas").symlink_to(shared)
    return lab_settings


@pytest.fixture
async def sample(sample_settings):
    return await read_estate(sample_settings)


@pytest.fixture
async def lab_estate(lab_settings):
    return await read_estate(lab_settings)


@pytest.fixture(autouse=True)
def no_progress(monkeypatch):
    """Whether a note of progress appears must not depend on the machine's load."""
    monkeypatch.setattr(progress, "AFTER_SECONDS", 3600)


@pytest.fixture(autouse=True)
def plain_tracebacks():
    """structlog's default draws every local variable, which takes a second for each job that a test makes fail."""
    before = structlog.get_config()["processors"]
    structlog.configure(processors=[structlog.processors.format_exc_info, structlog.processors.KeyValueRenderer()])
    yield
    structlog.configure(processors=before)
