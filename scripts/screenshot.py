"""Takes docs/screenshot.png from the demo. Needs `make dev`, and chromium on PATH."""

import asyncio
import shutil
from pathlib import Path

from playwright.async_api import async_playwright

from bot.demo.launch import running_demo
from bot.start import start

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.png"
QUESTIONS = ["trace ams-leaf-01 Ethernet25", "which devices are offline?"]


async def main() -> None:
    no_model = start(quiet=True).model_copy(update={"openai_api_key": None, "openai_base_url": None})
    async with running_demo(no_model, sample=True) as demo, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(viewport={"width": 1400, "height": 985}, device_scale_factor=1.25)
        await page.goto(demo.url)
        for index, question in enumerate(QUESTIONS):
            await page.get_by_role("button", name=question).click()
            await page.locator(".from-netbox .actions").nth(index).wait_for()
        await page.screenshot(path=TARGET)


if __name__ == "__main__":
    asyncio.run(main())
