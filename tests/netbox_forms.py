"""Opens a form in the lab's NetBox as a logged-in person would, without submitting it."""

from contextlib import asynccontextmanager
from html.parser import HTMLParser

import aiohttp


class Form(HTMLParser):
    """What a page's inputs, selects and text areas show. A ticked box shows "on"."""

    def __init__(self, page):
        super().__init__()
        self.shown, self._field, self._in_its_value = {}, None, False
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "input" and attrs.get("type") == "checkbox":
            self.shown[attrs.get("name")] = "on" if "checked" in attrs else "off"
        elif tag == "input" and attrs.get("value"):
            self.shown[attrs.get("name")] = attrs["value"]
        self._field = attrs.get("name") if tag in ("select", "textarea") else self._field
        self._in_its_value = tag == "textarea" or (tag == "option" and "selected" in attrs and attrs.get("value"))

    def handle_endtag(self, tag):
        self._in_its_value = False

    def handle_data(self, data):
        if self._in_its_value and data.strip():
            self.shown[self._field] = data.strip()


@asynccontextmanager
async def logged_in(lab):
    """Gives a function from a page's address to what its form shows."""
    login = f"{lab['NETBOX_URL']}/login/"
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:  # cookies of an IP host

        async def shown_at(url):
            return Form(await (await browser.get(url, raise_for_status=True)).text()).shown

        token = (await shown_at(login))["csrfmiddlewaretoken"]
        await browser.post(login, data={"username": "admin", "password": "admin", "csrfmiddlewaretoken": token})
        yield shown_at


async def form_values(lab, url):
    async with logged_in(lab) as shown_at:
        return await shown_at(url)
