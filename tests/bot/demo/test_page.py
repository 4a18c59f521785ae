import shutil

import pytest

from bot.slack.render import render
from bot.slack_standin import BOT, CHANNEL, Message
from orchestration.reply import Action, Cell, Reply, Row, Section

pytestmark = pytest.mark.browser


@pytest.fixture
def expect():
    api = pytest.importorskip("playwright.async_api")  # `make test` does not install it
    api.expect.set_options(timeout=20_000)
    return api.expect


@pytest.fixture
async def page(demo, expect):
    from playwright.async_api import async_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page, faults = await browser.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(demo.url) or faults.append(request.url))
        await page.goto(demo.url)
        yield page
        assert await page.locator(".unknown").count() == 0
        await browser.close()
    assert faults == []


async def send(place, text):
    await place.locator("textarea").fill(text)
    await place.locator("textarea").press("Enter")


async def test_a_list_pages_downloads_and_takes_a_follow_up(page, expect):
    await expect(page.locator("#estate")).to_contain_text("sample estate")
    await send(page.locator("#composer"), "list devices")
    thread = page.locator(".thread")
    await expect(thread.locator("tbody tr")).to_have_count(10)
    await thread.get_by_role("button", name="Next").click()
    await expect(thread).to_contain_text("11–20 of 67")

    await thread.get_by_role("button", name="CSV").click()
    async with page.expect_download() as download:
        await thread.locator(".file").click()
    file = await download.value
    assert file.suggested_filename.endswith(".csv")
    assert len((await file.path()).read_text().splitlines()) == 68

    await thread.locator("select").first.select_option(index=1)
    await expect(thread.locator(".from-netbox")).to_have_count(3)
    await send(thread, "how many sites are there?")
    await expect(thread).to_contain_text("6 sites")


async def test_the_examples_show_pictures_charts_choices_and_an_alert(page, expect):
    async def pick(example):
        count = await page.locator(".thread").count()
        await page.locator("#examples").get_by_role("button", name=example).first.click()
        return page.locator(".thread").nth(count)

    picture = (await pick("elevation of")).locator("img")
    await expect(picture).to_have_js_property("complete", True)
    assert await picture.evaluate("image => image.naturalWidth") > 100
    await expect((await pick("devices by role")).locator(".chart")).to_contain_text("Hypervisor")

    ambiguous = await pick("where is ups-01")
    await ambiguous.get_by_role("button", name="Malmö").click()
    await expect(ambiguous.locator(".from-netbox").nth(1)).to_contain_text("Malmö")
    await expect((await pick("Post an alert")).locator(".from-netbox")).to_contain_text("ams-spine-01")


async def test_the_command_direct_messages_and_home_work(page, expect):
    await send(page.locator("#composer"), "/netbox private how many sites are there?")
    await expect(page.locator(".thread")).to_contain_text("6 sites")
    await expect(page.locator(".thread")).to_contain_text("Only visible to you")

    await page.get_by_role("button", name="Home", exact=True).click()
    await page.locator("#home button").first.click()
    await expect(page.locator("#direct .from-netbox").first).to_be_visible()
    await send(page.locator("#composer"), "how many devices?")
    await expect(page.locator("#direct")).to_contain_text("67 devices")


async def test_a_link_unfurls_a_thumb_marks_and_a_first_visit_is_welcomed(page, expect):
    await page.locator("#examples").get_by_role("button", name="/dcim/devices/").click()
    await expect(page.locator(".unfurl")).to_contain_text("Amsterdam")
    await send(page.locator("#composer"), "how many sites are there?")
    await page.get_by_role("button", name="This answer is wrong").click()
    await expect(page.locator("#channel")).to_contain_text("Marked wrong")
    await page.get_by_role("button", name="Direct", exact=True).click()
    await expect(page.locator("#direct")).to_contain_text("Ask me about NetBox")


async def test_a_visitor_sees_a_watch_fire_and_stops_it_from_home(page, expect):
    await page.locator("#examples").get_by_role("button", name="watch changes at Amsterdam").click()
    await page.get_by_role("button", name="Start watching").click()
    await expect(page.locator("#channel")).to_contain_text("I will post in this channel")
    await page.get_by_role("button", name="let a colleague edit").click()
    await expect(page.locator(".thread").last).to_contain_text("status: Active → Offline")
    await page.get_by_role("button", name="Home", exact=True).click()
    await expect(page.locator("#home")).to_contain_text("In #netops, by @alex")
    await page.locator("#home").get_by_role("button", name="Stop").click()
    await expect(page.locator("#home")).to_contain_text("No watches yet")


async def test_text_stays_text(page, expect, demo):
    text = "<img src=x onerror=alert(1)> <!channel> &amp;"
    cell = Cell(text=text, link="javascript:alert(1)")
    reply = Reply(
        headline=text,
        sections=[Section(facts={"Note": cell})],
        rows=[Row(cells={"Name": cell})],
        reading=text,
        actions=[Action(label=text)],
    )
    for form in render(reply):
        demo.visitor.slack.post(Message(CHANNEL, BOT, form.text, blocks=form.blocks))
    await expect(page.locator("article")).to_contain_text([text] * 3)
    assert await page.locator("article img, article a").count() == 0


async def test_a_phone_sees_the_answer_first_and_never_scrolls_sideways(page, expect):
    await page.set_viewport_size({"width": 375, "height": 600})
    await page.get_by_role("button", name="Examples").click()
    await page.get_by_role("button", name="what depends on").first.click()
    await expect(page.locator("table")).to_be_visible()
    await expect(page.locator("#examples")).to_be_hidden()
    await expect(page.locator(".from-netbox .byline")).to_be_in_viewport()
    widths = await page.evaluate("[document.body, document.getElementById('scroller')].map(node => node.scrollWidth)")
    assert max(widths) <= 375


async def test_an_attached_list_is_looked_up(page, expect):
    file = {"name": "hosts.csv", "mimeType": "text/csv", "buffer": b"Name\r\nams-fw-01\r\nnowhere-01\r\n"}
    await page.locator("#composer input[type=file]").set_input_files(file)

    await expect(page.locator(".thread tbody tr")).to_have_count(2)
    await expect(page.locator(".thread")).to_contain_text("Not found: nowhere-01")
