"""The words for one NetBox's types, fields and choices: its own schema, plus what engineers call them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from cachetools import LRUCache, cached

from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.type_names import ADDRESS, DEVICE, VM
from orchestration.understand.words.tokens import phrase_key

# Singular forms; a trailing * marks a word that stands for many as it is.
_TYPE_WORDS = {
    DEVICE: "box|asset|dev|gear*|equipment*|kit*|hardware*|appliance|physical device|network device|host|machine|"
    "network equipment*|network gear*",
    VM: "vm|guest|virtual server",
    ADDRESS: "ip|address|addr|ip addr|addy",
    "dcim.interface": "port|iface|intf|int|nic|switch port|switchport|device interface|network port",
    "virtualization.vminterface": "vm interface|vm nic|virtual nic|vnic|virtual machine interface",
    "virtualization.virtualdisk": "disks*",
    "dcim.poweroutlet": "outlet|socket",
    "dcim.powerport": "psu|power supply|power inlet",
    "dcim.powerfeed": "feed",
    "dcim.rack": "cabinet|cab",
    "dcim.devicetype": "model|device model|hardware model",
    "dcim.devicerole": "role",
    "dcim.manufacturer": "vendor|maker|brand",
    "dcim.macaddress": "mac",
    "dcim.module": "line card|linecard",
    "dcim.platform": "os|operating system",
    "dcim.virtualchassis": "stack",
    "ipam.prefix": "subnet|network|cidr|ip prefix|pfx|child prefix",
    "ipam.iprange": "range|address range",
    "ipam.role": "ipam role|prefix role|vlan role",
    "circuits.provider": "carrier|isp|telco|circuit provider",
    "circuits.provideraccount": "account number",
    "ipam.routetarget": "rt",
    "circuits.circuit": "wan link|wan circuit|ckt|cct",
    "wireless.wirelesslan": "ssid|wlan|wifi network|wireless network",
}
# A word may stand for several fields: a type uses the first that it has.
_FIELD_WORDS = {
    "serial": "chassis serial|serial number|serial no|serial num|s/n|sn|service tag|serial #",
    "asset_tag": "asset number|asset id",
    "primary_ip": "ip|ip address|address|addr|mgmt ip|management ip|mgmt address|management address|mgmt ip address|"
    "management ip address|primary ip address|primary address|ip addr|main ip|mgmt addr",
    "primary_ip4": "ipv4|v4|ipv4 address|v4 address|primary ipv4|primary ipv4 address|v4 ip",
    "primary_ip6": "ipv6|v6|ipv6 address|v6 address|primary ipv6|primary ipv6 address|v6 ip",
    "oob_ip": "oob|oob address|out of band ip|out of band address|oob ip address",
    "physical_address": "address|street address|postal address|mailing address",
    "shipping_address": "delivery address",
    "address": "ip|ip address",
    "device_type": "model|hardware model|device model|type|hardware|kind",
    "manufacturer": "vendor|make|maker|brand|mfr|mfg",
    "provider": "carrier|isp|telco|vendor|service provider",
    "platform": "os|operating system",
    "type": "kind|circuit type|cable type|interface type|port type",
    "position": "u|rack unit|rack position|unit|ru|u position|slot",
    "u_height": "height|u|size|height unit|rack unit|unit|ru",
    "memory": "ram|mem",
    "vcpus": "vcpu|cpu|cpus|cpu count|vcpu count|virtual cpu",
    "disk": "disk size|disk space|storage",
    "device": "host|hypervisor|hypervisor host|physical host|physical server|box",
    "virtual_machine": "vm",
    "virtual_chassis": "stack",
    "parent_device": "chassis|enclosure",
    "tenant": "owner|customer",
    "status": "state",
    "dns_name": "dns|fqdn|hostname|reverse dns|ptr",
    "name": "hostname|host name",
    "mac_address": "mac",
    "vid": "vlan id|vlan number|id|vlan tag",
    "untagged_vlan": "native vlan|access vlan|vlan",
    "tagged_vlans": "vlan|allowed vlan",
    "cid": "circuit id|circuit number|id",
    "vlan.vid": "vlan id|vlan number",
    "commit_rate": "bandwidth|speed|cir|commit|committed rate|bw|committed bandwidth",
    "xconnect_id": "xconnect|cross connect|cross connect id|xc|xc id|x connect",
    "identifier": "vni|vxlan id|vc id",
    "rd": "route distinguisher",
    "auth_type": "auth|authentication|authentication type|security",
    "time_zone": "timezone|tz",
    "facility": "facility code|facility id",
    "part_number": "p/n|part no",
    "description": "desc|purpose",
    "comments": "comment",
    "tags": "tag",
    "groups": "group",
    "email": "e mail|email address|mail",
    "phone": "phone number|telephone|tel",
    "color": "colour",
    "termination_date": "end date|contract end|contract end date",
    "install_date": "installation date",
    "voltage": "volts",
    "amperage": "amps",
    "asns": "asn|as number",
    "gateway": "gw|default gateway|default gw|gateway ip|gateway address|default router",
    "ends": "end|endpoint|far end",
    "route_targets": "route target|rt",
    "import_targets": "import target|import rt|import route target",
    "export_targets": "export target|export rt|export route target",
    "optic": "transceiver|sfp|qsfp|xcvr",
    "nat_inside": "inside address|inside ip",
    "nat_outside": "outside address|outside ip",
    "site_group": "",
    "cluster_group": "",
    "cluster_type": "",
}
# Words that are a condition by themselves: the field, its value (None for "has none"), and whether that is negated.
FLAGS: dict[str, tuple[str, tuple[str | bool, ...] | None, bool]] = {
    "enabled": ("enabled", (True,), False),
    "disabled": ("enabled", (False,), False),
    "shut": ("enabled", (False,), False),
    "shutdown": ("enabled", (False,), False),
    **dict.fromkeys(["admin down", "administratively down", "administratively disabled"], ("enabled", (False,), False)),
    **dict.fromkeys(["cabled", "connected", "patched", "plugged in"], ("cabled", (True,), False)),
    **dict.fromkeys(["uncabled", "unconnected", "unpatched"], ("cabled", (False,), False)),
    **dict.fromkeys(["management only", "management", "mgmt"], ("mgmt_only", (True,), False)),
    **dict.fromkeys(["free", "unused", "available", "vacant", "spare"], ("occupied", (False,), False)),
    "trunk": ("mode", ("tagged", "tagged-all"), False),
    "physical": ("kind", ("physical",), False),
    "pool": ("is_pool", (True,), False),
    "inactive": ("status", ("active",), True),
    "powered off": ("status", ("offline",), False),
    **dict.fromkeys(["up", "online", "running", "live", "in service"], ("status", ("active",), False)),
    **dict.fromkeys(["in stock", "in inventory"], ("status", ("inventory", "stored"), False)),
    "down": ("status", ("offline", "failed"), False),
    "decom": ("status", ("decommissioning",), False),
    "being decommissioned": ("status", ("decommissioning",), False),
    "being provisioned": ("status", ("provisioning",), False),
    "being deprovisioned": ("status", ("deprovisioning",), False),
    **dict.fromkeys(["racked", "mounted", "rack mounted"], ("rack", None, True)),
    "unracked": ("rack", None, False),
    "named": ("name", None, True),
    "unnamed": ("name", None, False),
    "nameless": ("name", None, False),
    "unassigned": ("assigned_object", None, False),
    "assigned": ("assigned_object", None, True),
    "untagged": ("tags", None, False),
}
# Fields whose values are understood without the field's name: "offline devices".
BARE_CHOICES = ("status", "type", "role", "mode", "face", "airflow", "auth_type")
# Parts of site and company names that do not single one out: "edge routers" are not at a site called Lisbon Edge.
GENERIC = frozenset(
    "edge lab labs core branch office hosting systems inc corp corporation company ltd llc gmbh state university dc "
    "data center centre main campus remote prod production test dev hq north south east west central new old store "
    "enterprises industries trust banking bank communications networks services cloud group site primary backup "
    "facilities level port pair".split()
)
# NetBox has no field for what a device runs, so most estates add one.
_A_VERSION = re.compile(r"((sw|software|os|code|fw|firmware) )?version|firmware")
_VERSION_WORDS = (
    "version",
    "firmware",
    "firmware version",
    "software version",
    "os version",
    "code version",
)
_ENDINGS = ("end", "ends", "expires", "expiry", "expiration", "until")
_UNSPOKEN = ("display", "url", "display_url", "id", "is_active")  # the last would swallow "status is active"
_HIDDEN_APPS = ("core.", "users.")


@dataclass
class Vocabulary:
    types: dict[str, tuple[str, bool]] = field(default_factory=dict)  # word to type, and whether it is plural
    fields: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    choices: set[str] = field(default_factory=set)
    terms: dict[str, str] = field(default_factory=dict)  # "warranty", to the custom field that holds its last day

    def knows(self, key: str) -> bool:
        return key in self.types or key in self.fields or key in self.choices or key in FLAGS


def plural_of(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def choice_fields(object_type: ObjectType) -> list[str]:
    """A custom object's choices are an admin's own words, as a custom field's are, and go without the field's name."""
    is_custom = object_type.plugin is not None and "display" in object_type.plugin.identifiers
    return [name for name, spec in object_type.fields.items() if spec.choices] if is_custom else []


def choice_values(object_type: ObjectType, name: str, key: str) -> list[str]:
    """The stored values of a choice field that a word stands for. `dac` and `25g` each stand for a family."""
    custom = object_type.custom_fields.get(name.removeprefix("cf_")) if name.startswith("cf_") else None
    spec = custom.spec if custom else object_type.fields.get(name)
    choices = spec.choices if spec else {}
    exact = [value for value, label in choices.items() if key in (phrase_key(value), phrase_key(label))]
    if name != "type":
        return exact
    return [value for value in choices if value in exact or _family(key) == _type_family(value)]


def _family(key: str) -> str:
    speed = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:g|gb|gbe|ge|gig|gbps)", key)
    return ("1000base" if speed[1] == "1" else f"{speed[1]}gbase") if speed else key


def _type_family(value: str) -> str | None:
    family = value.partition("-")[0]
    return family if family.endswith("base") or family in ("dac", "smf", "mmf") else None


def is_choice(vocabulary: Vocabulary, key: str) -> bool:
    return _family(key) in vocabulary.choices


@cached(LRUCache(maxsize=64), key=id)
def _built(schema: Schema) -> tuple[Schema, Vocabulary]:
    return schema, built_from(schema)  # holding the schema keeps its id from being reused


def vocabulary_of(schema: Schema) -> Vocabulary:
    """The built-in words. `plugin_words` has the rest."""
    return _built(schema)[1]


def built_from(schema: Schema, *, with_plugins: bool = False) -> Vocabulary:
    vocabulary = Vocabulary()
    object_types = [each for each in schema.types.values() if not each.name.startswith(_HIDDEN_APPS)]
    own_types = [each for each in object_types if not each.plugin]
    for name, words in _TYPE_WORDS.items():
        for word in words.split("|") if name in schema.types else ():
            vocabulary.types[word.rstrip("*")] = (name, word.endswith("*"))
            vocabulary.types[plural_of(word.rstrip("*"))] = (name, True)
    for each in sorted(own_types, key=lambda each: not each.name.startswith("dcim.")):
        vocabulary.types.setdefault(phrase_key(each.plural), (each.name, True))
        vocabulary.types.setdefault(phrase_key(each.singular), (each.name, False))

    def name_field(word: str, name: str) -> None:
        for form in (word, plural_of(word)) if not word.endswith(("ed", " by")) else (word,):
            if word and form != "us" and name not in vocabulary.fields[form]:
                vocabulary.fields[form].append(name)

    for each in object_types if with_plugins else own_types:
        for name, spec in each.fields.items():
            if name[0] != "_" and not name.endswith("_count") and name not in _UNSPOKEN:
                name_field(phrase_key(name), name)
            if name in BARE_CHOICES or name in choice_fields(each):
                vocabulary.choices |= {phrase_key(text) for pair in spec.choices.items() for text in pair}
                vocabulary.choices |= {family for value in spec.choices if (family := _type_family(value))}
        for custom in each.custom_fields.values():
            for word in {phrase_key(custom.name), phrase_key(custom.label)}:
                forms = [word, *(_VERSION_WORDS if _A_VERSION.fullmatch(word) else ())]
                if custom.spec.kind == "date" and (term := term_ended_by(word)):
                    vocabulary.terms[term] = f"cf_{custom.name}"
                    forms += [f"end of {term}", *(f"{term} {ending}" for ending in _ENDINGS)]
                for form in [*forms, *(f"{form} date" for form in forms if custom.spec.kind == "date")]:
                    name_field(form, f"cf_{custom.name}")
            vocabulary.choices |= {phrase_key(text) for pair in custom.spec.choices.items() for text in pair}
    for name, words in _FIELD_WORDS.items():
        for word in (phrase_key(name), *words.split("|")):
            name_field(word, name)
    vocabulary.fields = dict(vocabulary.fields)
    vocabulary.choices = {key for key in vocabulary.choices if key and not key.isdigit()}
    return vocabulary


def term_ended_by(field_name: str) -> str | None:
    """`warranty` for "warranty ends", "warranty end date" or "end of warranty"."""
    name = field_name.removesuffix(" date")
    term, _, last = name.rpartition(" ")
    if term and last in _ENDINGS:
        return term
    return name.removeprefix("end of ") if name.startswith("end of ") else None
