"""Measures accuracy, model calls, tokens and cost on a question file.

    python -m benchmarks.evaluate                    the sample estate, with the model in your settings, if any
    python -m benchmarks.evaluate FILE --netbox      your own questions, on the NetBox in your settings
    python -m benchmarks.evaluate --exchange FOLDER  no network: requests go to files, and replies come from files

docs/model.md describes the question file and the exchange.
"""

import argparse
import asyncio
import json
import re
import sys
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from aiohttp import web
from pydantic import SecretStr

from benchmarks.model_standin import completion, serve_model
from bot.sample import sample_netbox
from bot.start import configure_logging
from orchestration.assistant import Assistant, open_assistant
from orchestration.conversation.turn import Turn, Unsure
from orchestration.errors import BotError
from orchestration.llm.endpoint import CHARACTERS_PER_TOKEN
from orchestration.reply import Reply, Usage
from orchestration.settings import Settings, load_settings
from orchestration.text.wording import fold

SAMPLE_QUESTIONS = Path(__file__).with_name("sample_questions.jsonl")
_CLOCK = re.compile(r"\d\d:\d\d|\d+ (second|minute|hour)s? ago")


@dataclass
class Exchange:
    """Answers each request from the file beside it. A request is named by its case, its turn and its place in that."""

    folder: Path
    pending: list[Path] = field(default_factory=list)
    changed: list[Path] = field(default_factory=list)  # answered when they read differently
    requests: list[dict[str, Any]] = field(default_factory=list)
    _turn: str = ""
    _calls: int = 0

    def begin(self, case: str, turn: int) -> None:
        self._turn, self._calls = re.sub(r"[^\w-]", "_", case) + f".turn{turn}", 0

    async def handle(self, request: web.Request) -> web.Response:
        self._calls += 1
        body = await request.json()
        self.requests.append(body)
        sent = json.dumps(body, indent=1, ensure_ascii=False)
        asked, answered = (self.folder / f"{self._turn}.call{self._calls}.{end}.json" for end in ("request", "reply"))
        if not (asked.exists() and answered.exists()):
            asked.write_text(sent, encoding="utf-8")
        elif _CLOCK.sub("", asked.read_text(encoding="utf-8")) != _CLOCK.sub("", sent):
            self.changed.append(asked)
        try:
            return web.json_response(completion(json.loads(answered.read_text(encoding="utf-8-sig")), body))
        except (ValueError, AttributeError, TypeError):
            print(f"{answered} is not a JSON object. Write it again.")
        except FileNotFoundError:
            pass
        self.pending.append(asked)
        return web.json_response({"error": {"message": "No reply yet."}}, status=404)


@dataclass
class Result:
    case: str
    outcome: str = "right"  # or declined, wrong, error, pending
    detail: str = ""
    turns: list[Usage] = field(default_factory=list)


def shortfalls(reply: Reply, expect: dict[str, Any]) -> list[str]:
    """How a reply of the right kind falls short of a turn's `expect`."""
    printed = reply.to_json()
    shown = "\n".join([reply.text, *(text for row in printed["rows"] for text in row["cells"].values())])
    problems = [f"shows {token!r}" for token in expect.get("never", ()) if _shows(shown, token)]
    if reply.kind == "clarify":
        problems += [f"offers no {t!r}" for t in expect.get("options", ()) if not _shows("\n".join(reply.options), t)]
    if reply.kind != "answer":
        return problems
    problems += [f"lacks {token!r}" for token in expect.get("says", ()) if not _shows(shown, token)]
    objects = [row.object for row in reply.rows if row.object]
    comparisons = {
        "total": (reply.total, expect.get("total")),
        "objects": (sorted({f"{each.type}:{each.id}" for each in objects}), sorted(expect.get("objects", ()))),
        "names": (sorted(each.label for each in objects), sorted(expect.get("names", ()))),
        "groups": (_figures(reply.groups), _figures(expect.get("groups"))),
    }
    return problems + [
        f"{key} {got}, expected {wanted}"
        for key, (got, wanted) in comparisons.items()
        if key in expect and got != wanted
    ]


def _shows(text: str, token: str | list[str]) -> bool:
    """As a whole word or number, however its thousands are separated. A list gives alternatives."""
    if isinstance(token, list):
        return any(_shows(text, alternative) for alternative in token)
    text, token = (re.sub(r"(?<=\d),(?=\d{3}\b)", "", fold(each)) for each in (text, token))
    return re.search(rf"(?<!\w)(?<!\d\.){re.escape(token)}(\.0+)?(?!\w|\.\d)", text) is not None


def _figures(groups: dict[str, Any] | None) -> dict[str, Any]:
    return {fold(name): figure for name, figure in (groups or {}).items() if figure}


async def put(assistant: Assistant, case: dict[str, Any], exchange: Exchange | None) -> Result:
    result = Result(case["id"])
    for number, turn in enumerate(case["turns"], 1):
        waiting = len(exchange.pending) if exchange else 0
        if exchange:
            exchange.begin(case["id"], number)
        reply = await assistant.ask(turn["say"], thread=case["id"])
        if exchange and len(exchange.pending) > waiting:
            return Result(case["id"], "pending")
        result.turns.append(reply.usage)
        kinds = turn["expect"]["kind"]
        if reply.kind not in (kinds if isinstance(kinds, list) else [kinds]):
            outcome = {"answer": "wrong", "not_found": "wrong", "error": "error"}.get(reply.kind, "declined")
            problems = [f"{reply.kind}, expected {kinds}"]
        else:
            outcome, problems = "wrong", shortfalls(reply, turn["expect"])
        if problems:
            said = f"[{reply.usage.planner}] {reply.headline} {' '.join(reply.notes)} | {reply.reading}"
            return Result(
                case["id"], outcome, f"{turn['say']!r}: {'; '.join(problems)[:300]}\n    {said}", result.turns
            )
    return result


async def evaluate(settings: Settings, cases: list[dict[str, Any]], exchange: Exchange | None) -> list[Result]:
    async with AsyncExitStack() as stack:
        # State of its own, so that the bot's threads and budget are left alone.
        changes = {"state_dir": Path(stack.enter_context(tempfile.TemporaryDirectory())), "redis_url": None}
        settings = settings.model_copy(update=changes)
        if exchange:
            url = await stack.enter_async_context(serve_model(exchange.handle))
            settings = settings.model_copy(update={"openai_base_url": url, "openai_api_key": SecretStr("none")})
        assistant = await stack.enter_async_context(open_assistant(settings))
        return [await put(assistant, case, exchange) for case in cases]


def summary(results: list[Result], exchange: Exchange | None) -> str:
    tally = Counter(result.outcome for result in results)
    lines = [f"{result.outcome:8} {result.case} {result.detail}" for result in results if result.detail]
    others = ", ".join(f"{tally[outcome]} {outcome}" for outcome in ("declined", "wrong", "error", "pending"))
    lines.append(f"{tally['right']} of {len(results)} right ({tally['right'] / len(results):.1%}), {others}")
    turns = [usage for result in results for usage in result.turns]
    if calls := [usage.model_calls for usage in turns if usage.model_calls]:
        tokens, dollars = sum(usage.tokens for usage in turns), sum(usage.dollars for usage in turns)
        estimated = f" (estimated at {CHARACTERS_PER_TOKEN} characters a token)" if exchange else ""
        lines += [
            f"{len(calls)} of {len(turns)} questions reached the model, with {mean(calls):.2f} calls each",
            f"{tokens:,} tokens{estimated}, ${dollars:.4f} in all, ${dollars / len(turns):.6f} a question",
        ]
    if exchange and exchange.requests:
        sizes = [len(json.dumps(each, separators=(",", ":"))) for each in exchange.requests]
        lines.append(f"Requests: {mean(sizes):,.0f} characters each, at most {max(sizes):,}")
        if exchange.changed:
            names = " ".join(path.name for path in exchange.changed)
            lines.append(f"These requests have changed since their replies were written: {names}")
        if exchange.pending:
            lines.append(f"{len(exchange.pending)} requests wait for a reply. See {exchange.folder / 'pending.txt'}")
    return "\n".join(lines)


async def _decline(turn: Turn, *_: object) -> None:
    await turn.directory.load()
    raise Unsure(Reply(kind="unsure", headline="I can't tell what that asks."), keeps_focus=True)


async def run(options: argparse.Namespace, cases: list[dict[str, Any]]) -> bool:
    exchange = Exchange(options.exchange) if options.exchange else None
    async with AsyncExitStack() as stack:
        settings = load_settings()
        configure_logging(settings.model_copy(update={"log_level": "error"}))
        if not options.netbox:
            settings = await stack.enter_async_context(sample_netbox(settings))
        if options.without_rules:
            stack.enter_context(patch("orchestration.graph.read_question", _decline))
        if exchange:
            exchange.folder.mkdir(parents=True, exist_ok=True)
        results = await evaluate(settings, cases, exchange)
    if exchange:
        (exchange.folder / "pending.txt").write_text("".join(f"{path}\n" for path in exchange.pending))
    print(summary(results, exchange))
    return all(result.outcome in ("right", "declined") for result in results)


def read_cases(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, nargs="?", default=SAMPLE_QUESTIONS)
    parser.add_argument("--netbox", action="store_true", help="use the NetBox in the settings, not the sample")
    parser.add_argument("--exchange", type=Path, metavar="FOLDER")
    parser.add_argument("--without-rules", action="store_true", help="send every question to the model")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases whose id or tier matches")
    options = parser.parse_args()
    try:
        cases = read_cases(options.file)
        cases = [case for case in cases if re.search(options.only, f"{case['id']} {case.get('tier', '')}")]
    except (OSError, ValueError, KeyError, re.error) as error:
        sys.exit(f"Cannot read the cases in {options.file}: {error}")
    try:
        sys.exit(not asyncio.run(run(options, cases)) if cases else "No case matches.")
    except BotError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
