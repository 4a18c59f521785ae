"""Failures that a person can be told about. `str(error)` names the cause and the next step, and holds no secret.

Its first line is the reply's headline, and each further line a note.

BotError
├── SettingsError       a setting is missing or malformed
├── StoreError          SQLite or Redis cannot be used
├── NetBoxError         NetBox or the MCP server failed
│   ├── Unreachable     down, slow, or a TLS failure
│   ├── BadToken        the token is wrong, expired or disabled
│   └── Forbidden       the token may not read this type
├── NotFound            a named object does not exist
│   └── NoSuchWord      but the word may be no name at all
├── Refused             a step cannot be run as written; the message says what would work
└── OverLimit           a stated limit was reached
    └── TooManyRows
"""


class BotError(Exception):
    pass


class Postponed(Exception):
    """No failure: the job waits for this person's other questions, and is then handled again from its start."""

    def __init__(self, person: str) -> None:
        super().__init__(person)
        self.person = person


class SettingsError(BotError):
    pass


class StoreError(BotError):
    pass


class NetBoxError(BotError):
    pass


class Unreachable(NetBoxError):
    pass


class BadToken(NetBoxError):
    pass


class Forbidden(NetBoxError):
    is_excused = False  # the reply need not mention it: see `excusing_refusal`


class NotFound(BotError):
    pass


class NoSuchWord(NotFound):
    pass


class Refused(BotError):
    pass


class OverLimit(BotError):
    pass


class TooManyRows(OverLimit):
    def __init__(self, plural: str, count: int, limit: int) -> None:
        super().__init__(f"That needs {count:,} {plural}, and my limit is {limit:,}. Narrow it down, say to one site.")
        self.count = count
        self.limit = limit
