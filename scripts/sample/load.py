"""Load the sample estate into an empty NetBox: `NETBOX_TOKEN=... python -m scripts.sample.load URL`."""

import sys
import time

from scripts.sample.addressing import load_addressing
from scripts.sample.api import Api, LoadError, run
from scripts.sample.cabling import load_cabling
from scripts.sample.company import load_company, load_contacts
from scripts.sample.dublin import load_dublin
from scripts.sample.hardware import load_hardware
from scripts.sample.history import load_history, load_users

STAGES = (
    load_users,
    load_company,
    load_hardware,
    load_cabling,
    load_addressing,
    load_dublin,
    load_contacts,
    load_history,
)


def is_empty(api: Api) -> bool:
    return not any(api.send("GET", endpoint, limit=1)["count"] for endpoint in ("dcim/sites", "ipam/prefixes"))


def load(api: Api) -> None:
    if not is_empty(api):
        raise LoadError(f"{api.url} already holds sites or prefixes. The sample goes only into an empty NetBox.")
    for stage in STAGES:
        started = time.monotonic()
        stage(api)
        print(f"{stage.__name__}: {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    run(load, __doc__)
