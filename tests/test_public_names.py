"""The import paths that other people's code may use, with the names that they have had since 0.1.0."""

from importlib import import_module

import pytest

PUBLIC = {
    "orchestration.assistant": "LONGEST_QUESTION MOST_ROWS Progress Assistant open_assistant",
    "orchestration.settings": "PREFIX Url NetBoxUrl SlackIds Folder McpServer Settings variable load_settings",
    "orchestration.errors": """BotError SettingsError StoreError NetBoxError Unreachable BadToken Forbidden NotFound
        Refused OverLimit TooManyRows""",
    "orchestration.principal": "Principal",
    "orchestration.reply": "Kind NO_GROUP Cell Row Section Bar Slot Elevation Action Usage Reply",
    "orchestration.steps": """Ref Name Column Value Operator Filter Fetch Report Compute Call Step Plan fetch_ref
        card_plan list_plan report_plan""",
    "bot.slack_standin": "BOT CHANNEL TEAM USER Channel Delivery File Message SlackStandIn User",
    "bot.slack.service": "Bot running_bot run_until_signalled",
}


@pytest.mark.parametrize("path", PUBLIC)
def test_a_public_module_keeps_its_path_and_its_names(path):
    module = import_module(path)

    assert [name for name in PUBLIC[path].split() if not hasattr(module, name)] == []
