"""A recorded NetBox, served on loopback for `--sample`, the demo and the tests. See docs/sample.md."""

from bot.sample.server import sample_netbox

__all__ = ["sample_netbox"]
