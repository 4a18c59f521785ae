"""Reaching NetBox, and what is said when that fails."""

import asyncio
import datetime
import ipaddress
import json
import ssl

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import SecretStr

from orchestration.errors import BadToken, Forbidden, NetBoxError, Refused, SettingsError, Unreachable
from orchestration.principal import Principal
from tests.netbox.standin import TOKEN, StandIn, custom_field, device


def answering(standin, response, times=1000):
    left = iter(range(times))

    async def intercept(request):
        return response() if "devices" in request.path and next(left, None) is not None else None

    standin.intercept = intercept


@pytest.mark.parametrize(
    ("response", "error", "message"),
    [
        (lambda: web.json_response({"detail": "Token expired"}, status=403), BadToken, "Token expired"),
        (lambda: web.json_response({"detail": "Source IP x is not permitted"}, status=403), BadToken, "allowed IPs"),
        (lambda: web.json_response({"detail": "No permission"}, status=403), Forbidden, r"permission on dcim\.device"),
        (lambda: web.json_response({"site": ["Not a choice."]}, status=400), Refused, "site: Not a choice"),
        (lambda: web.Response(status=404), Refused, "does not serve devices"),
        (lambda: web.Response(status=500, text="Traceback"), NetBoxError, "HTTP 500"),
        (lambda: web.Response(status=503), Unreachable, "down or overloaded"),
        (lambda: web.Response(text="<html>Log in</html>", content_type="text/html"), NetBoxError, "a web page"),
        (
            lambda: web.Response(text='{"count": 6, "resu', content_type="application/json"),
            NetBoxError,
            "complete JSON",
        ),
        (lambda: web.json_response({"hello": 1}), NetBoxError, "not a page"),
    ],
)
async def test_a_failure_names_its_cause_and_is_never_an_empty_result(standin, netbox, response, error, message):
    answering(standin, response)
    with pytest.raises(error, match=message) as raised:
        await netbox.count("dcim.device", {})
    assert type(raised.value) is error


async def test_a_passing_failure_is_retried(standin, netbox):
    answering(standin, lambda: web.Response(status=502), times=2)
    assert await netbox.count("dcim.device", {}) == 6


async def test_a_slow_netbox_is_given_up_on(standin, connect):
    async with connect(standin.url, request_seconds=1) as netbox:
        standin.intercept = lambda request: asyncio.Event().wait()
        with pytest.raises(Unreachable, match="NetBox did not answer within 1 sec"):
            await netbox.count("dcim.device", {})


async def test_a_redirect_is_not_followed(standin, netbox):
    async with StandIn().serving() as elsewhere:
        answering(standin, lambda: web.Response(status=302, headers={"Location": f"{elsewhere.url}/api/dcim/devices/"}))
        with pytest.raises(NetBoxError, match="redirect"):
            await netbox.count("dcim.device", {})
        assert elsewhere.requests == []


async def test_the_gateway_opens_while_netbox_is_down_and_works_once_it_is_up(standin, gateway_to):
    async def down(request):
        request.transport.close()

    standin.intercept = down
    async with gateway_to(standin.url) as gateway:
        assert standin.requests == []
        with pytest.raises(Unreachable, match="NETBOX_URL"):
            await gateway.open(Principal())
        standin.intercept = None
        assert await (await gateway.open(Principal())).count("dcim.device", {}) == 6


async def test_netbox_under_a_sub_path_is_reached_and_a_missing_one_is_named(connect):
    async with StandIn().serving("/netbox") as standin:
        async with connect(f"{standin.url}/api/") as netbox:
            assert await netbox.count("dcim.device", {}) == 6
        with pytest.raises(NetBoxError, match="sub-path"):
            async with connect(standin.url.removesuffix("/netbox")):
                pass


async def test_a_netbox_on_loopback_is_not_sought_through_a_proxy(standin, connect, monkeypatch, free_port):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port}")
    async with connect(standin.url) as netbox:
        assert await netbox.count("dcim.device", {}) == 6


async def test_each_principal_reads_with_its_own_token(standin, gateway_to):
    standin.tokens.add("Token " + "1" * 40)
    async with gateway_to(standin.url) as gateway:
        principals = [Principal(), Principal(token=SecretStr("Token " + "1" * 40))]
        for principal in principals:
            netbox = await gateway.open(principal)
            assert netbox.scope == gateway.scope_of(principal)
            await netbox.count("dcim.device", {})
        for wrong in ("nbt_wrong.token", "nbt_pasted…", " "):
            with pytest.raises(BadToken) as raised:
                await gateway.open(Principal(token=SecretStr(wrong)))
            assert "nbt_" not in str(raised.value)
    sent = [request.headers["Authorization"] for request in standin.asked("dcim/devices")]
    assert sent == [f"Bearer {TOKEN}", "Token " + "1" * 40]


async def test_an_empty_personal_token_never_falls_back_to_the_bots(standin, gateway_to):
    async with gateway_to(standin.url) as gateway:
        await gateway.open(Principal())
        with pytest.raises(BadToken):
            await gateway.open(Principal(token=SecretStr("")))


async def test_secrets_are_removed_at_any_depth_even_if_netbox_sends_them_unasked(standin, connect):
    standin.honours_fields = False
    standin.tables["extras/custom-fields"] = [
        custom_field(1, "admin_password", "text"),
        custom_field(2, "team", "text"),
    ]
    custom = {"admin_password": "SECRET", "snmpCommunity": "SECRET", "team": "ops", "extra": [{"api-key": "SECRET"}]}
    standin.tables["dcim/devices"] = [device(1, config_context={"a": "SECRET"}, custom_fields=custom)]
    standin.log_change("wireless.wirelesslan", 1, {"ssid": "a", "auth_psk": "SECRET"}, {"custom_fields": custom})
    standin.log_change("extras.configcontext", 1, None, {"name": "ntp", "data": {"a": "SECRET"}})
    standin.log_change("users.token", 1, {"key": "SECRET"}, {})
    async with connect(standin.url) as netbox:
        read = [
            await netbox.get("dcim.device", 1),
            await netbox.all("core.objectchange", {}, fields=["prechange_data"]),
        ]
        assert "SECRET" not in json.dumps(read)
        assert (read[0]["custom_fields"]["team"], read[1][0]["prechange_data"]) == ("ops", {"ssid": "a"})
        assert list(netbox.schema.types["dcim.device"].custom_fields) == ["team"]
        for attempt in (
            netbox.get("dcim.device", 1, fields=["config_context"]),
            netbox.all("wireless.wirelesslan", {}, fields=[], order=["auth_psk"]),
            netbox.count("users.token", {}),
        ):
            with pytest.raises(Refused, match="secrets"):
                await attempt


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=stand-in")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    path = tmp_path / "netbox.pem"
    path.write_bytes(
        builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


async def test_a_private_certificate_needs_the_ca_bundle(connect, certificate):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate)
    async with StandIn().serving(tls=tls) as standin:
        async with connect(standin.url, ca_bundle=certificate) as netbox:
            assert await netbox.count("dcim.device", {}) == 6
        for bundle, error in ((None, Unreachable), (certificate.with_name("missing.pem"), SettingsError)):
            with pytest.raises(error, match="NETBOX_BOT_CA_BUNDLE"):
                async with connect(standin.url, ca_bundle=bundle):
                    pass
