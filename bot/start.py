"""How every command begins."""

from bot.logs import configure_logging
from orchestration.settings import Settings, load_settings


def start(*, quiet: bool = False) -> Settings:
    """Read the settings and set up logging. `quiet` keeps routine logs from a person, unless they set a level."""
    settings = load_settings()
    if quiet and "log_level" not in settings.model_fields_set:
        settings = settings.model_copy(update={"log_level": "error"})
    configure_logging(settings)
    return settings
