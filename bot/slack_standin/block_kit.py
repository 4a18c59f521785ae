"""Block Kit's limits. Written apart from the bot's renderer, so that each checks the other."""

import json
from collections import Counter
from collections.abc import Sized
from typing import Literal

from bot.slack_standin.workspace import Json, nodes

Surface = Literal["message", "home", "modal", "unfurl"]

_EVERYWHERE = {"actions", "card", "context", "divider", "header", "image", "input", "rich_text", "section"}
_DATA = {"carousel", "container", "data_table", "data_visualization", "table"}
_BLOCKS = {
    "message": _EVERYWHERE | _DATA | {"context_actions", "markdown", "plan", "task_card"},
    "home": _EVERYWHERE | _DATA,
    "modal": _EVERYWHERE | {"alert"},
    "unfurl": _EVERYWHERE - {"input", "rich_text"},
}
# Slack documents no total. `msg_blocks_too_long` has been seen near this size.
_MESSAGE_CHARACTERS = 13_200


class Rejected(Exception):
    """Slack's error code, and what was wrong."""

    def __init__(self, error: str, detail: str = "") -> None:
        super().__init__(f"{error}: {detail}" if detail else error)
        self.error, self.detail = error, detail


def check_blocks(blocks: list[Json], surface: Surface = "message") -> None:
    _within("blocks", blocks, 50 if surface == "message" else 100, least=0)
    try:
        for block in blocks:
            _require(block["type"] in _BLOCKS[surface], f"a {surface} cannot hold a {block['type']} block")
            _unique("action_id", block)
        _unique("block_id", blocks)
        for node in nodes(blocks):
            _check_node(node)
        kinds = Counter(block["type"] for block in blocks)
        _require(kinds["table"] <= 1, "more than one table")
        _require(kinds["data_visualization"] <= 2, "more than two charts")
        _within("markdown", "".join(block["text"] for block in blocks if block["type"] == "markdown"), 12_000, least=0)
    except (KeyError, TypeError) as error:
        raise Rejected("invalid_blocks", f"missing or malformed field: {error}") from error
    if (
        surface == "message"
        and len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":"))) > _MESSAGE_CHARACTERS
    ):
        raise Rejected("msg_blocks_too_long")


def check_view(view: Json, surface: Surface) -> None:
    _require(view.get("type") == surface, f"the view's type must be {surface}")
    _within("private_metadata", view.get("private_metadata", ""), 3000, least=0)
    if surface == "modal":
        _within("title", view.get("title", {}).get("text", ""), 24)
        _require("submit" in view or all(b["type"] != "input" for b in view["blocks"]), "an input needs submit")
    check_blocks(view["blocks"], surface)


def _check_node(node: Json) -> None:
    for key, most in (("action_id", 255), ("block_id", 255), ("url", 3000), ("alt_text", 2000)):
        if key in node:
            _within(key, node[key], most)
    match node.get("type"):
        case "plain_text" | "mrkdwn":
            _within("text", node["text"], 3000)
        case "text" | "raw_text" | "raw_number":
            _require(node["text"] != "", "empty text")
        case "link":
            _require(":" in node["url"] and node.get("text") != "", "a link needs an address, and no empty label")
        case "section":
            _require("text" in node or "fields" in node, "a section needs text or fields")
            _within("fields", node.get("fields", []), 10, least=0)
            for text in node.get("fields", []):
                _within("field", text["text"], 2000)
        case "header":
            _label(node["text"], 150)
        case "context":
            _within("context elements", node["elements"], 10)
        case "actions":
            _within("actions", node["elements"], 25)
        case "context_actions":
            _within("context actions", node["elements"], 5)
        case "rich_text" | "rich_text_section" | "rich_text_list" | "rich_text_preformatted" | "rich_text_quote":
            _require(bool(node["elements"]), f"an empty {node['type']}")
        case "button":
            _label(node["text"], 75)
            _within("button value", node.get("value", "-"), 2000)
        case "feedback_buttons":
            for button in (node["positive_button"], node["negative_button"]):
                _label(button["text"], 75)
                _within("button value", button["value"], 2000)
                _within("accessibility_label", button.get("accessibility_label", "-"), 75)
        case "static_select" | "overflow":
            _within("options", node["options"], 100 if node["type"] == "static_select" else 5)
            _unique("value", node["options"])
            if "placeholder" in node:
                _label(node["placeholder"], 150)
            for option in node["options"]:
                _label(option["text"], 75)
                _within("option value", option["value"], 150)
        case "table":
            _check_table(node, rows=100, characters=10_000)
        case "data_table":
            _require(bool(node["caption"]) and len(node["rows"]) > 1, "a data table needs a caption and a row")
            _check_table(node, rows=201, characters=20_000)
        case "data_visualization":
            _check_chart(node)
        case "card":
            _within("card title", node.get("title", {}).get("text", ""), 150, least=0)
            _within("card body", node.get("body", {}).get("text", ""), 200, least=0)
            _within("card buttons", node.get("actions", []), 3, least=0)
        case "carousel":
            _within("cards", node["elements"], 10)
        case "container":
            _within("child blocks", node["child_blocks"], 10)
        case "plan":
            _within("tasks", node["tasks"], 50)
        case "alert":
            _within("alert", node["text"]["text"], 200)
        case "image":
            _require(len(node.get("slack_file", "-")) == 1, "slack_file takes an id or a url")


def _check_table(table: Json, *, rows: int, characters: int) -> None:
    _within("rows", table["rows"], rows)
    for row in table["rows"]:
        _within("columns", row, 20)
        _require(len(row) == len(table["rows"][0]), "rows of unequal length")
    _require(None not in table.get("column_settings", []), "null in column_settings")
    _within("cell text", "".join(node.get("text", "") for node in nodes(table["rows"])), characters)


def _check_chart(block: Json) -> None:
    chart = block["chart"]
    _within("chart title", block["title"], 50)
    if chart["type"] == "pie":
        _within("segments", chart["segments"], 12)
        labels = [segment["label"] for segment in chart["segments"]]
    else:
        labels = chart["axis_config"]["categories"]
        _within("series", chart["series"], 12)
        _within("categories", labels, 20)
        for series in chart["series"]:
            _within("series name", series["name"], 20)
            _require([point["label"] for point in series["data"]] == labels, "points must match the categories")
    _require(len(set(labels)) == len(labels), "repeated chart label")
    for label in labels:
        _within("chart label", label, 20)


def _label(text: Json, most: int) -> None:
    _require(text["type"] == "plain_text", "a label must be plain_text")
    _within("label", text["text"], most)


def _unique(key: str, value: object) -> None:
    found = [node[key] for node in nodes(value) if key in node]
    _require(len(set(found)) == len(found), f"repeated {key}")


def _within(name: str, value: Sized, most: int, least: int = 1) -> None:
    _require(least <= len(value) <= most, f"{name}: length {len(value)} is outside {least} to {most}")


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise Rejected("invalid_blocks", problem)
