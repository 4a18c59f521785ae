"""The bot token's scopes, each with what it is for. manifest.yml asks for `SCOPES` and `OPTIONAL_SCOPES`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from orchestration.settings import Settings
from orchestration.text.wording import listed

SCOPES = {
    "app_mentions:read": "mentions",
    "channels:history": "follow-ups and alerts in public channels",
    "channels:read": "telling whether a public channel is shared with another organisation",
    "chat:write": "replies",
    "commands": "/netbox and the message shortcut",
    "files:write": "CSV files, pictures and long answers",
    "groups:history": "follow-ups and alerts in private channels",
    "groups:read": "telling whether a private channel is shared with another organisation",
    "im:history": "direct messages",
    "users:read": "telling members from guests, and each person's time zone",
}
GROUP_SCOPE = {"usergroups:read": "NETBOX_BOT_ALLOWED_GROUPS"}


class Feature(NamedTuple):
    """Something that the bot starts without."""

    name: str
    scopes: tuple[str, ...]
    set_up: str = ""  # what else the app needs for it

    def advice(self, missing: Sequence[str]) -> str:
        needed = listed(filter(None, [*missing, self.set_up]))
        return f"For {self.name}, an admin must give the Slack app {needed}, and reinstall it."


GROUP_MESSAGES = Feature("open answers in group messages", ("mpim:history", "mpim:read"), "the event message.mpim")
LINK_PREVIEWS = Feature(
    "previews of NetBox links", ("links:read", "links:write"), "the event link_shared with NetBox's unfurl domain"
)
ATTACHED_LISTS = Feature("lists in attached files", ("files:read",))
FEATURES = (GROUP_MESSAGES, LINK_PREVIEWS, ATTACHED_LISTS)
OPTIONAL_SCOPES = [scope for feature in FEATURES for scope in feature.scopes]


def advice(granted: Collection[str], features: Sequence[Feature] = FEATURES) -> list[str]:
    """What to add for each feature that lacks a scope. Nothing, if Slack did not say what is granted."""
    lacking = {feature: [scope for scope in feature.scopes if scope not in granted] for feature in features}
    return [feature.advice(missing) for feature, missing in lacking.items() if granted and missing]


def required_scopes(settings: Settings) -> dict[str, str]:
    return SCOPES | GROUP_SCOPE if settings.allowed_groups else SCOPES
