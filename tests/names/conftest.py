from tests.netbox.conftest import clock, connect, gateway_to, no_retry_pauses, standin  # noqa: F401 (fixtures)
