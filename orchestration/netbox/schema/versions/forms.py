"""What NetBox's web forms call their fields, for links that fill them in."""

from orchestration.netbox.schema.versions.fields import MEGABYTES_IN_A_GIGABYTE, field_in_gigabytes
from orchestration.netbox.schema.versions.releases import (
    NEWEST_SHAPES,
    SCOPE_KEPT_IN_ADD_FORMS,
    SCOPES,
    is_before,
    may_be_before,
)


def site_as_scope(version: str, site_id: int, type_id: str | None, *, adding: bool) -> dict[str, str]:
    """`type_id` is the id of the type dcim.site. Empty if the form would not show the site."""
    if is_before(version, SCOPES):
        return {"site": str(site_id)}
    if not type_id:
        return {}
    if not may_be_before(version, NEWEST_SHAPES):
        return {"scope_content_type": type_id, "scope_object_id": str(site_id)}
    is_kept = adding and not may_be_before(version, SCOPE_KEPT_IN_ADD_FORMS)
    return {"scope_type": type_id, "scope": str(site_id)} if is_kept else {}


def in_form_units(version: str, type_name: str, query: dict[str, str]) -> dict[str, str]:
    size = field_in_gigabytes(version, type_name)
    if size and query.get(size):
        return query | {size: f"{float(query[size]) / MEGABYTES_IN_A_GIGABYTE:.10g}"}
    return query
