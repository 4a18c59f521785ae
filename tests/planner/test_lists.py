"""A model can run the lookup of a list, and is spared a long one."""

import pytest

from tests.planner.scripted import report, run
from tests.reports.edited_sample import column

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_model_looks_up_the_items_of_a_sentence(planning):
    step = report("lookup", items=["AR7Q2K9X41", "10.20.10.11"], columns=["rack"])
    reply = await planning.ask("zorble AR7Q2K9X41 wibble 10.20.10.11 wobble rack", run(step))

    assert (column(reply, "Object"), column(reply, "Rack")) == (["ams-leaf-01", "ams-db-01"], ["R102", "R102"])


async def test_a_long_list_is_not_sent_to_the_model(planning):
    items = "\n".join(f"host-{number}" for number in range(300))
    reply = await planning.ask(f"zorble these:\n{items}")

    assert (reply.suggestions, planning.model.requests) == (["look up these 300 items"], [])
