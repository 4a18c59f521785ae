"""What NetBox's web forms call their fields, for links that fill them in."""

from orchestration.netbox.schema.versions.fields import MEGABYTES_IN_A_GIGABYTE, field_in_gigabytes
from orchestration.netbox.schema.versions.releases import NEWEST_SHAPES, SCOPES, is_before, release


def site_as_scope(version: str, site_id: int, type_id: str | None) -> dict[str, str]:
    """`type_id` is the id of the type dcim.site. Empty if it is needed and not known, or the release is not."""
    if is_before(version, SCOPES):
        return {"site": str(site_id)}
    if not (type_id and release(version)):
        return {}
    if is_before(version, NEWEST_SHAPES):
        return {"scope_type": type_id, "scope": str(site_id)}
    return {"scope_content_type": type_id, "scope_object_id": str(site_id)}


def in_form_units(version: str, type_name: str, query: dict[str, str]) -> dict[str, str]:
    size = field_in_gigabytes(version, type_name)
    if size and query.get(size):
        return query | {size: f"{float(query[size]) / MEGABYTES_IN_A_GIGABYTE:.10g}"}
    return query
