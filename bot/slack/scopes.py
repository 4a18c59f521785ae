"""The bot token's scopes, each with what it is for. manifest.yml asks for exactly `SCOPES`."""

from orchestration.settings import Settings

SCOPES = {
    "app_mentions:read": "mentions",
    "channels:history": "follow-ups and alerts in public channels",
    "channels:read": "telling whether a public channel is shared with another organisation",
    "chat:write": "replies",
    "commands": "/netbox and the message shortcut",
    "files:write": "CSV files and rack pictures",
    "groups:history": "follow-ups and alerts in private channels",
    "groups:read": "telling whether a private channel is shared with another organisation",
    "im:history": "direct messages",
    "users:read": "telling members from guests, and each person's time zone",
}
GROUP_SCOPE = {"usergroups:read": "NETBOX_BOT_ALLOWED_GROUPS"}


def required_scopes(settings: Settings) -> dict[str, str]:
    return SCOPES | GROUP_SCOPE if settings.allowed_groups else SCOPES
