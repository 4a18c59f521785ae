"""Parts that the summary and triage cards share. A part that can't be read says why, and the rest still stands."""

from collections.abc import Awaitable

from orchestration.errors import Forbidden, TooManyRows
from orchestration.reply import Section
from orchestration.reports.kit.reader import Reader
from orchestration.reports.records.contacts import candidates, contact_lines, nearest
from orchestration.steps import Ref


async def lines_or(reading: Awaitable[list[str]], what: str, none: str) -> list[str]:
    try:
        return await reading or [none]
    except Forbidden:
        return [f"This token may not read {what}."]
    except TooManyRows:
        return [f"There is too much here for me to go through {what}."]


async def whom_to_call(reader: Reader, subjects: list[Ref]) -> Section:
    async def lines() -> list[str]:
        every = await candidates(reader, subjects, required=True)
        return contact_lines([contact for one, own in every.items() for contact in nearest(one, own)])

    return Section(title="Whom to call", lines=await lines_or(lines(), "contacts", "No contact is recorded."))
