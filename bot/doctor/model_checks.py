"""Checks of the model. Without one, or with one that fails, the bot still answers common questions."""

from contextlib import aclosing

from bot.doctor.finding import Check, Finding
from orchestration.errors import Refused
from orchestration.llm.endpoint import Endpoint, Model, ModelError
from orchestration.planner.trial import plans_rightly
from orchestration.reply import Usage
from orchestration.settings import Settings, variable


async def check_models(settings: Settings) -> Check:
    """Spends one planning call a model: nothing less shows that it exists, has quota and keeps to the schema."""
    if not settings.has_model:
        yield Finding("ok", "None is set, so the rules answer alone. To add one, set OPENAI_API_KEY.")
        return
    async with aclosing(Endpoint(settings, store=None)) as endpoint:
        yield await _tried(endpoint, large=False)
        if (settings.large_model, settings.large_reasoning_effort) != (settings.model, None):
            yield await _tried(endpoint, large=True)


async def _tried(endpoint: Endpoint, *, large: bool) -> Finding:
    setting = "large_model" if large else "model"
    name = getattr(endpoint.settings, setting)
    try:
        is_right = await plans_rightly(Model(endpoint, Usage()), large=large)
    except Refused:
        return Finding("down", f"{name} did not reply with JSON steps. Set {variable(setting)} to a model that can.")
    except ModelError as error:
        said = f" The server says: {error.detail}" if error.status and error.detail else ""
        return Finding("down", f"{name} {error.problem}. {_fix(error, setting)}{said}")
    how = "by function calls" if name in endpoint.needs_functions else "under a strict schema"
    if is_right:
        return Finding("ok", f"{name} plans {how}.")
    return Finding("warning", f"{name} plans {how}, but got a simple question wrong. Expect it to add little.")


def _fix(error: ModelError, setting: str) -> str:
    effort = variable(setting.replace("model", "reasoning_effort"))
    if error.status == 400 and "reasoning" in error.detail.lower():
        return f"Set {effort} to a value that it takes, or to omit."
    if error.status == 400 and "context" in error.detail.lower():
        return f"Set {variable('model_context_tokens')} to the size of its context."
    fixes = {
        None: f"Check the network, OPENAI_BASE_URL and {variable('request_seconds')}.",
        401: "Set OPENAI_API_KEY to a valid key.",
        429: "Check the account's quota and rate limits.",
    }
    return fixes.get(error.status, f"Check {variable(setting)} and OPENAI_BASE_URL.")
