import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.slack.home import home_view
from bot.slack.render import PAGE_ROWS, asked, full_text, render
from bot.slack_standin import SlackStandIn
from bot.slack_standin.block_kit import check_blocks, check_view
from bot.slack_standin.workspace import nodes
from orchestration.reply import Action, Bar, Cell, Reply, Row, Section, Usage
from orchestration.steps import list_plan
from tests.bot.slack.driving import shown

HOSTILE = "<!channel> <@U1> <https://evil.example|click> *bold* ```"
URL = "https://netbox.example.com/dcim/devices/1/"


def rows(count, columns=3, text="x"):
    cells = [{f"Column {c}": Cell(text=f"{text}{r}", link=URL) for c in range(columns)} for r in range(count)]
    return [Row(cells=each) for each in cells]


def blocks_of(reply):
    return render(reply, "1.2")[0].blocks


def only(blocks, kind):
    (found,) = [node for node in nodes(blocks) if node.get("type") == kind]
    return found


def test_the_answer_comes_first_and_the_reading_links_to_netbox():
    blocks = blocks_of(Reply(headline="188 VMs.", rows=rows(10), offset=10, total=188, reading="VMs · all", link=URL))
    assert shown(blocks[:1]) == "188 VMs."
    assert "11–20 of 188" in shown(blocks)
    assert shown(blocks[-1:]) == f"VMs · all\n<{URL}|Open in NetBox>"
    assert only(only(blocks, "table")["rows"][1][0], "link") == {"type": "link", "url": URL, "text": "x0"}


def test_a_whole_list_does_not_look_partial():
    assert " of " not in shown(blocks_of(Reply(headline="Three.", rows=rows(3), total=3)))


def test_figures_are_aligned_and_empty_cells_marked():
    cells = {"Name": Cell(text="a"), "Serial": Cell(text=""), "U": Cell(text="2", number=2)}
    table = only(blocks_of(Reply(headline="One.", rows=[Row(cells=cells)])), "table")
    assert [cell["text"] for cell in table["rows"][1]] == ["a", "–", "2"]
    assert [column.get("align") for column in table["column_settings"]] == [None, None, "right"]


def test_a_models_plan_and_a_cached_answer_are_marked():
    text = shown(blocks_of(Reply(headline="Two.", usage=Usage(planner="model"), age_seconds=240)))
    assert "Planned by a model" in text
    assert "As of 4 minutes ago" in text


def test_a_few_groups_get_bars_and_many_a_chart():
    assert f"{'█' * 10}\n 1,200  A" in shown(blocks_of(Reply(headline="By site.", groups={"A": 1200, "B": 30})))
    blocks = blocks_of(Reply(headline="By site.", groups={f"Site {n}": n for n in range(14)}))
    assert only(blocks, "data_visualization")["title"] == "The largest 12 of 14"
    assert only(blocks, "data_visualization")["chart"]["axis_config"]["categories"][0] == "Site 13: 13"
    assert shown(blocks[-1:]) == "Site 0: 0\nSite 1: 1"  # only what the chart leaves out


@pytest.mark.parametrize(
    ("lines", "order"), [(4, ["short", "detail", "caveat", "Go"]), (30, ["short", "caveat", "Go", "detail"])]
)
def test_caveats_and_buttons_come_before_detail_that_would_push_them_off_a_phone(lines, order):
    sections = [Section(lines=["short"]), Section(lines=["detail"] * lines)]
    blocks = blocks_of(Reply(headline="Down.", sections=sections, notes=["caveat"], actions=[Action(label="Go")]))
    assert [shown([block]).split()[-1] for block in blocks[1:]] == order


@pytest.mark.parametrize(("percent", "bar"), [(0, "░" * 10), (1, "█" + "░" * 9), (99, "█" * 9 + "░"), (130, "█" * 10)])
def test_only_an_empty_bar_looks_empty_and_only_a_full_one_full(percent, bar):
    assert bar in shown(blocks_of(Reply(headline="Used.", bars=[Bar(label="a", percent=percent)])))


@pytest.mark.parametrize(("count", "element"), [(2, "button"), (13, "static_select")])
def test_many_choices_become_a_menu(count, element):
    choices = [Action(label=f"site {n}", kind="choose", text=str(n)) for n in range(count)]
    blocks = blocks_of(Reply(kind="clarify", headline="Which?", actions=choices))
    assert {each["type"] for each in only(blocks, "actions")["elements"]} == {element}
    assert SlackStandIn.labels(blocks) == [choice.label for choice in choices]


def test_next_leads_and_refresh_comes_last():
    def page(label, offset):
        return Action(label=label, kind="page", plan=list_plan("dcim.site").model_copy(update={"offset": offset}))

    actions = [page("Refresh", 10), Action(label="Trace"), page("Previous", 0), page("Next", 20)]
    blocks = blocks_of(Reply(headline="Sites.", offset=10, actions=actions))
    assert SlackStandIn.labels(blocks) == ["Next", "Previous", "Trace", "Refresh"]


def test_choices_past_a_menus_limit_are_counted():
    choices = [Action(label=f"s{n}", kind="choose", text=str(n)) for n in range(130)]
    assert "leaves out 30 choices" in shown(blocks_of(Reply(kind="clarify", headline="Which?", actions=choices)))


def test_a_page_keeps_every_row_however_large_its_cells():
    form = render(Reply(headline="Big.", rows=rows(PAGE_ROWS, 30, "é" * 5000), total=500))[0]
    assert len(only(form.blocks, "table")["rows"]) == PAGE_ROWS + 1
    assert not form.whole


def test_rows_that_do_not_fit_are_owned_up_to():
    reply = Reply(headline="Many.", rows=rows(400, 1))
    form = render(reply)[0]
    assert not form.whole
    assert "1–50 of 400" in shown(form.blocks)
    assert "follows as a file" in shown(form.blocks)
    assert "x399" in full_text(reply)


def test_netbox_text_cannot_ping_or_link():
    cell = Cell(text=HOSTILE, link="javascript:alert(1)")
    reply = Reply(
        headline=HOSTILE,
        sections=[Section(title=HOSTILE, facts={HOSTILE: cell}, lines=[HOSTILE])],
        rows=[Row(cells={HOSTILE: cell})],
        groups={HOSTILE: 1},
        notes=[HOSTILE],
        reading=HOSTILE,
        link=f"{URL}?q=a|b><!channel>",
        actions=[Action(label=HOSTILE), Action(label="x", kind="link", text="javascript:alert(1)")],
    )
    forms = render(reply, preface=asked("U2", HOSTILE))
    markup = [node["text"] for form in forms for node in nodes(form.blocks) if node.get("type") == "mrkdwn"]
    assert markup == [f"<{URL}?q=a%7Cb%3E%3C%21channel%3E|Open in NetBox>"]
    assert not [node for form in forms for node in nodes(form.blocks) if "url" in node]
    assert not [form.text for form in forms if "<" in form.text]
    assert forms[-1].text.count("```") == 2


texts = st.builds(lambda text, times: text * times, st.text("a &<\n😀", max_size=4), st.sampled_from([1, 1, 30, 3000]))
links = st.sampled_from([None, URL, URL + "a&" * 900, URL + "a" * 4000])
cells = st.builds(Cell, text=texts, link=links)
sizes = st.sampled_from([0, 1, 3, 12, 120])


@st.composite
def replies(draw):
    def many(strategy, size=sizes):
        return [draw(strategy)] * draw(size)

    def named(strategy, size=sizes):
        name = draw(texts)
        return {f"{name}{index}": value for index, value in enumerate(many(strategy, size))}

    kinds = st.sampled_from(["run", "page", "export", "ask", "choose", "link"])
    actions = many(st.builds(Action, label=texts, kind=kinds, menu=st.sampled_from(["", "Menu"])))
    return Reply(
        id="a" * 24,
        headline=draw(texts),
        sections=[Section(title=draw(texts), facts=named(cells), lines=many(texts))]
        * draw(st.sampled_from([0, 1, 60])),
        bars=many(st.builds(Bar, label=texts, percent=st.floats(-5, 500))),
        groups=named(st.integers(-5, 10**9)),
        rows=[Row(cells=named(cells, st.sampled_from([0, 1, 8, 25])))] * draw(st.sampled_from([0, 1, 10, 120])),
        notes=many(texts),
        reading=draw(texts),
        link=draw(links),
        actions=[action.model_copy(update={"text": f"{URL}{n}"}) for n, action in enumerate(actions)],
    )


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(replies())
def test_any_reply_stays_within_slacks_limits(reply):
    for form in render(reply, "1798190000.000200/U0ALEX", asked("U1", reply.headline), markable=True):
        check_blocks(form.blocks)
        assert 0 < len(form.text) <= 4000


def test_app_home_offers_each_example():
    examples = [Action(label=f"question {n}", kind="ask", text=f"question {n}") for n in range(3)]
    view = home_view(Reply(headline="Help.", sections=[Section(lines=["a line"])], actions=examples), can_log_in=False)
    check_view(view, "home")
    assert [node["value"] for node in nodes(view) if "value" in node] == [action.text for action in examples]
