"""What never leaves NetBox through the bot: keys, passwords and config contexts."""

import re
from functools import lru_cache
from typing import Any

from orchestration.netbox.schema.types import CHANGES, Object, Schema

_SECRET_NAME = re.compile(
    r"secret(?!ar)|passw(or)?d|passphrase|passcode|credential|preshared|snmp.*community|community_?string"
    r"|(^|_)(psk|pwd|token|(ro|rw|read|write)_community)s?(_|$)|(^|_)pass$"
    r"|(api|auth|access|private|shared|licen[cs]e|encryption|md5|wpa|tacacs|radius|ssh|enable)_?key"
    r"|^(config_context|local_context_data|_config_context_data|additional_headers|plaintext|ciphertext)$"
)
# Names that are secret, or hold free-form data that often is, on these types only.
_SECRET_FIELDS = {
    "core.datafile": {"data"},
    "core.datasource": {"parameters"},
    "core.job": {"data", "log_entries", "error"},
    "extras.configcontext": {"data"},
    "extras.configtemplate": {"template_code", "environment_params"},
    "extras.eventrule": {"action_data"},
    "extras.exporttemplate": {"template_code", "environment_params"},
    "extras.script": {"result", "vars"},
    "extras.webhook": {"body_template", "payload_url"},
}
# NetBox's own fields are known. What a plugin keeps under one of these names is not.
_SECRET_OF_A_PLUGIN = re.compile(r"(^|_)(key|pin|md5|hash|otp|totp|seed|salt|pw)s?$|(^|_)key_(string|value|data|text)$")
_OWN_APPS = frozenset("circuits core dcim extras ipam tenancy users virtualization vpn wireless".split())
_HIDDEN_TYPES = {"users.token"}
_CONTAINERS = (dict, list)
_SNAPSHOTS = ("prechange_data", "postchange_data")


@lru_cache(maxsize=4096)
def _secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name).lower()
    return bool(_SECRET_NAME.search(words))


def is_secret(object_type: str, name: str) -> bool:
    """Whether a field, filter or custom field of this name may hold or reveal a secret."""
    name = name.partition("__")[0].removeprefix("cf_")
    if is_of_a_plugin(object_type) and _SECRET_OF_A_PLUGIN.search(name.lower().replace(" ", "_")):
        return True
    return _secret_name(name) or name in _SECRET_FIELDS.get(object_type, ())


def is_of_a_plugin(object_type: str) -> bool:
    return bool(object_type) and object_type.partition(".")[0] not in _OWN_APPS


def is_secret_noun(noun: str) -> bool:
    """Whether a plugin's type says by its name that its objects are secrets: a credential, but no credential role."""
    words = noun.lower().split()
    return _secret_name(words[-1]) or (_secret_name(" ".join(words[-2:])) and words[-1] in ("key", "community"))


def is_hidden(object_type: str) -> bool:
    """Whether objects of this type are secrets as a whole."""
    return object_type in _HIDDEN_TYPES or object_type.endswith((".secret", ".userkey", ".sessionkey"))


def scrub(object_type: str, item: Any) -> None:
    """Remove the secrets from one object of a type, in place and at any depth."""
    for name in _SECRET_FIELDS.get(object_type, ()):
        item.pop(name, None)
    if object_type == "extras.customfield" and _secret_name(item.get("name", "secret")):
        item.pop("default", None)
    if is_of_a_plugin(object_type):
        _scrub_plugin_names(object_type, item)
    if object_type == CHANGES:
        changed = item.get("changed_object_type") or ""
        for snapshot in filter(None, map(item.get, _SNAPSHOTS)):
            if is_hidden(changed):
                snapshot.clear()
            scrub(changed, snapshot)
    _scrub_names(item)


def _scrub_plugin_names(object_type: str, value: Any) -> None:
    if isinstance(value, dict):
        # The default of a field that a plugin defines is as secret as that field.
        may_be_secret = not isinstance(value.get("default"), bool) and is_secret(
            object_type, str(value.get("name", "pin"))
        )
        default = ["default"] if may_be_secret else []
        for name in [*default, *(name for name in value if is_secret(object_type, name))]:
            value.pop(name, None)
        value = value.values()
    for inner in value:
        if isinstance(inner, _CONTAINERS):
            _scrub_plugin_names(object_type, inner)


def keep_to_the_api(schema: Schema, change: Object) -> None:
    """A snapshot has every column of a plugin's object, also those that the plugin keeps out of its API."""
    changed = change.get("changed_object_type") or ""
    if not is_of_a_plugin(changed):
        return
    fields = schema.types[changed].fields if changed in schema.types else {}
    for snapshot in filter(None, map(change.get, _SNAPSHOTS)):
        for name in snapshot.keys() - fields.keys():
            del snapshot[name]
    if changed in schema.withheld:
        change |= {"changed_object": None, "object_repr": "(withheld)"}


def _scrub_names(value: Any) -> None:
    if isinstance(value, dict):
        for name in [name for name in value if _secret_name(name)]:
            del value[name]
        value = value.values()
    for inner in value:
        if isinstance(inner, _CONTAINERS):
            _scrub_names(inner)
