"""A thread's past: its last messages in full, and the questions before those in brief."""

from pydantic import BaseModel

from orchestration.reply import Reply
from orchestration.text.wording import shortened

_MOST_EXCHANGES = 10  # of two messages each
_MOST_CHARACTERS = 14_000  # with the condensed part, about 4,000 tokens
_LONGEST_MESSAGE = 1_000
_MOST_CONDENSED = 20
_LONGEST_CONDENSED = 100


class Exchange(BaseModel):
    question: str
    reply: str
    reading: str
    typed: bool = False  # else the question may be a button's label, which holds NetBox's names


class History(BaseModel):
    condensed: list[str] = []
    exchanges: list[Exchange] = []

    def after(self, question: str, reply: Reply, *, typed: bool = False) -> "History":
        named = [row.object.label for row in reply.rows[:10] if row.object]
        said = reply.model_copy(update={"link": None, "actions": [], "reading": ""}).text
        text = "\n".join(filter(None, [said, ", ".join(named or reply.options)]))
        newest = Exchange(
            question=shortened(question, _LONGEST_MESSAGE),
            reply=shortened(text, _LONGEST_MESSAGE),
            reading=shortened(reply.reading, _LONGEST_MESSAGE),
            typed=typed,
        )
        condensed, exchanges = [*self.condensed], [*self.exchanges, newest]
        while len(exchanges) > _MOST_EXCHANGES or sum(map(_size, exchanges)) > _MOST_CHARACTERS:
            condensed.append(shortened(exchanges.pop(0).question, _LONGEST_CONDENSED))
        return History(condensed=condensed[-_MOST_CONDENSED:], exchanges=exchanges)

    def for_model(self, with_replies: bool) -> list[dict[str, str]]:
        """Oldest first. Without replies, there is only what people are known to have typed."""
        if not with_replies:
            return [{"question": each.question} for each in self.exchanges if each.typed]
        return [
            *({"question": text} for text in self.condensed),
            *(each.model_dump(exclude={"typed"}) for each in self.exchanges),
        ]


def _size(exchange: Exchange) -> int:
    return len(exchange.question) + len(exchange.reply) + len(exchange.reading)
