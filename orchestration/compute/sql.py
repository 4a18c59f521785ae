"""Runs one SELECT that a model wrote. It can only read the given tables, and only briefly."""

import math
import re
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from orchestration.compute.tables import Scalar, Table
from orchestration.errors import Refused
from orchestration.text.wording import fold, listed, shortened

MOST_SECONDS = 5
_LONGEST_SQL = 4_000
_LONGEST_VALUE = 100_000
_MOST_RESULT_CHARACTERS = 20_000_000
_LONGEST_LABEL = 30
_STRING = r"'(?:[^']|'')*'"
_NOT_IN = re.compile(r"\bnot\s+in\s*\(\s*select\s+(?:distinct\s+)?(?:\w+\.)?(\w+)")
_GROUPING = re.compile(r"\bgroup\s+by\b([\w\s.,]+?)(?:\bhaving\b|\border\b|\blimit\b|\)|;|$)", re.IGNORECASE)
_NUMBER_FOR_ID = re.compile(r"(\b|_)id\s*(!?=|<>|in\s*\()\s*\d", re.IGNORECASE)
_FUNCTIONS = frozenset(
    """abs avg ceil ceiling coalesce concat count date datetime dense_rank first_value floor glob group_concat ifnull
    iif instr julianday lag last_value lead length like lower ltrim max min nullif pow power rank replace round
    row_number rtrim strftime string_agg substr substring sum total trim upper""".split()
)


def words_in(sql: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(_STRING, "", sql).lower()))


def columns_read(sql: str, shapes: Mapping[str, list[str]]) -> dict[str, set[str]]:
    """Which columns of each table a statement reads; all of them if it is faulty, so that `select` can say why."""
    tables = {name: Table(columns) for name, columns in shapes.items()}
    with closing(sqlite3.connect(":memory:")) as database:
        guard = _Guard(database, tables)
        try:
            guard.execute(sql)
        except sqlite3.Error:
            return {name: set(columns) for name, columns in shapes.items()}
    return guard.read


def select(sql: str, tables: Mapping[str, Table], most_rows: int) -> Table:
    """Blocks, so call it in a thread. Raises `Refused` with what to change."""
    if len(sql) > _LONGEST_SQL:
        raise Refused(f"The SQL is longer than {_LONGEST_SQL:,} characters.")
    _check_not_in(sql, tables)
    if _NUMBER_FOR_ID.search(sql):
        raise Refused("Ids are text, such as 'dcim.site:3'.")
    if repeating := [name for name, table in tables.items() if table.lists]:
        sql = _counting_objects(sql, tables)
        result = _once_an_object(sql, tables, repeating, most_rows)
    else:
        result = _run(sql, tables, most_rows)
    _check_literals(sql, tables, result)
    for table in tables.values():
        result.refs |= table.refs
        result.labels |= table.labels
    result.notes = list(dict.fromkeys(note for table in tables.values() for note in table.notes))
    sources = "; ".join(f"{name} = {table.reading}" for name, table in tables.items())
    result.reading = f"{sources}; computed as {shortened(' '.join(sql.split()), 400)}"
    return result


def _run(sql: str, tables: Mapping[str, Table], most_rows: int) -> Table:
    with closing(sqlite3.connect(":memory:")) as database:
        guard = _Guard(database, tables)
        try:
            cursor = guard.execute(sql)
            result = Table([column[0] for column in cursor.description or ()], _fetch(cursor, most_rows))
        except sqlite3.Error as error:
            raise Refused(guard.explain(error)) from error
    if not guard.has_read:
        raise Refused("The SELECT must read the columns of an earlier step.")
    return result


def _counting_objects(sql: str, tables: Mapping[str, Table]) -> str:
    """Over one table, rows can only have been meant to stand for objects."""
    is_simple = len(tables) == 1 and len(re.findall(r"\b(?:from|join)\b", sql, re.IGNORECASE)) == 1
    return re.sub(r"\bcount\(\s*(\*|id)\s*\)", "count(DISTINCT id)", sql, flags=re.IGNORECASE) if is_simple else sql


def _once_an_object(sql: str, tables: Mapping[str, Table], repeating: list[str], most_rows: int) -> Table:
    """A list field repeats its object. A result that changes when every row is there twice has counted repeats."""
    result = _run(sql, tables, most_rows)
    result.rows = list(dict.fromkeys(result.rows))
    lists = {column for name in repeating for column in tables[name].lists}
    grouping = words_in(" ".join(_GROUPING.findall(sql)))
    if all({column, f"{column}_id"} & grouping for column in lists):
        return result  # an object is in each of its groups once
    doubled = {name: replace(tables[name], rows=tables[name].rows * 2) for name in repeating}
    if set(_run(sql, {**tables, **doubled}, most_rows * 2 ** len(doubled)).rows) != set(result.rows):
        raise Refused(
            f"An object has a row for each of its {listed(sorted(lists))}, so this would count it more than once. "
            "Filter in the fetch, or use DISTINCT."
        )
    return result


class _Guard:
    def __init__(self, database: sqlite3.Connection, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        self._database = database
        self._deadline = math.inf
        self._objection = ""
        self._reads_table = self._reads_values = False
        self.read: dict[str, set[str]] = {name: set() for name in tables}

    def execute(self, sql: str) -> sqlite3.Cursor:
        database = self._database
        for name, table in self._tables.items():
            _load(database, name, table)
        self._deadline = time.monotonic() + MOST_SECONDS
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_progress_handler(lambda: time.monotonic() > self._deadline, 10_000)
        database.set_authorizer(self._authorise)
        return database.execute(_with_strict_quotes(sql))

    @property
    def has_read(self) -> bool:
        return self._reads_table and self._reads_values

    def explain(self, error: sqlite3.Error) -> str:
        if time.monotonic() > self._deadline:
            return f"The SELECT ran for more than {MOST_SECONDS} seconds. Fetch less, or join on ids."
        shapes = "; ".join(f"{name}({', '.join(_filled_columns(table))})" for name, table in self._tables.items())
        return self._objection or f"SQLite says: {error}. The tables are {shapes or 'none: name a step in FROM'}."

    def _authorise(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and not (first or "").startswith(("sqlite_", "pragma_")):
            self._reads_table |= (first or "").lower() in map(str.lower, self._tables)
            self._reads_values |= bool(second)
            self.read.get(first or "", set()).add(second or "")
        elif action == sqlite3.SQLITE_FUNCTION and second in _FUNCTIONS:
            self._reads_values |= second == "count"
        elif action == sqlite3.SQLITE_FUNCTION:
            self._objection = f"The function {second} is not available."
        elif action != sqlite3.SQLITE_SELECT:
            self._objection = "Only a plain SELECT over earlier steps can be run."
        return sqlite3.SQLITE_DENY if self._objection else sqlite3.SQLITE_OK


def _load(database: sqlite3.Connection, name: str, table: Table) -> None:
    # A numeric column must have numeric affinity, or `vid = '100'` would be false without a word.
    columns = [
        f"{_quoted(column)} {'NUMERIC' if _is_numeric(table, index) else ''} COLLATE NOCASE"
        for index, column in enumerate(table.columns)
    ]
    database.execute(f"CREATE TABLE `{name}` ({', '.join(columns)})")
    database.executemany(f"INSERT INTO `{name}` VALUES ({', '.join('?' * len(columns))})", table.rows)
    for column in table.columns:
        if column == "id" or column.endswith("_id"):  # SQLite makes no index of its own for NOT EXISTS
            database.execute(f"CREATE INDEX {_quoted(f'{name} {column}')} ON `{name}` ({_quoted(column)})")


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _is_numeric(table: Table, index: int) -> bool:
    return not any(isinstance(row[index], str) for row in table.rows)


def _filled_columns(table: Table) -> list[str]:
    return [
        column
        for index, column in enumerate(table.columns)
        if not column.endswith("_id") or any(row[index] is not None for row in table.rows)
    ]


def _fetch(cursor: sqlite3.Cursor, most_rows: int) -> list[Sequence[Scalar]]:
    rows: list[Sequence[Scalar]] = []
    size = 0
    for row in cursor:
        rows.append(row)
        size += sum(len(value) for value in row if isinstance(value, str))
        if any(isinstance(value, bytes) or value in (math.inf, -math.inf) for value in row):
            raise Refused("The SELECT must give text and ordinary numbers.")
        if len(rows) > most_rows or size > _MOST_RESULT_CHARACTERS:
            raise Refused(f"The SELECT gives more than {len(rows) - 1:,} rows, which is too much. Check its joins.")
    return rows


def _with_strict_quotes(sql: str) -> str:
    """SQLite takes an unknown "name" for a string. In backticks it is an error."""
    return re.sub(rf'{_STRING}|"', lambda match: "`" if match[0] == '"' else match[0], sql)


def _check_not_in(sql: str, tables: Mapping[str, Table]) -> None:
    """One NULL makes NOT IN false for every row, which would read as a confident "none"."""
    code = " ".join(sql.lower().split())
    for column in _NOT_IN.findall(code):
        holders = [(table, table.columns.index(column)) for table in tables.values() if column in table.columns]
        has_null = any(row[index] is None for table, index in holders for row in table.rows)
        if has_null and f"{column} is not null" not in code:
            raise Refused(f"{column} can be NULL, so NOT IN would match nothing. Use NOT EXISTS.")


def _check_literals(sql: str, tables: Mapping[str, Table], result: Table) -> None:
    """A short label may come from the SQL itself. Anything that could pass for a fact must come from the data."""
    literals = {fold(text[1:-1].replace("''", "'")) for text in re.findall(_STRING, sql)}
    for literal in literals:
        suspect = len(literal) > _LONGEST_LABEL or re.search(r"\d|\w[.@:]\S", literal)
        if suspect and _holds(result, literal) and not any(_holds(table, literal) for table in tables.values()):
            raise Refused(f"“{shortened(literal, 40)}” is in no earlier result. Select values from the tables.")


def _holds(table: Table, text: str) -> bool:
    values = {value for row in table.rows for value in row if isinstance(value, str)}
    return text in fold(table.reading) or any(text in fold(value) for value in values)
