"""`/netbox login`. The token goes from the form to NetBox and into the vault: never to the inbox or a log."""

import structlog
from pydantic import SecretStr

from bot.slack.access import Access
from bot.slack.api import SlackApi, slack_errors
from bot.slack.blocks import Json, context, plain, rich_text, section, words
from orchestration.assistant import Assistant
from orchestration.errors import BadToken, BotError, SettingsError
from orchestration.principal import Principal
from orchestration.settings import variable
from orchestration.state.vault import TokenVault

LOGIN_FORM = "login"
_FIELD = "token"
_EXPLANATION = (
    "I use your token only for answers that you alone can read: direct messages, /netbox private and App Home. "
    "It is stored encrypted. A read-only token is enough."
)

log = structlog.get_logger()


class Login:
    def __init__(self, api: SlackApi, assistant: Assistant, access: Access, vault: TokenVault) -> None:
        self._api, self._assistant, self._access, self._vault = api, assistant, access, vault

    async def offer(self, user: str, trigger_id: str) -> None:
        """Open the form. Raises `BotError`."""
        await self._access.person(user)
        if not self._assistant.settings.encryption_key:
            raise SettingsError(
                f"Personal tokens are off. An admin can turn them on with {variable('encryption_key')}."
            )
        with slack_errors():
            await self._api.impatient.views_open(trigger_id=trigger_id, view=_form())

    async def complete(self, user: str, view: Json) -> None:
        """Link the submitted token if NetBox accepts it, and put the outcome in the form's place."""
        try:
            await self._access.person(user)
            token = _token(view["state"]["values"][_FIELD][_FIELD]["value"] or "")
            netbox = await self._assistant.gateway.open(Principal(user, "login", token=token))
            await netbox.status()
            await self._vault.link(user, token)
        except BadToken:
            outcome = _form("NetBox does not accept that token. Check that it is whole, enabled and not expired.")
        except BotError as error:
            outcome = _form(str(error))
        else:
            log.info("token_linked", user=user)
            outcome = _modal(section("✓ Your token is linked. /netbox logout removes it."))
        with slack_errors():
            await self._api.web.views_update(view_id=view["id"], view=outcome)


def checking() -> Json:
    """Shown at once, because NetBox may take longer than the three seconds that Slack allows."""
    return _modal(section("Checking the token with NetBox…"))


def _token(typed: str) -> SecretStr:
    # NetBox shows a new token as a whole header, and people copy it so.
    token = typed.strip().rpartition(" ")[2].strip("\"'`")
    if not (token and token.isascii() and token.isprintable()):
        raise BadToken
    return SecretStr(token)


def _form(problem: str = "") -> Json:
    box = {"type": "plain_text_input", "action_id": _FIELD, "max_length": 300}
    field = {"type": "input", "block_id": _FIELD, "label": plain("NetBox API token"), "element": box}
    warning = [rich_text([[words(f"⚠️ {problem}")]])] if problem else []
    return _modal(*warning, field, context(plain(_EXPLANATION))) | {"submit": plain("Link")}


def _modal(*blocks: Json) -> Json:
    return {
        "type": "modal",
        "callback_id": LOGIN_FORM,
        "title": plain("Link your NetBox token"),
        "blocks": list(blocks),
    }
