"""Opens a form in the lab's NetBox as a logged-in person would, without submitting it."""

from html.parser import HTMLParser

import aiohttp


class Form(HTMLParser):
    """What a page's inputs and selects show."""

    def __init__(self, page):
        super().__init__()
        self.shown, self._select, self._selected = {}, None, False
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "input" and attrs.get("value"):
            self.shown[attrs.get("name")] = attrs["value"]
        self._select = attrs.get("name") if tag == "select" else self._select
        self._selected = tag == "option" and "selected" in attrs

    def handle_data(self, data):
        if self._selected and data.strip():
            self.shown[self._select] = data.strip()


async def form_values(lab, url):
    login = f"{lab['NETBOX_URL']}/login/"
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:  # cookies of an IP host
        token = Form(await (await browser.get(login)).text()).shown["csrfmiddlewaretoken"]
        await browser.post(login, data={"username": "admin", "password": "admin", "csrfmiddlewaretoken": token})
        return Form(await (await browser.get(url)).text()).shown
