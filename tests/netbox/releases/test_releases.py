"""Older releases give true answers, or say that they cannot."""

from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import CHANGES
from orchestration.netbox.schema.versions.fields import modernise
from orchestration.netbox.schema.versions.forms import site_as_scope
from orchestration.principal import Principal
from tests.netbox.releases.recorded import RecordedRelease, assistant_on, recording_of
from tests.netbox.releases.true_answers import VERSIONS, true_answers


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def assistants(tmp_path_factory):
    async with AsyncExitStack() as stack:
        yield {
            version: await stack.enter_async_context(
                assistant_on(RecordedRelease(recording_of(version)), tmp_path_factory.mktemp("state"))
            )
            for version in VERSIONS
        }


@pytest.mark.asyncio(loop_scope="module")
@pytest.mark.parametrize(("version", "question"), [(each, asked) for each in VERSIONS for asked in true_answers(each)])
async def test_the_answer_is_true(assistants, version, question):
    true_answers(version)[question].check(await assistants[version].ask(question, thread=question))


@pytest.mark.parametrize(
    ("type_name", "logged", "name"),
    [
        ("ipam.ipaddress", "IPAM | IP address 10.0.0.1/24", "10.0.0.1/24"),
        ("virtualization.vminterface", "Virtualization | interface eth0", "eth0"),
        ("dcim.site", "DCIM | site site A | B deleted by hand", "site A | B deleted by hand"),
        ("dcim.device", "DCIM | Gerät sw1", "Gerät sw1"),
    ],
)
def test_a_changed_objects_name_is_read_from_the_title_of_its_change(type_name, logged, name):
    change = {"changed_object_type": type_name, "action": {"label": "Deleted"}, "user_name": "ana"}
    change["display"] = f"{logged} deleted by ana"

    modernise("4.4.10", bundled_schema().types[CHANGES], ["object_repr"], [change])

    assert change["object_repr"] == name


def test_disk_sizes_in_the_change_log_of_4_0_are_in_megabytes_too():
    change = {"changed_object_type": "virtualization.virtualmachine", "prechange_data": {"disk": 40}}

    modernise("4.0.11", bundled_schema().types[CHANGES], ["prechange_data"], [change])

    assert change["prechange_data"] == {"disk": 40_000}


@pytest.mark.parametrize(
    ("version", "adding", "fields"),
    [
        ("4.1.11", False, ["site"]),
        ("4.5.1", True, []),
        ("4.5.2", True, ["scope_type", "scope"]),
        ("4.6.8", False, []),
        ("4.7.3-Docker-4.0.0", False, ["scope_content_type", "scope_object_id"]),
        ("", True, []),
    ],
)
def test_a_link_gives_a_scope_only_to_a_form_that_keeps_it(version, adding, fields):
    assert list(site_as_scope(version, 1, "57", adding=adding)) == fields


@pytest.mark.asyncio(loop_scope="module")
@pytest.mark.parametrize("version", VERSIONS)
async def test_null_stands_for_a_custom_field_that_was_never_set(assistants, version):
    netbox = await assistants[version].gateway.open(Principal())

    assert await netbox.count("dcim.device", {"cf_support_plan": ["null"]}) == 25
    assert await netbox.count("dcim.device", {"cf_support_plan__n": ["null"]}) == 42
