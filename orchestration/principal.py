"""Who asks, who reads the answer, and hence which NetBox token applies."""

from dataclasses import dataclass

from pydantic import SecretStr

TERMINAL = "terminal"  # the channel of all that is asked outside Slack


@dataclass(frozen=True)
class Principal:
    user: str = "local"
    channel: str = TERMINAL
    private: bool = True  # only the asker reads the answer
    token: SecretStr | None = None  # None stands for the bot's own token
    timezone: str | None = None  # an IANA name; None stands for NETBOX_BOT_TIMEZONE
