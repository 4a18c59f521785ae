"""What Slack and the terminal show alike."""

from orchestration.reply import Reply
from orchestration.text.wording import counted


def remarks(reply: Reply) -> list[str]:
    """Who planned the answer and how old its data is, where that matters."""
    found = ["Planned by a model: check what it asked"] if reply.usage.planner == "model" else []
    if (age := round(reply.age_seconds or 0)) > 0:
        found.append(f"As of {counted(age, 'second') if age < 90 else counted(round(age / 60), 'minute')} ago")
    return found


def rows_shown(reply: Reply, shown: int) -> str:
    """Which rows are shown, unless all are."""
    total = max(reply.total or 0, reply.offset + len(reply.rows))
    return f"{reply.offset + 1:,}–{reply.offset + shown:,} of {total:,}" if 0 < shown < total else ""


def filled_cells(share: float, width: int) -> int:
    """How much of a bar to fill. Only nothing looks empty, and only all of it looks full."""
    if share <= 0:
        return 0
    if share >= 1:
        return width
    return min(max(round(share * width), 1), width - 1)
