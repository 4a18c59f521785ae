"""Every graded question gets the same reply with GraphQL as without it."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.evaluate import read_cases
from orchestration.assistant import open_assistant
from orchestration.netbox.server.graphql.reader import GraphQLReader
from orchestration.settings import Settings
from tests.comparing import differences

pytestmark = pytest.mark.lab


@pytest.fixture
def ways(monkeypatch):
    """How many pages GraphQL served, and how many it left to REST, where it is on."""
    counted, page = Counter(), GraphQLReader.page

    async def counting(self, *arguments):
        served = await page(self, *arguments)
        counted["GraphQL" if served else "REST"] += bool(self.vocabulary)
        return served

    monkeypatch.setattr(GraphQLReader, "page", counting)
    return counted


@pytest.mark.parametrize(
    ("url", "questions", "token", "least_share"),
    [
        ("NETBOX_URL", "dev.jsonl", "NETBOX_TOKEN", 0.4),
        ("NETBOX_URL", "dev.jsonl", "LAB_TOKEN_ONE_TENANT", 0.03),
        ("LAB_UNTIDY_URL", "untidy.jsonl", "NETBOX_TOKEN", 0.4),  # that one tenant has no objects there
    ],
)
async def test_replies_are_equal(lab, lab_state, connect_lab, tmp_path, ways, url, questions, token, least_share):
    cases = read_cases(Path(lab["LAB_QUESTIONS"]) / questions)
    threads = [[turn["say"] for turn in case["turns"]] for case in cases]
    async with connect_lab(url=url):  # stores the schema
        ways.clear()

    def settings(graphql):
        state = tmp_path / str(graphql)
        shutil.copytree(lab_state / "schemas", state / "schemas")
        return Settings(netbox_url=lab[url], netbox_token=lab[token], state_dir=state, graphql=graphql)

    async with open_assistant(settings(True)) as by_graphql, open_assistant(settings(False)) as by_rest:
        found = await differences(by_graphql, by_rest, threads)
    assert not found, "\n".join(found)
    assert ways["GraphQL"] > least_share * ways.total()
