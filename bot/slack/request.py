"""A question or click as the inbox keeps it: only what is needed to answer, never Slack's whole payload."""

from typing import Literal, Self

from pydantic import BaseModel, model_validator

from bot.slack.blocks import Json

Kind = Literal[
    "ask", "overhear", "command", "click", "mark", "unfurl", "home", "welcome", "stats", "logout", "watches", "unwatch"
]


class Request(BaseModel):
    """The kinds:

    ask       a mention, direct message or shortcut
    overhear  a message without a mention, in a thread that the bot has joined
    command   a question that has no message yet
    click     a button or menu entry; `text` is its reference
    mark      an answer was marked right or wrong
    unfurl    the message `source` has links to NetBox's objects; `text` lists them
    home      App Home was opened
    welcome   the bot's direct messages were opened
    stats     /netbox stats
    logout    /netbox logout
    watches   a further page of the list of watches; `text` is its offset
    unwatch   Stop was pressed; `text` is the watch's id
    """

    format: Literal[1] = 1
    kind: Kind
    team: str
    channel: str  # a user id stands for that person's direct messages
    user: str
    topic: str  # names the conversation within the channel: the thread's ts, if it was asked in one
    root: str = ""  # the ts of the thread to answer in
    in_thread: bool = False  # the person is looking at that thread already
    shared: bool = False  # Slack said that the channel is a Slack Connect channel
    private: bool = False  # the person wants an answer that nobody else sees
    response_url: str = ""

    text: str = ""
    quoted: str = ""
    files: list[str] = []  # the ids of attached files that may hold a list
    sent_at: float = 0
    preface: Json | None = None  # a block to put above the answer
    placeholder: str = ""  # only from an older version's queue: the ts of a command's note of progress

    source: str = ""  # the ts of the message that was clicked
    source_blocks: list[Json] = []  # its preface and headline

    @model_validator(mode="after")
    def _answer_beside_placeholder(self) -> Self:
        if self.placeholder:  # it will be deleted, so it is no thread to answer in
            self.root = ""
        return self

    @property
    def thread(self) -> str:
        """The queue in which this waits its turn."""
        return self.conversation(self.root or self.topic.partition("/")[0])

    @property
    def direct(self) -> bool:
        return self.channel.startswith(("D", "U", "W"))

    def conversation(self, topic: str) -> str:
        return f"{self.team}:{self.channel}:{topic}"
