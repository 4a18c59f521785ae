import io
import re

import pytest
from rich.console import Console

from bot.terminal.chat import PAGE_ROWS, Conversation
from bot.terminal.screen import Screen
from orchestration.reply import Action, Bar, Cell, Reply, Row, Section


def make_screen(width=100, terminal=False):
    return Screen(Console(file=io.StringIO(), width=width, force_terminal=terminal, color_system=None))


def taken(screen):
    text = screen.console.file.getvalue()
    screen.console.file = io.StringIO()
    return text


def shown(reply, **options):
    screen = make_screen(**options)
    screen.show(reply)
    return taken(screen)


def test_text_from_netbox_is_neither_markup_nor_an_escape_code():
    text = "[red]x[/] :smile: \x1b[2J\x9b\x07\r\u202e"
    cell = Cell(text=text, link=f"http://nb/{text}")
    reply = Reply(
        headline=text,
        sections=[Section(title=text, facts={text: cell}, lines=[text])],
        bars=[Bar(label=text, percent=5, detail=text)],
        groups={text: 1},
        rows=[Row(cells={text: cell})],
        notes=[text],
        reading=text,
        link=text,
        actions=[Action(label=text, kind="link", text="http://nb/")],
    )
    screen = Screen(Console(file=io.StringIO(), width=200, force_terminal=True, color_system="standard"))
    screen.show(reply)
    screen.show_numbered([Action(label=text, menu=text)])
    output = taken(screen)
    visible = re.sub(r"\x1b\[[\d;]*m|\x1b\]8;[^\x1b\x07\x9b]*\x1b\\", "", output)  # our own colours and links
    assert visible.count("[red]x[/] :smile:") == 16
    assert not re.search("[\x1b\x9b\x07\r\u202e]", visible)


@pytest.mark.parametrize("width", range(30, 130, 9))
def test_no_width_of_terminal_loses_a_character(width):
    texts = ["q" * 50, "w " * 40, "x " * 30, "y" * 9, "z"]
    row = Row(cells={f"C{index}": Cell(text=text) for index, text in enumerate(texts)})
    output = shown(Reply(headline="One.", rows=[row]), width=width, terminal=True)
    assert max(map(len, output.splitlines())) <= width
    assert [output.count(letter) for letter in "qwxyz"] == [50, 40, 30, 9, 1]
    assert "y" * 9 in output


def test_a_pipe_gets_each_row_on_one_line():
    output = shown(Reply(headline="One.", rows=[Row(cells={"A": Cell(text="a" * 90), "B": Cell(text="b" * 90)})]))
    assert any("a" * 90 in line and "b" * 90 in line for line in output.splitlines())


def test_part_of_a_list_says_so():
    reply = Reply(headline="Many.", rows=[Row(cells={"Name": Cell(text="a")})] * 2, offset=20, total=1500)
    assert "21–22 of 1,500" in shown(reply)


def test_only_nothing_looks_empty_and_only_all_looks_full():
    output = shown(Reply(headline="Use.", bars=[Bar(label="x", percent=p) for p in (0, 0.1, 99.9, 100, 140)]))
    assert [line.count("█") for line in output.splitlines() if "%" in line] == [0, 1, 19, 20, 20]


@pytest.fixture
def talk(assistant):
    screen = make_screen()
    conversation = Conversation(assistant, screen)

    async def say(line):
        await conversation.take(line)
        return taken(screen)

    return say


def number_of(label, output):
    return re.search(rf"\[(\d+)\] [^\[]*{label}", output)[1]


async def test_a_number_presses_the_button(talk):
    first = await talk("list devices")
    assert f"{PAGE_ROWS + 1}–{2 * PAGE_ROWS} of" in await talk(number_of("Next", first))


async def test_an_export_is_saved_whole_and_overwrites_nothing(talk, assistant, tmp_path):
    number = number_of("CSV", await talk("list devices"))
    assert "Saved" in await talk(number)
    await talk(number)
    total = (await assistant.ask("how many devices?")).total
    assert [len(path.read_text().splitlines()) for path in tmp_path.glob("*.csv")] == [total + 1] * 2
