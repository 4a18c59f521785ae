"""Questions whose answers rest on something that NetBox has changed since 4.0. After adding one, record again."""

from tests.true_answers import TRUE_ANSWERS
from tests.truth import Truth

VERSIONS = ("4.0.11", "4.2.9", "4.4.10")

AS_ON_THE_NEWEST = (
    "ams-esx-04 is down",
    "%LINK-3-UPDOWN: mal-sw-02 Interface Gi1/0/1, changed state to down",
    "what changed on ams-leaf-01?",
    "changes at Malmö in the last 7 days",
    "which devices were deleted in the last 30 days?",
    "gateway for 10.20.10.0/24",
    "devices with no support plan",
    "devices whose warranty ends before 2027-01-01",
    "devices tagged pci and monitored",
    "services on app1.prod",
    "vlan groups at Dublin",
    "trace ams-leaf-01 Et25",
    "trace NL-IPT-10041",
    "sites with one circuit",
    "uncabled circuits",
    "contacts by group",
    "contacts in Suppliers",
)
ON_EVERY_RELEASE = {
    "what happened to mtl-ap-04?": Truth(shows=["marcus", "mtl-ap-04", "deleted"]),
    "devices whose support plan is not 24x7": Truth(total=38),  # 13 on the other plan, and 25 with none
    "how many devices have a support plan?": Truth(total=42),
    "disk of payroll-01": Truth(headline=["200,000 MB"]),
    "vms with more than 400 GB of disk": Truth(objects=["billing-01", "metrics-01"]),
    "mac address of ams-db-01": Truth(total=1, shows=["00:00:5E:00:53:A3", "eno1"]),
    "how full is 10.23.50.100-149?": Truth(headline=["0.0%", "50 free"], never=["populated"]),
}
RANGES_FILL_THEIR_PREFIX = {
    "how full is 10.23.50.0/24?": Truth(headline=["19.7%", "204 free"]),
    "next 100 free ips in 10.23.50.0/24": Truth(headline=["10.23.50.150/24"], never=["populated"]),
}
ADD_A_PREFIX = "add prefix 10.20.40.0/24 in Amsterdam"
PREFIX_FORM = "/ipam/prefixes/add/?prefix=10.20.40.0/24"
PAYROLL_FORM = "/virtualization/virtual-machines/6/edit/"
SCOPE_LEFT_TO_THE_USER = Truth(kind="refusal", form=PREFIX_FORM, shows=["Choose Amsterdam as the scope"])
ON_ONE_RELEASE = {
    "4.0.11": {
        **RANGES_FILL_THEIR_PREFIX,
        ADD_A_PREFIX: Truth(kind="refusal", form=f"{PREFIX_FORM}&site=1"),
        "set payroll-01 disk to 300 GB": Truth(kind="refusal", form=f"{PAYROLL_FORM}?disk=300"),
        "virtual circuits": Truth(kind="unsure", headline=["NetBox 4.0.11 has no virtual circuits"]),
        "serial of payroll-01": Truth(kind="unsure", headline=["NetBox 4.0.11 gives no serial for virtual machines"]),
        "racks made by Dell": Truth(kind="unsure", headline=["cannot find racks by manufacturer"]),
    },
    "4.2.9": {
        **RANGES_FILL_THEIR_PREFIX,
        ADD_A_PREFIX: SCOPE_LEFT_TO_THE_USER,
        "active l2vpns": Truth(kind="unsure", headline=["NetBox 4.2.9 gives no status for L2VPNs"]),
    },
    "4.4.10": {
        ADD_A_PREFIX: SCOPE_LEFT_TO_THE_USER,
        "rack groups": Truth(kind="unsure", headline=["NetBox 4.4.10 has no rack groups"]),
    },
}


def true_answers(version):
    return {thread: TRUE_ANSWERS[thread] for thread in AS_ON_THE_NEWEST} | ON_EVERY_RELEASE | ON_ONE_RELEASE[version]
