import pytest

from orchestration.text.alerts import looks_like_alert, mentions, split_question

SYSLOG = "Dec 25 11:02:13 edge-sw01 %LINK-3-UPDOWN: Interface Gi1/0/1, changed state to down"
ALERTMANAGER = "[FIRING:1] NodeDown (instance=10.0.0.6:9100 job=node severity=critical)"
GRAFANA = """**Firing**

Value: B=0
Labels:
 - alertname = Port down
 - ifName = Et3
 - instance = leaf-1.dc1.example.net:9116
Source: https://grafana-01.example.net/alerting/grafana/abc123/view?orgId=1"""
ZABBIX = """Problem started at 11:02:13 on 2026.12.25
Problem name: Interface ge-0/0/1(uplink): Link down
*Host:* gateway
Severity: High
Original problem ID: 482113"""
LIBRENMS = """Alert for device edge-sw01 - Port status up/down
Severity: critical
Timestamp: 2026-12-25 11:02:13
Faults:
#1: ifDescr = TenGigabitEthernet1/1/1;"""
NOTICE = """Dear Customer,
We will be performing planned maintenance.
Circuit ID: 12/KQGN/123456
Start: 2026-12-28 02:00 UTC
Write to noc-24@carrier.example.com.
Do you have any questions?"""
SHAPES = [
    (SYSLOG, {"edge-sw01", "Gi1/0/1"}),
    (ALERTMANAGER, {"10.0.0.6"}),
    (GRAFANA, {"Et3", "leaf-1.dc1.example.net"}),
    (ZABBIX, {"ge-0/0/1", "gateway"}),
    (LIBRENMS, {"edge-sw01", "TenGigabitEthernet1/1/1"}),
    (NOTICE, {"12/KQGN/123456"}),
    ('[FIRING:2] Probe instance="[2001:DB8::1]:9100"', {"2001:db8::1"}),
    ("[FIRING:1] Probe instance=https://web-1.dc1.example.net/health", {"web-1.dc1.example.net"}),
    ("PROBLEM: <http://sw1.dc1.example.net|sw1.dc1.example.net> is unreachable", {"sw1.dc1.example.net"}),
    ("Dec 25 11:02:13 mx1 mib2d[1873]: SNMP_TRAP_LINK_DOWN: ifIndex 526, ifName xe-0/0/5", {"mx1", "xe-0/0/5"}),
    ("Emergency maintenance\nAffected services:\n- AB-77 Oslo 10G\n- 350927\nRef: CHG0048213", {"AB-77", "350927"}),
    ("Planned maintenance on circuit AB-77 from 2026-12-28 02:00 UTC", {"AB-77"}),
    ("2026-12-26T03:12:44Z mx1 rpd[1]: NOTIFICATION sent to 192.0.2.1: Hold Timer Expired", {"mx1"}),
    ("Host edge-sw01 is DOWN - CRITICAL - Host Unreachable", {"edge-sw01"}),
    ("[Triggered] BGP session down on host:edge-sw01", {"edge-sw01"}),
    ("Incident 88213: loss of signal on AB-77 since 02:41 UTC", {"AB-77"}),
    ("Dear customer, we have detected a fault on circuit AB-77.", {"AB-77"}),
]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("alert", "identifiers"), SHAPES)
def test_the_usual_shapes_are_alerts_and_give_up_their_identifiers(alert, identifiers, ending):
    pasted = alert.replace("\n", ending)
    assert looks_like_alert(pasted)
    assert split_question(pasted) == ("", alert)
    assert {mention.text for mention in mentions(pasted) if mention.sure} == identifiers


@pytest.mark.parametrize(
    "question",
    [
        "edge-sw01",
        "edge-sw01 is down, what depends on it?",
        "edge-sw01 is down\nwho do I call?",
        "the carrier has a planned maintenance for AB-77, which router does that hit",
        "scheduled maintenance on edge-sw01 at 02:00 UTC, which vms are affected",
        "what changed since 2026-12-20 02:00 during the maintenance window?",
        "problem: which devices are offline",
        "circuit id AB-77",
        "devices with severity: critical",
        "host: edge-sw01",
        "",
    ],
)
def test_an_ordinary_question_is_not_an_alert(question):
    assert not looks_like_alert(question)


@pytest.mark.parametrize("alert", [SYSLOG, ALERTMANAGER, ZABBIX])
@pytest.mark.parametrize("layout", ["{q}\n{a}", "{a}\n\n{q}", "{q} {a}", "{a} {q}", "{q} ```{a}```", "```{a}``` {q}"])
def test_a_question_is_split_from_the_alert_wherever_it_was_typed(alert, layout):
    text = layout.format(q="who do I call?", a=alert)
    assert split_question(text) == ("who do I call?", alert)
    assert looks_like_alert(text)


@pytest.mark.parametrize("request_", ["what's this?", "can you take a look at this:", "triage"])
def test_asking_what_an_alert_is_counts_as_no_question(request_):
    assert split_question(f"{request_}\n{SYSLOG}") == ("", SYSLOG)


def test_a_netmask_or_a_version_is_no_address():
    assert not mentions("mask 255.255.255.0, Software 17.9.4.1")


def test_a_bare_number_is_a_possible_circuit_only_in_a_text_about_circuits():
    assert not mentions("Problem ID 350927")
    assert [mention.text for mention in mentions("Fibre cut affects 350927")] == ["350927"]
