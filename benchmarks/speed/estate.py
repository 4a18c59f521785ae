"""Questions drawn from what a NetBox holds, each with the direct requests that an expert would make."""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from benchmarks.speed.direct import ADDRESSES, DEVICES, PREFIXES, SITES, Direct, NoGraphQL
from bot.slack.render import PAGE_ROWS
from orchestration.netbox.schema.types import Object
from orchestration.netbox.server.tools import PAGE_SIZE

LIST_FIELDS = "id,name,status,role,site,rack,device_type,primary_ip4,primary_ip6"  # primary_ip is slower
_CARD_FIELDS = f"{LIST_FIELDS},location,position,platform,serial,asset_tag,tenant,description,tags,custom_fields"
LIST_SELECTION = (
    "id name status role{name} site{name} rack{name} device_type{model} primary_ip4{address} primary_ip6{address}"
)
_CARD_SELECTION = (
    f"{LIST_SELECTION} location{{name}} position platform{{name}} serial asset_tag tenant{{name}} description "
    "tags{name} custom_fields"
)
_ADDRESS_SELECTION = (
    "id address vrf{name} status dns_name assigned_object{...on InterfaceType{name device{name site{name} rack{name}}}}"
)
_PORTS_SELECTION = "name interfaces(filters:{cabled:true}){name link_peers{...on InterfaceType{name device{name}}}}"
_ONE_WORD_WITH_A_DIGIT = re.compile(r"[a-z][\w-]*\d[\w-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    text: str
    shows: str  # a true answer holds this
    endpoint: str = ""  # with `query`, the ideal request; it may use ids that the bot has to find
    query: dict[str, Any] = field(default_factory=dict)
    graphql: str = ""  # the same, as lists in a GraphQL query


PER_SITE = Question("how many devices per site?", "by site")


@dataclass(frozen=True)
class Estate:
    direct: Direct
    has_graphql: bool
    device_count: int
    devices: list[Object]
    sites: list[Object]
    addresses: list[Object]
    prefixes: list[Object]

    def lookups(self) -> dict[str, list[Question]]:
        """Questions that one request can answer, by kind. No two share an object and a kind of request."""
        return {
            "fact": [_fact(device) for device in self.devices[::2]],
            "card": [_card(device) for device in self.devices[1::2]],
            "address": [_address(address) for address in self.addresses],
            "count": [_count(site) for site in self.sites],
            "first page": [_first_page(site) for site in self.sites],
        }

    def reports(self) -> dict[str, list[Question]]:
        """Questions that no single request answers, half as many of each kind."""
        forms = {
            "prefix utilisation": ("how full is {prefix}?", self.prefixes[0::2]),
            "changes": ("what changed on {name}?", self.devices[2::4]),
            "neighbours": ("what is connected to {name}?", self.devices[0::4]),
            "site summary": ("summary of {name}", self.sites[0::2]),
            "impact": ("what depends on {name}?", self.devices[1::4]),
        }
        return {
            kind: [Question(form.format(**item), item.get("name") or item["prefix"]) for item in items]
            for kind, (form, items) in forms.items()
        }

    def on_call(self) -> dict[str, list[Question]]:
        """Reports on a device. They are compared with its lookup, and with one GraphQL query for its neighbours."""
        forms = {"impact": "what depends on {}?", "neighbours": "what is connected to {}?", "alert": "{} is down"}
        return {
            kind: [_about_its_cables(device, form) for device in self.devices[start :: len(forms)]]
            for start, (kind, form) in enumerate(forms.items())
        }

    async def pasted_lists(self, size: int) -> dict[str, Question]:
        """Lists of up to `size` things that NetBox holds, from all over the estate."""
        devices = await _spread(self.direct, DEVICES, "name,serial", size)
        addresses = await _spread(self.direct, ADDRESSES, "address", size)
        lists = {
            "names": [device["name"] for device in devices if device["name"]],
            "serials": [device["serial"] for device in devices if device["serial"]],
            "addresses": [each["address"].partition("/")[0] for each in addresses],
        }
        return {
            f"{len(items)} {kind}": Question("\n".join(["look up these:", *items]), "Found all")
            for kind, items in lists.items()
        }

    def everyday(self) -> list[Question]:
        """The lookups and the reports, shuffled."""
        questions = [question for kind in (self.lookups() | self.reports()).values() for question in kind]
        return random.Random(0).sample(questions, len(questions))


async def draw_estate(direct: Direct, size: int) -> Estate:
    """Up to `size` objects for each kind of question. The same NetBox gives the same ones."""
    devices = await _drawn(direct, DEVICES, "name", "site,description,asset_tag")
    sites = (await direct.get(SITES, fields="id,name,device_count", limit=PAGE_SIZE))["results"]
    sites = [site for site in sites if site["device_count"]]
    estate = Estate(
        direct,
        await _has_graphql(direct),
        await direct.count(DEVICES),
        [device for device in devices if _ONE_WORD_WITH_A_DIGIT.fullmatch(device["name"])][: 2 * size],
        random.Random(0).sample(sites, min(size, len(sites))),
        (await _drawn(direct, ADDRESSES, "address", "status", assigned_to_interface="true"))[:size],
        (await _drawn(direct, PREFIXES, "prefix", "status"))[:size],
    )
    if not all(estate.lookups().values()):
        raise SystemExit(f"{direct.url} needs sites, devices with a digit in their name, and assigned IP addresses.")
    return estate


async def _has_graphql(direct: Direct) -> bool:
    try:
        await direct.query("site_list(filters:{id:{exact:0}}){id}")
    except NoGraphQL:
        return False
    return True


async def _spread(direct: Direct, endpoint: str, fields: str, size: int) -> list[Object]:
    """A tenth from each of ten places in the type."""
    count, each = await direct.count(endpoint), max(1, size // 10)
    offsets = range(count - each, -1, -max(each, count // 10))[:10]
    pages = [await direct.get(endpoint, fields=fields, limit=each, offset=offset) for offset in offsets]
    return [item for page in pages for item in page["results"]]


async def _drawn(direct: Direct, endpoint: str, key: str, more: str, **query: str) -> list[Object]:
    """Objects from all over the type, in random order, each the only one with its value of `key`."""
    chance, fields = random.Random(0), f"id,{key},{more}"
    offsets = range(0, await direct.count(endpoint, **query), 20)
    pages = [
        await direct.get(endpoint, fields=fields, limit=20, offset=offset, **query)
        for offset in chance.sample(offsets, min(4, len(offsets)))
    ]
    items = [item for page in pages for item in page["results"] if item[key]]
    if not items:
        return []
    namesakes = await direct.get(endpoint, fields=key, limit=PAGE_SIZE, **{key: [item[key] for item in items]})
    uses = Counter(item[key].lower() for item in namesakes["results"])
    return [item for item in chance.sample(items, len(items)) if uses[item[key].lower()] == 1]


def _named(device: Object, selection: str) -> str:
    return f"device_list(filters:{{name:{{i_exact:{json.dumps(device['name'])}}}}}){{{selection}}}"


def _about_its_cables(device: Object, form: str) -> Question:
    text = form.format(device["name"])
    return replace(_fact(device), text=text, shows=device["name"], graphql=_named(device, _PORTS_SELECTION))


def _fact(device: Object) -> Question:
    query = {"name": device["name"], "fields": "id,name,site"}
    graphql = _named(device, "id name site{name}")
    return Question(f"which site is {device['name']} in?", device["site"]["name"], DEVICES, query, graphql)


def _card(device: Object) -> Question:
    query = {"name": device["name"], "fields": _CARD_FIELDS}
    return Question(f"show {device['name']}", device["site"]["name"], DEVICES, query, _named(device, _CARD_SELECTION))


def _address(address: Object) -> Question:
    host = address["address"].partition("/")[0]
    query = {"address": host, "fields": "id,address,vrf,status,dns_name,assigned_object"}
    graphql = (
        f'ip_address_list(filters:{{parent:["{host}"]}}){{{_ADDRESS_SELECTION}}} '
        f'prefix_list(filters:{{contains:["{host}"]}}){{prefix vlan{{name}}}}'
    )
    return Question(f"who has {host}?", f"{host} is ", ADDRESSES, query, graphql)


def _count(site: Object) -> Question:
    query = {"site_id": site["id"], "fields": "id", "limit": 1}
    graphql = f"device_list(filters:{{site_id:{site['id']}}}){{id}}"
    shows = f"{site['device_count']:,} device"
    return Question(f"how many devices are at {site['name']}?", shows, DEVICES, query, graphql)


def _first_page(site: Object) -> Question:
    query = {"site_id": site["id"], "fields": LIST_FIELDS, "limit": PAGE_ROWS}
    graphql = f"device_list(filters:{{site_id:{site['id']}}},pagination:{{limit:{PAGE_ROWS}}}){{{LIST_SELECTION}}}"
    shows = f"{site['device_count']:,} device"
    return Question(f"list the devices at {site['name']}", shows, DEVICES, query, graphql)
