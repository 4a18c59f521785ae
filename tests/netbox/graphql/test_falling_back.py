"""What is sent to /graphql/, and what happens when that answers badly or not at all."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from orchestration.netbox.schema.condensed import SNAPSHOT
from orchestration.netbox.server.graphql.availability import obstacle
from orchestration.netbox.server.graphql.batch import MOST_ALIASES
from orchestration.netbox.server.graphql.doubts import Doubts
from orchestration.netbox.server.graphql.reader import GraphQLReader
from orchestration.netbox.server.graphql.rows import Vocabulary
from orchestration.netbox.server.rest import RestApi
from orchestration.settings import Settings


class Scripted:
    """Has `rows` objects of every type, whatever the filter."""

    def __init__(self):
        self.rows, self.max_page_size, self.posted, self.failing, self.refusal = 3, 1000, [], None, None

    async def graphql(self, request):
        self.posted.append(body := await request.json())
        if self.refusal:
            return self.refusal()
        if self.failing in body["variables"]:
            return web.json_response({"data": None, "errors": [{"message": "No.", "path": [self.failing, 0]}]})
        lists = {name: self._list(name, body["query"]) for name in body["variables"]}
        return web.json_response({"data": lists or {"__typename": "Query"}})

    def _list(self, name, query):
        paging = query.partition(f"filters:${name},pagination:{{")[2].partition("}")[0]
        paging = {word: int(number) for word, number in (pair.split(":") for pair in paging.split(","))}
        rows = [{"id": str(number), "name": f"n{number}"} for number in range(1, self.rows + 1)]
        return rows[paging.get("offset", 0) :][: min(paging["limit"], self.max_page_size)]

    async def rest(self, request):
        shown = min(int(request.query.get("limit", 50)), self.max_page_size)
        return web.json_response({"count": self.rows, "results": [{}] * shown, "permissions": []})


@pytest.fixture
async def rig():
    netbox, app = Scripted(), web.Application()
    app.router.add_post("/graphql/", netbox.graphql)
    app.router.add_get("/api/{path:.+}/", netbox.rest)
    async with Server(app) as server:
        settings = Settings(netbox_url=str(server.make_url("")), netbox_token="a" * 40)
        async with RestApi(settings) as api:
            reader = GraphQLReader(api, seconds=20)
            reader.vocabulary = Vocabulary.of(settings.netbox_url, json.loads(SNAPSHOT.read_bytes()))

            async def page(object_type="dcim.site", fields="id,name", token=None, **query):
                body = await reader.page(token, object_type, {"fields": fields, "limit": 1000, "offset": 0} | query)
                return body and json.loads(body)

            yield SimpleNamespace(netbox=netbox, page=page, api=api, settings=settings, vocabulary=reader.vocabulary)


async def test_only_a_query_is_sent_and_typed_text_stays_in_its_variables(rig):
    typed = '"}) { id } } mutation { x'
    assert (await rig.page(name__ie=[typed]))["count"] == 3
    [sent] = rig.netbox.posted
    assert sent["query"].startswith("query(") and "mutation" not in sent["query"]
    assert sent["variables"]["site_list"] == {"name": {"i_exact": typed}}


@pytest.mark.parametrize(
    ("object_type", "secret"),
    [
        ("wireless.wirelesslan", "auth_psk"),
        ("ipam.fhrpgroup", "auth_key"),
        ("vpn.ikepolicy", "preshared_key"),
        ("dcim.device", "config_context"),
    ],
)
async def test_a_secret_is_never_asked_for(rig, object_type, secret):
    assert await rig.page(object_type, f"id,{secret}", description=["x"]) is None
    assert secret not in json.dumps(rig.netbox.posted)


@pytest.mark.parametrize(
    "query",
    [
        {"q": ["x"]},
        {"region_id": ["1"]},
        {"name": ["null"]},
        {"name": [" x"]},
        {"status": ["odd"]},
        {"ordering": "name"},
    ],
)
async def test_what_graphql_cannot_express_is_not_tried(rig, query):
    assert await rig.page(**query) is None
    assert not rig.netbox.posted


@pytest.mark.parametrize(
    ("object_type", "query"),
    [
        ("ipam.ipaddress", {"address": ["fe80::1%eth0"]}),
        ("ipam.prefix", {"contains": ["fe80::%eth0/64"]}),
        ("ipam.prefix", {"prefix": ["10.0.0.5/24"]}),
    ],
)
async def test_an_address_that_graphql_would_read_another_way_is_left_to_rest(rig, object_type, query):
    assert await rig.page(object_type, "id", **query) is None
    assert not rig.netbox.posted


@pytest.mark.parametrize(
    ("value", "is_doubted"), [("gold", False), (True, False), (7, True), ([7], True), ("2027-01-31", True)]
)
def test_a_custom_field_that_rest_may_rewrite_has_its_type_checked(value, is_doubted):
    doubts = Doubts()
    doubts.about_custom_fields({"owner": value})
    assert [each.name for each, _ in doubts.checks()] == ["custom_field_list"] * is_doubted


async def test_a_query_that_is_never_answered_leaves_the_page_to_rest(rig):
    reader = GraphQLReader(SimpleNamespace(query=lambda *_, **__: asyncio.Event().wait()), seconds=0)
    reader.vocabulary = rig.vocabulary
    assert await reader.page(None, "dcim.site", {"fields": "id", "limit": 1, "offset": 1}) is None


async def test_an_empty_list_is_not_taken_for_none(rig):
    rig.netbox.rows = 0
    assert await rig.page() is None


@pytest.mark.parametrize(("rows", "limit"), [(99, 1000), (100, 1000), (150, 1000), (40, 10), (250, 10), (5000, 10)])
async def test_the_count_is_true_though_netbox_cuts_lists_short(rig, rows, limit):
    rig.netbox.rows, rig.netbox.max_page_size = rows, 100
    assert (await rig.page(limit=limit))["count"] == rows
    rig.netbox.rows += 1
    assert (await rig.page(limit=limit))["count"] == rows + 1


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: web.Response(status=404, text="The GraphQL API is not enabled."),
        lambda: web.Response(status=405),
        lambda: web.Response(status=502),
        lambda: web.Response(text="<html>Log in</html>", content_type="text/html"),
        lambda: web.Response(text='{"data": {"site_li', content_type="application/json"),
        lambda: web.json_response({"errors": [{"message": "Too many aliases."}]}),
        lambda: web.json_response({"errors": ["Blocked."]}),
        lambda: web.json_response({"data": []}),
        lambda: web.json_response([1]),
    ],
)
async def test_after_a_failure_rest_is_asked_and_graphql_is_left_alone(rig, refusal):
    rig.netbox.refusal = refusal
    assert [await rig.page(), await rig.page()] == [None, None]
    assert len(rig.netbox.posted) == 1
    assert "/graphql/ does not answer" in await obstacle(rig.api, rig.settings, "4.7.3")


async def test_reads_at_one_moment_share_a_request_unless_their_tokens_differ(rig):
    await asyncio.gather(rig.page("dcim.site"), rig.page("dcim.rack"), rig.page("dcim.device", token="b" * 40))
    assert sorted(len(sent["variables"]) for sent in rig.netbox.posted) == [2, 4]


async def test_a_shared_request_keeps_to_netboxs_limit_of_aliases(rig):
    pages = await asyncio.gather(*(rig.page(name=[f"n{number}"]) for number in range(25)))
    assert all(pages)
    assert max(sent["query"].count(":site_list(") for sent in rig.netbox.posted) == MOST_ALIASES


async def test_one_list_that_fails_does_not_take_the_others_with_it(rig):
    rig.netbox.failing = "rack_list"
    sites, racks = await asyncio.gather(rig.page("dcim.site"), rig.page("dcim.rack"))
    assert (sites["count"], racks) == (3, None)


async def test_a_caller_who_gives_up_leaves_the_others_their_rows(rig):
    given_up, kept = asyncio.create_task(rig.page("dcim.rack")), asyncio.create_task(rig.page())
    await asyncio.sleep(0)
    given_up.cancel()
    assert (await kept)["count"] == 3


@pytest.mark.parametrize(
    ("version", "graphql", "max_page_size", "reason"),
    [
        ("4.7.3-Docker-4.0.1", True, 100, None),
        ("4.7.9", True, 1000, None),
        ("4.7.3", False, 1000, "NETBOX_BOT_GRAPHQL is off"),
        ("4.7.3", True, 99, "NetBox's MAX_PAGE_SIZE is under 100"),
        *((version, True, 1000, "I know the GraphQL API of") for version in ("4.2.9", "4.7.2", "4.8.0", "")),
    ],
)
async def test_the_reason_for_rest_alone_is_named(rig, version, graphql, max_page_size, reason):
    rig.netbox.max_page_size = max_page_size
    found = await obstacle(rig.api, rig.settings.model_copy(update={"graphql": graphql}), version)
    assert found.startswith(reason) if reason else found is None
