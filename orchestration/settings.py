"""Settings, from the environment or a `.env` file. docs/settings.md describes each one."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from pydantic_settings import SettingsError as UnreadableSetting

from orchestration.errors import SettingsError

PREFIX = "NETBOX_BOT_"


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must start with https:// or http:// and name a host")
    return url


def _netbox_root(url: str) -> str:
    return url.rstrip("/").removesuffix("/api")


def _split_ids(value: object) -> object:
    return value.replace(",", " ").upper().split() if isinstance(value, str) else value


def _timezone(name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise ValueError("must be an IANA time zone, such as Europe/Paris")
    return name


Url = Annotated[str, AfterValidator(_web_address)]
NetBoxUrl = Annotated[Url, AfterValidator(_netbox_root)]
SlackIds = Annotated[frozenset[str], NoDecode, BeforeValidator(_split_ids)]
Folder = Annotated[Path, AfterValidator(Path.expanduser)]


def _unprefixed(name: str, default: str | None = None) -> Any:
    return Field(default, validation_alias=name)


class McpServer(BaseModel, extra="forbid"):
    """A further MCP server whose read-only tools are offered to the model."""

    url: Url | None = None
    command: str | None = None
    token: SecretStr | None = None
    env: dict[str, SecretStr] = {}
    tools: list[str] = []  # allowed although the server does not mark them read-only

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if (self.url is None) == (self.command is None):
            raise ValueError("needs either a url or a command")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",  # Notepad writes a byte order mark
        env_ignore_empty=True,
        extra="ignore",
        validate_by_name=True,
        str_strip_whitespace=True,
        hide_input_in_errors=True,
    )

    netbox_url: NetBoxUrl | None = _unprefixed("NETBOX_URL")
    netbox_token: SecretStr | None = _unprefixed("NETBOX_TOKEN")
    public_url: NetBoxUrl | None = None
    ca_bundle: Path | None = None
    graphql: bool = True

    netbox_mcp_url: Url | None = _unprefixed("NETBOX_MCP_URL")
    netbox_mcp_command: str | None = _unprefixed("NETBOX_MCP_COMMAND")
    mcp_token: SecretStr | None = None
    mcp_env: dict[str, SecretStr] = {}
    mcp_servers: dict[str, McpServer] = {}

    slack_bot_token: SecretStr | None = _unprefixed("SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = _unprefixed("SLACK_APP_TOKEN")
    slack_api_url: Url = _unprefixed("SLACK_API_URL", "https://slack.com/api/")

    openai_api_key: SecretStr | None = _unprefixed("OPENAI_API_KEY")
    openai_base_url: Url | None = _unprefixed("OPENAI_BASE_URL")
    model: str = "gpt-6-luna"
    large_model: str = "gpt-6.1-terra"
    reasoning_effort: str = "none"
    large_reasoning_effort: str | None = None
    model_context_tokens: int | None = Field(None, ge=4096)
    embedding_model: str = "text-embedding-3-small"
    model_sees_rows: bool = True
    model_daily_tokens: int = Field(5_000_000, ge=0)
    model_prices: dict[str, tuple[float, float]] = {}

    redis_url: SecretStr | None = _unprefixed("REDIS_URL")
    state_dir: Folder = Path("~/.local/state/netbox-bot")
    thread_days: float = Field(30, gt=0)
    audit_days: float = Field(90, gt=0)
    cache_mb: int = Field(64, ge=0)

    channel_tokens: dict[str, SecretStr] = {}
    allowed_channels: SlackIds = frozenset()
    allowed_users: SlackIds = frozenset()
    allowed_groups: SlackIds = frozenset()
    admins: SlackIds = frozenset()
    allow_guests: bool = False
    allow_external_users: bool = False
    allow_shared_channels: bool = False
    require_login: bool = False
    encryption_key: SecretStr | None = None

    user_questions_per_hour: int = Field(100, gt=0)
    thread_questions_per_minute: int = Field(20, gt=0)
    max_backlog: int = Field(1000, gt=0)
    workers: int = Field(32, gt=0)
    request_seconds: float = Field(20, gt=0)
    turn_seconds: float = Field(45, gt=0)
    export_rows: int = Field(100_000, gt=0)
    export_seconds: float = Field(300, gt=0)
    max_watches: int = Field(500, ge=0)
    user_watches: int = Field(50, gt=0)
    watch_requests_per_minute: int = Field(120, gt=0)

    aliases: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    runbooks_dir: Folder | None = None
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    http_host: str = "127.0.0.1"
    http_port: int = Field(8080, ge=0, le=65535)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @property
    def external_server(self) -> bool:
        return bool(self.netbox_mcp_url or self.netbox_mcp_command)

    @property
    def has_model(self) -> bool:
        return bool(self.openai_api_key or self.openai_base_url)

    def require_netbox(self) -> None:
        """Raise `SettingsError` unless these settings give exactly one way to reach NetBox."""
        if self.netbox_mcp_url and self.netbox_mcp_command:
            raise SettingsError("NETBOX_MCP_URL and NETBOX_MCP_COMMAND are both set. Keep one.")
        if not self.external_server:
            self.require("netbox_url", "netbox_token")
        elif self.channel_tokens or self.require_login or self.encryption_key:
            raise SettingsError(
                "An external MCP server reads NetBox as one identity, so channel and personal tokens cannot apply. "
                f"Unset {PREFIX}CHANNEL_TOKENS, {PREFIX}REQUIRE_LOGIN and {PREFIX}ENCRYPTION_KEY, "
                "or use the built-in server."
            )

    def require(self, *fields: str) -> None:
        if missing := [variable(field) for field in fields if not getattr(self, field)]:
            verb, pronoun = ("is", "it") if len(missing) == 1 else ("are", "them")
            raise SettingsError(f"{' and '.join(missing)} {verb} not set. Set {pronoun} in the environment or in .env.")


def variable(field: str) -> str:
    """The environment variable behind a field of `Settings`."""
    known = Settings.model_fields.get(field)
    return (str(known.validation_alias or PREFIX + field) if known else field).upper()


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"{variable(str(e['loc'][0]))}: {e['msg'].removeprefix('Value error, ')}." for e in error.errors())
        raise SettingsError(" ".join(problems)) from error
    except UnreadableSetting as error:
        names = [variable(field) for field in Settings.model_fields if f'"{field}"' in str(error)]
        raise SettingsError(f"{' '.join(names)} is not valid JSON. See docs/settings.md for an example.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(".env is not UTF-8 text. Save it again as UTF-8.") from error
