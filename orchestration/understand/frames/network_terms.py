"""Engineers' terms for what NetBox records as a field or a filter: VIPs, loopbacks, NAT, route targets, TCP ports."""

from collections.abc import Iterator
from dataclasses import replace

from orchestration.objects.type_names import (
    ADDRESS,
    CONSOLE_PORT,
    DEVICE,
    INTERFACE,
    PREFIX,
    SERVICE,
    TERMINATION,
    TUNNEL,
    VM,
    VRF,
)
from orchestration.understand.combining import Condition, Tests, narrowed
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import frame
from orchestration.understand.frames.names import Names
from orchestration.understand.meanings import Linked, Name, Query, Run, Test, Things
from orchestration.understand.relating import by_name
from orchestration.understand.words.spans import Span

_SHARED_ADDRESSES = ("vip", "vrrp", "hsrp", "glbp", "carp")
_HIGHEST_PORT = 65_535


@frame("head", "vips|virtual ips|(vip|virtual ip) {plural=false}")
def _virtual_addresses(context: Context, plural: bool = True) -> Iterator[Things]:
    yield Things(ADDRESS, (Test("role", _SHARED_ADDRESSES),), plural=plural)


@frame("head", "loopbacks|loopback {plural=false}")
def _loopbacks(context: Context, plural: bool = True) -> Iterator[Things]:
    """Some estates give these addresses a role, and others only put them on an interface called lo0."""
    ports = Things(INTERFACE, (Test("name", ("lo0", "loopback"), "starts"),), origin="fact")
    yield Things(ADDRESS, (Test("role", ("loopback",), checked=True),), plural=plural)
    if not plural:
        yield Things(ADDRESS, (Test("interface", (Linked(ports),), checked=True),), plural=plural)


@frame("question", "[a] (next [<free>]|first <free>|<free>) {span} [ip|address|ip address]")
def _next_for_a_purpose(context: Context, span: Span) -> Iterator[Run]:
    """`next free loopback`: an address out of the prefixes with that role."""
    directory = context.turn.directory
    roles = directory.called(span.text, ["ipam.role"]) or directory.called(f"{span.text}s", ["ipam.role"])
    names_an_address = span.key == "loopback" or span.end < len(context.sentence.tokens)
    if roles and names_an_address:
        tests = (Test("role", (Name(span.text, tuple(roles)),), checked=True), Test("status", ("active",)))
        yield Run("free_addresses", (Things(PREFIX, tests),))


@frame("bare", "[all] (nats|nat (mappings|translations|entries|addresses|ips)|natted (addresses|ips)) {+after}*")
def _translations(context: Context, after: tuple[Condition, ...] = ()) -> Iterator[Query]:
    outside = Things(ADDRESS, (Test("nat_inside", op="empty", negate=True),))
    # An outside address is on no device, so a place or a host could only be said of the inside one.
    for things in narrowed(context, outside, after):
        if all(test.field in ("nat_inside", "parent", "vrf", "tenant") for test in things.tests):
            yield Query(things, {"fields": ["nat_inside", "description"]})


@frame("question", "(nat|natted|outside|nat outside|(public|external) {doubtful=true}) (ip|address) (of|for) {name}")
def _outside_address(context: Context, name: Name, doubtful: bool = False) -> Iterator[Query]:
    """A public address may as well be on one of its own interfaces."""
    for inside in narrowed(context, Things(ADDRESS), [by_name(context, [name], types=(DEVICE, VM))]):
        translated = inside.also(Test("nat_outside", op="empty", negate=True))
        yield Query(translated, {"fields": ["nat_outside"]}, doubtful=doubtful)


@frame("verb", "((import|imports) {field=import_target}|(export|exports) {field=export_target}) {names}")
@frame("phrase", "(importing {field=import_target}|exporting {field=export_target}) {names}")
def _with_a_route_target(context: Context, field: str, names: Names) -> Iterator[Condition]:
    targets = tuple(member.of_type("ipam.routetarget") for member in names.members)
    if all(target.found for target in targets) and names.joined in ("", "or"):
        yield lambda things: [(Test(field, targets),)] if f"{field}_id" in context.type_of(things).filters else []


@frame("question", "(who|what) (imports {field=import_target}|exports {field=export_target}) {names}")
def _users_of_a_route_target(context: Context, field: str, names: Names) -> Iterator[Query]:
    for condition in _with_a_route_target(context, field, names):
        for kind in (VRF, "vpn.l2vpn"):
            yield from (Query(Things(kind, (replace(test, checked=True),))) for [test] in condition(Things(kind)))


@frame("bare", "(cross connects|xconnects|x connects) {+after}*")
def _cross_connects(context: Context, after: tuple[Condition, ...] = ()) -> Iterator[Query]:
    for things in narrowed(context, Things(TERMINATION, (Test("xconnect_id", op="empty", negate=True),)), after):
        yield Query(things, {"fields": ["circuit", "xconnect_id", "pp_info"]})


@frame("tcp_port", "[tcp {protocol=tcp}|udp {protocol=udp}] port {number:integer}")
@frame("tcp_port", "(tcp {protocol=tcp}|udp {protocol=udp}) {number:integer}")
def _tcp_port(context: Context, number: int, protocol: str = "") -> Iterator[Tests]:
    if number <= _HIGHEST_PORT:
        yield (Test("port", (number,)), *([Test("protocol", (protocol,))] if protocol else []))


@frame("phrase", "(on|using|listening on) {tests:tcp_port}")
@frame("verb", "((listen|listens|run|runs) on|use|uses) {tests:tcp_port}")
def _on_a_tcp_port(context: Context, tests: Tests) -> Iterator[Condition]:
    yield lambda things: [tests] if things.type == SERVICE else []


@frame("question", "(what|who|anything|is anything) (is listening|listening|listens) on {tests:tcp_port} {+after}*")
def _listeners(context: Context, tests: Tests, after: tuple[Condition, ...] = ()) -> Iterator[Query]:
    yield from map(Query, narrowed(context, Things(SERVICE, tests), after))


@frame("before", "{span}")
def _encapsulated(context: Context, span: Span) -> Iterator[Condition]:
    """`ipsec` stands for both of its modes."""

    def condition(things: Things) -> Iterator[Tests]:
        choices = context.type_of(things).fields["encapsulation"].choices if things.type == TUNNEL else {}
        if values := tuple(value for value in choices if value.partition("-")[0] == span.key):
            yield (Test("encapsulation", values),)

    if span.key in ("ipsec", "gre", "wireguard", "openvpn", "l2tp", "pptp"):
        yield condition


@frame("head", "console (connection|cable|access)")
def _console_connections(context: Context) -> Iterator[Things]:
    yield Things(CONSOLE_PORT, (Test("cabled", (True,)),), plural=False)
