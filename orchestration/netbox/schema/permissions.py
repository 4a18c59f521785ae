"""What one of NetBox's permissions allows."""

from orchestration.netbox.schema.types import Object


def grants_view(permission: Object) -> bool:
    return bool(permission["enabled"]) and "view" in permission["actions"]
