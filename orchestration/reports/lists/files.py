"""A list in a text or CSV file, as people and spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from charset_normalizer import from_bytes
from pydantic import BaseModel

from orchestration.errors import OverLimit, Refused
from orchestration.reports.lists.pasted import (
    LONGEST_WORDING,
    MOST_ITEMS,
    bare,
    cells_of,
    is_code,
    items_in,
    require_within_limit,
)
from orchestration.text.alerts import looks_like_alert
from orchestration.text.masking import masked
from orchestration.text.wording import shortened, words_of

LARGEST_FILE = 1_000_000  # bytes

_DELIMITERS = "\t;,|"
_ROWS_ABOVE_HEADING = 10
_MOST_LINES = 10 * MOST_ITEMS  # a cell may hold several
_FILLED_LINE = re.compile(r"\w.*")
_LONGEST_ITEM = 300
_MOST_WORDS = 5
_MOST_COLUMNS = 20
_DATE_OR_DECIMAL = re.compile(r"-?\d+\.\d+|\d{1,4}([./-])\d\d?\1\d{1,4}([ T][\d:.+Z-]+)?")
_TOTALS = ("total", "totals", "grand total", "sum")
_IDENTIFYING = frozenset(
    "name names host hosts hostname hostnames device devices vm vms server servers fqdn dns ip ips ip4 ip6 ipv4 ipv6 "
    "address addresses addr prefix prefixes mac macs serial serials sn asset circuit circuits cid item items".split()
)
_IN_HEADINGS = _IDENTIFYING | {"id", "ids", "number", "numbers", "no", "tag", "tags", "primary", "mgmt", "management"}

Table = list[list[str]]


class FileColumn(BaseModel):
    title: str  # empty if the whole file is the list
    items: list[str]


class ListFile(BaseModel):
    name: str
    columns: list[FileColumn] = []  # those that could be the list
    alert: str = ""  # the file's text, if it is an alert and no list


def require_small(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise OverLimit(f"{name} is larger than the {LARGEST_FILE // 1_000_000} MB that I read. Send just the list.")


def read_list_file(name: str, content: bytes) -> ListFile:
    """Raises `Refused` or `OverLimit`."""
    name = shortened(masked(name), 80)
    require_small(name, len(content))
    decoded = from_bytes(content).best()
    if decoded is None or "\0" in str(decoded):
        raise Refused(f"{name} is not text. Save the list as CSV or as plain text.")
    lines = masked(str(decoded)).lstrip("\ufeff").splitlines()
    return _list_in(name, "\n".join(line for line in lines if not re.match(r'"?(sep=.\W*$|# )', line)))


def pasted_table(text: str) -> tuple[str, ListFile] | None:
    """Rows that were copied from a spreadsheet, and the words around them. Raises `OverLimit`."""
    lines = [line.strip("`") for line in text.splitlines() if line.strip("` \t")]
    at = [index for index, line in enumerate(lines) if "\t" in line.strip()]
    question = " ".join([*lines[: at[0]], *lines[at[-1] + 1 :]]) if at else ""
    if len(at) < 2 or len(question) > LONGEST_WORDING or any(map(is_code, question.split())):
        return None
    try:
        table = _list_in("that table", "\n".join(lines[at[0] : at[-1] + 1]))
    except Refused:
        return None
    return None if table.alert else (question, table)


def _list_in(name: str, text: str) -> ListFile:
    if (count := len(_FILLED_LINE.findall(text))) > _MOST_LINES:  # too long to be worth parsing
        raise OverLimit(f"I look up at most {MOST_ITEMS} items at once, and {name} has {count:,} lines.")
    try:
        rows = _rows(text)
    except csv.Error as error:
        raise Refused(f"I can't read {name} as CSV: {error}.") from error
    heading = next(
        (at for at, row in enumerate(rows[:_ROWS_ABOVE_HEADING]) if _is_a_heading(row, rows[at + 1 :])), None
    )
    if heading is None and looks_like_alert(text):
        return ListFile(name=name, alert=text)
    columns = _unheaded(rows) if heading is None else _headed(rows[heading], rows[heading + 1 :])
    if not columns:
        raise Refused(f"I found no list of addresses, MACs, serials, names or circuit ids in {name}.")
    require_within_limit(min(len(column.items) for column in columns))
    return ListFile(name=name, columns=[each for each in columns if len(each.items) <= MOST_ITEMS][:_MOST_COLUMNS])


def _rows(text: str) -> Table:
    """The rows that hold anything, by the delimiter that gives most of them one width."""

    def parted_by(delimiter: str) -> Table:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        return [[bare(cell) for cell in row] for row in rows if any(map(str.isalnum, "".join(row)))]

    def regularity(rows: Table) -> tuple[int, int]:
        widths = Counter(len(row) for row in rows if row[1:])
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(map(parted_by, _DELIMITERS), key=regularity)


def _is_a_title(cell: str) -> bool:
    words = set(words_of(cell))
    return bool(words & _IDENTIFYING) and words <= _IN_HEADINGS


def _is_a_heading(row: list[str], below: Table) -> bool:
    """A title such as "Devices" may stand above the real heading."""
    is_a_title_row = sum(map(bool, row)) == 1 and any(sum(map(bool, each)) > 1 for each in below[:_ROWS_ABOVE_HEADING])
    is_followed = any(_is_a_title(cell) for each in below[:2] for cell in each)
    has_codes = any(is_code(cell) and not _is_a_title(cell) and not cell.startswith("cf_") for cell in row)
    return any(map(_is_a_title, row)) and not has_codes and not (is_a_title_row and is_followed)


def _headed(heading: list[str], rows: Table) -> list[FileColumn]:
    """The columns that say that they identify something, and those that look it."""
    columns = []
    if rows and rows[-1][0].lower().rstrip(":") in _TOTALS:
        rows = rows[:-1]
    for number, (title, *cells) in enumerate(zip_longest(heading, *rows, fillvalue=""), 1):
        items = [shortened(item, _LONGEST_ITEM) for cell in cells if cell != title for item in items_in(cells_of(cell))]
        if items and (_is_a_title(title) or _identifies(items)):
            columns.append(FileColumn(title=shortened(title, 60) or f"column {number}", items=items))
    return columns


def _unheaded(rows: Table) -> list[FileColumn]:
    # Above the first identifier stand a title, or a heading in words that mean nothing here.
    first = next((at for at, row in enumerate(rows[:_ROWS_ABOVE_HEADING]) if any(map(_has_a_code, row))), 0)
    above, body = rows[:first], rows[first:]
    cells = [part for row in rows for cell in row for part in cells_of(cell)]
    is_a_table = len(body) > 1 and sum(sum(map(bool, row)) > 1 for row in body) > len(body) / 2
    if is_a_table and len(set(map(len, body))) == 1:
        return _headed(above[-1] if above and len(above[-1]) == len(body[0]) else [], body)
    # In a single column, a word above the identifiers may be a name too. Its row then shows what became of it.
    items = [shortened(item, _LONGEST_ITEM) for item in items_in(cells)]
    are_names = sum(len(item.split()) <= _MOST_WORDS for item in items) > 0.8 * len(items)
    return [FileColumn(title="", items=items)] if are_names else []


def _has_a_code(cell: str) -> bool:
    return any(map(is_code, cells_of(cell)))


def _identifies(items: Sequence[str]) -> bool:
    """A column of models or racks has codes too, but repeats them."""
    codes = [item for item in items if is_code(item) and not _DATE_OR_DECIMAL.fullmatch(item)]
    return 2 * len(codes) > len(items) and 2 * len(set(items)) > len(items)
