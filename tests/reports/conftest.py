"""Runs a report on a real gateway, without the graph around it."""

from contextlib import AsyncExitStack
from datetime import UTC, datetime

import pytest
from pydantic import SecretStr

from orchestration.conversation.disclosure import disclosed, disclosing
from orchestration.conversation.turn import Turn
from orchestration.names.directory import Directory
from orchestration.netbox.client.gateway import open_gateway
from orchestration.objects.cells import ref
from orchestration.objects.selection import Selection
from orchestration.principal import Principal
from orchestration.state.store import open_store
from tests.reports.edited_sample import on_edited  # noqa: F401 (a fixture)


class Reports:
    """`await reports.run(SPEC, await reports.named("dcim.rack", name="A01"), height=2)`"""

    def __init__(self, gateway, settings, principal):
        self.gateway, self.settings, self.principal = gateway, settings, principal
        self.netbox = None  # of the latest run, for its `calls`

    async def turn(self, choices=None, now=None):
        netbox = await self.gateway.open(self.principal)
        return Turn(netbox, Directory(netbox), self.principal, self.settings, now or datetime.now(UTC), choices or {})

    async def run(self, spec, *selections, choices=None, now=None, **args):
        turn = await self.turn(choices, now)
        self.netbox = turn.netbox
        with disclosing(turn):
            return disclosed(turn, await spec.run(turn, list(selections), spec.args.model_validate(args)))

    @staticmethod
    def where(object_type, **params):
        lists = {name: value if isinstance(value, list) else [value] for name, value in params.items()}
        return Selection(object_type, {name: list(map(str, values)) for name, values in lists.items()}, object_type)

    async def objects(self, object_type, *fields, **params):
        netbox = await self.gateway.open(self.principal)
        fields = fields or netbox.schema.types[object_type].fields
        return await netbox.all(object_type, self.where(object_type, **params).params, fields=fields)

    async def named(self, object_type, **params):
        """The one object that `params` match, as if it had been named in a question."""
        [item] = await self.objects(object_type, **params)
        target = ref(object_type, item)
        return Selection(object_type, {"id": [str(target.id)]}, target.label, (target,))


@pytest.fixture
async def open_reports():
    """`await open_reports(settings, token=None)`, for another estate, token or limit."""
    async with AsyncExitStack() as stack:

        async def opened(settings, token=None):
            store = await stack.enter_async_context(open_store(settings))
            gateway = await stack.enter_async_context(open_gateway(settings, store))
            return Reports(gateway, settings, Principal(token=token and SecretStr(token)))

        yield opened


@pytest.fixture
async def on_lab(open_reports, lab_settings, tmp_path_factory):
    """With one state folder for all tests, so that NetBox's schema is fetched once."""
    return await open_reports(lab_settings.model_copy(update={"state_dir": tmp_path_factory.getbasetemp() / "lab"}))


@pytest.fixture
async def on_one_tenant(open_reports, lab_settings, lab):
    """The lab, through a token that sees one tenant's objects of a few types."""
    return await open_reports(lab_settings, lab["LAB_TOKEN_ONE_TENANT"])


@pytest.fixture
async def on_sample(open_reports, sample_settings):
    return await open_reports(sample_settings)
