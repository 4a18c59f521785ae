import pytest

from orchestration.objects.type_names import DEVICE


@pytest.fixture
def about():
    """`await about(reports, SPEC, "ams-leaf-01", "ams-db-01")` runs a report on devices."""

    async def run(reports, spec, *names, **args):
        return await reports.run(spec, *[await reports.named(DEVICE, name=name) for name in names], **args)

    return run
