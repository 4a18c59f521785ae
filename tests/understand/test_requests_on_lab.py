import pytest

from orchestration.assistant import open_assistant
from tests.netbox_forms import form_values

REQUESTS = {
    "set zrh-fw01 to offline": {"name": "zrh-fw01", "status": "Offline"},
    "move zrh-fw01 to rack A02": {"site": "Zürich DC1", "rack": "A02"},
    "change the serial of zrh-fw01 to ABC123": {"serial": "ABC123"},
    "add VLAN 40 called BACKUP in zurich": {"vid": "40", "name": "BACKUP", "site": "Zürich DC1"},
    "reserve 10.50.1.4/24": {"address": "10.50.1.4/24", "status": "Reserved"},
    "add prefix 10.50.9.0/24 in zurich": {"prefix": "10.50.9.0/24"},
}


@pytest.mark.lab
async def test_netboxs_own_forms_show_what_was_requested(lab, lab_settings):
    async with open_assistant(lab_settings) as assistant:
        for request, expected in REQUESTS.items():
            reply = await assistant.ask(request)
            shown = await form_values(lab, reply.actions[0].text)

            assert reply.kind == "refusal"
            assert {name: shown.get(name) for name in expected} == expected, request
