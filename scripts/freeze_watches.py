"""Writes tests/state/formats/N-watches.sql: one watch of each kind, which every later version must go on with.

Run it once for each new format, and leave the older files alone.
"""

from bot.sample import sample_netbox
from bot.slack_standin import CHANNEL, USER
from orchestration.assistant import open_assistant
from orchestration.principal import Principal
from orchestration.reply import Reply
from orchestration.settings import Settings
from orchestration.state.store import FORMAT
from orchestration.watches import runs
from orchestration.watches.registry import Registry
from orchestration.watches.watch import Terms, Watch
from scripts.freeze_state import SCOPE, freeze

WISHES = ("watch ams-fw-01", "watch offline devices", "every Monday at 9 post circuits ending in the next 90 days")
UNSENT = "A post that was waiting for Slack."


async def start_watches(settings: Settings) -> None:
    principal = Principal(USER, CHANNEL, timezone="Europe/Paris")
    async with sample_netbox(settings) as settings, open_assistant(settings) as assistant:
        for number, wish in enumerate(WISHES):
            [start] = (await assistant.ask(wish, thread=wish, principal=principal)).actions
            terms, now = Terms.model_validate_json(start.text), assistant.clock()
            watch = Watch(id=str(number), terms=terms, channel=CHANNEL, owner=USER, last_run=now)
            await runs.begin(await assistant.unattended_turn(principal), watch)
            if watch.snapshot:
                watch.owe(Reply(headline=UNSENT, plan=terms.plan), now, scope=SCOPE)
            await Registry(assistant.store, settings).add(watch)


if __name__ == "__main__":
    freeze(start_watches, f"{FORMAT}-watches.sql")
