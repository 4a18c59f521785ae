"""Conditions with a value: a choice, a number with its unit, or text to match."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from orchestration.netbox.schema.types import FieldSpec, ObjectType
from orchestration.objects.attributes import spec_of
from orchestration.objects.plugin_links import links, routes
from orchestration.objects.type_names import ADDRESS, CABLE, CIRCUIT, DEVICE, PREFIX, RACK, VLAN, name_field
from orchestration.steps import Operator
from orchestration.understand.combining import Condition, Tests, negated
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import FUNCTION_WORDS, GRAMMAR, frame
from orchestration.understand.frames.names import Names
from orchestration.understand.meanings import Test, Things
from orchestration.understand.plugin_relating import by_a_records_date
from orchestration.understand.relating import by_name
from orchestration.understand.words.amounts import Amount
from orchestration.understand.words.spans import Span
from orchestration.understand.words.tokens import phrase_key
from orchestration.understand.words.vocabulary import BARE_CHOICES, FLAGS, choice_fields, choice_values

Value = Callable[[Things, str, FieldSpec], Iterable[Tests]]  # each way in which its words are a value of that field

# After a number or "empty", these are an amount of space and no position.
SPACE = ("u", "unit", "units", "ru", "rack unit", "rack units", "slot", "slots")
# The field that an amount is about when none is named: "48U racks", "circuits over 5 Gbps".
_MEASURED_BY = {RACK: "u_height", DEVICE: "u_height", "dcim.devicetype": "u_height", CIRCUIT: "commit_rate"}

GRAMMAR.name(
    equals="is|are|=|,|of|set to|is set to|equal to|equals",
)


@dataclass(frozen=True)
class Bound:
    """`more than 8 GB`, `8`, or two limits for `between 2 and 4`."""

    limits: tuple[tuple[Operator, Amount], ...]

    def as_counts(self) -> tuple[int, int | None] | None:
        """The least and the most that it allows, if it is about a number of things."""
        least, most = 0, None
        for op, amount in self.limits:
            if amount.unit or not amount.number.is_integer():
                return None
            count = int(amount.number)
            least = {"gt": count + 1, "gte": count, "is": count}.get(op, least)
            most = {"lt": count - 1, "lte": count, "is": count}.get(op, most)
        return (least, most) if most is None or least <= most else None


@frame("amount", "{span}")
def _amount(context: Context, span: Span) -> Iterator[Amount]:
    if span.amount:
        yield span.amount


@frame(
    "bound",
    "[(>|more than|over|above|greater than|larger than|bigger than|higher than|exceeding) {op=gt}|"
    "(>=|at least|minimum|min|no less than|no fewer than|a minimum of) {op=gte}|(<|less than|fewer than|under|below|"
    "smaller than|lower than) {op=lt}|(<=|at most|up to|no more than) {op=lte}|only|just] {amount}",
    "{amount} ((plus_sign|or more|or higher|or above|or greater) {op=gte}|"
    "(or less|or fewer|or lower|or below) {op=lte})",
)
def _bound(context: Context, amount: Amount, op: Operator = "is") -> Iterator[Bound]:
    yield Bound(((op, amount),))


@frame("bound", "[only|just] a single")
def _just_one(context: Context) -> Iterator[Bound]:
    if not context.sentence.says("not a single", "not have a single", "without a single"):
        yield Bound((("is", Amount(1.0)),))


@frame("bound", "between {low:amount} and {high:amount}")
def _between(context: Context, low: Amount, high: Amount) -> Iterator[Bound]:
    low = replace(low, unit=low.unit or high.unit)
    if low.unit != high.unit or low.number < high.number:
        yield Bound((("gte", low), ("lte", high)))


def _compared(field: str, bound: Bound) -> Iterator[Tests]:
    tests = []
    for op, amount in bound.limits:
        if not (stored := amount.stored_as(field)):
            return
        # Where an amount can be stored as either of two numbers, both count as equal to it.
        values = stored if op == "is" else stored[-1:] if op in ("gt", "lte") else stored[:1]
        tests.append(Test(field, tuple(values), op, checked=field == "speed"))  # most record only a port's type
    yield tuple(tests)


@frame("value", "{bound}")
def _number(context: Context, bound: Bound) -> Iterator[Value]:
    yield lambda _, field, spec: _compared(field, bound) if spec.kind == "number" else []


@frame("having", "{bound} [of] {field:span} [(or more) {op=gte}|(or less|or fewer) {op=lte}]")
@frame("before", "{bound} {field:span}")
def _number_then_field(context: Context, bound: Bound, field: Span, op: Operator = "is") -> Iterator[Condition]:
    if field.key in SPACE:
        return
    if op == "is" or [limit for limit, _ in bound.limits] == ["is"]:
        [value] = _number(context, bound if op == "is" else Bound(((op, bound.limits[0][1]),)))
        yield from _field_and_value(context, field, value)


@frame("before", "{bound}")
@frame("phrase", "[of] {bound} [tall|high]", "(taller than {op=gt}|shorter than {op=lt}) {bound} {field=u_height}")
@frame("phrase", "(faster than {op=gt}|slower than {op=lt}) {bound} {field=commit_rate}")
def _by_its_unit(context: Context, bound: Bound, op: Operator = "is", field: str = "") -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        measured = _MEASURED_BY.get(things.type)
        # "Devices above 20U" may be about their position.
        is_in_doubt = things.type == DEVICE and not field and bound.limits[0][0] != "is"
        if measured and field in ("", measured) and not is_in_doubt:
            yield from _compared(measured, bound if op == "is" else Bound(((op, bound.limits[0][1]),)))

    if all(amount.unit for _, amount in bound.limits) and (op == "is" or bound.limits[0][0] == "is"):
        yield condition


@frame("choices", "[either] {+spans:span} ((,|[,] or|[,] and|nor|/) {+spans:span})*")
def _choices(context: Context, spans: tuple[Span, ...]) -> Iterator[tuple[str, ...]]:
    # "With offline and failed devices" may ask for some of each.
    in_doubt = (
        len(spans) > 1 and context.sentence.tokens[spans[-1].start - 1].key == "and" and _is_held(context, spans[0])
    )
    if all(span.choice for span in spans) and not in_doubt and not _is_an_ordinary_word(context, spans[0]):
        yield tuple(span.key for span in spans)


def _is_an_ordinary_word(context: Context, span: Span) -> bool:
    """ "VMs live in Lisbon", "pull the VMs up", "the firewall down in Porto", "other ports"."""
    sentence = context.sentence
    follows_a_noun = any(each.noun or each.roles for each in sentence.ending_at(span.start))
    if span.key == "down":
        is_definite = not {"the", "our"}.isdisjoint(sentence.text.lower().split())
        return follows_a_noun and sentence.says("down in", "down at") and is_definite
    return (span.key in ("live", "up") and follows_a_noun) or (span.key == "other" and not sentence.says("type"))


def _is_held(context: Context, first: Span) -> bool:
    """Whether the choices stand between two nouns."""
    nouns = [span for span in context.sentence.spans if span.noun or span.roles]
    return any(span.end <= first.start for span in nouns) and any(span.start >= first.end for span in nouns)


@frame("before", "{choices}")
@frame("adjective", "{choices}")
def _bare_choice(context: Context, choices: tuple[str, ...]) -> Iterator[Condition]:
    """`offline`, `offline or failed`, `disabled`: a value whose field goes without saying."""

    def condition(things: Things) -> Iterator[Tests]:
        object_type = context.type_of(things)
        fields = [*BARE_CHOICES, *(f"cf_{name}" for name in object_type.custom_fields)]
        if object_type.plugin:
            fields = list(dict.fromkeys([*fields, *choice_fields(object_type)]))
        yield from (tests for field in fields for tests in _chosen(object_type, field, choices))
        is_about_vlans = choices == ("untagged",) and ("mode" in object_type.fields or things.type == VLAN)
        if len(choices) == 1 and choices[0] in FLAGS and FLAGS[choices[0]][0] != "status" and not is_about_vlans:
            yield from _flag(object_type, *FLAGS[choices[0]])

    yield condition


@frame("before", "{field:span}")
def _custom_flag(context: Context, field: Span) -> Iterator[Condition]:
    """`hardened devices`, where that is a yes-or-no custom field. A tag of that name is then a second reading."""

    def condition(things: Things) -> Iterator[Tests]:
        for name in context.fields_named(things, field):
            spec = spec_of(context.schema, context.type_of(things), name)
            if name.startswith("cf_") and spec and spec.kind == "boolean":
                yield (Test(name, (True,)),)

    if field.fields:
        yield condition


def _chosen(object_type: ObjectType, field: str, keys: tuple[str, ...]) -> Iterator[Tests]:
    stored = [choice_values(object_type, field, key) for key in keys]
    for index, key in enumerate(keys):
        flagged_field, values, negate = FLAGS.get(key, ("", (), False))
        if not stored[index] and flagged_field == field == "status" and (len(keys) == 1 or not negate):
            stored[index] = [str(value) for value in values or () if choice_values(object_type, field, str(value))]
            if negate and stored[index]:
                yield (Test(field, tuple(stored[index]), negate=True),)
                return
    if all(stored):
        # A type is often left blank, so "power cables" need not be those of type Power.
        chosen = tuple(dict.fromkeys(value for each in stored for value in each))
        yield (Test(field, chosen, checked=(object_type.name, field) == (CABLE, "type")),)


def _flag(object_type: ObjectType, field: str, values: tuple[str | bool, ...] | None, negate: bool) -> Iterator[Tests]:
    if values is None and field in object_type.fields:
        yield (Test(field, op="empty", negate=negate),)
    elif values and field in object_type.filters:
        # A virtual interface takes no cable, so it is never a free port.
        physical = [Test("kind", ("physical",))] if field == "occupied" and "kind" in object_type.filters else []
        yield (Test(field, values, negate=negate), *physical)


@frame("value", "{choices}", "{other:span}")
def _choice(context: Context, choices: tuple[str, ...] = (), other: Span | None = None) -> Iterator[Value]:
    def value(things: Things, field: str, spec: FieldSpec) -> Iterator[Tests]:
        if other and spec.kind == "boolean" and other.key in ("true", "false", "yes"):
            yield (Test(field, (other.key != "false",)),)
        yield from _chosen(context.type_of(things), field, (other.key,) if other else choices)

    if not (other and other.choice):
        yield value


@frame("before", "{choices} {field:span}")
@frame("valued", "{choices} {field:span}")
@frame("phrase", "[held] (in|on) [a|an] {choices} {field:span}", "(in|on) [a|an] {field:span} {choices}")
def _choice_then_field(context: Context, choices: tuple[str, ...], field: Span) -> Iterator[Condition]:
    for value in _choice(context, choices):
        yield from _field_and_value(context, field, value)


@frame("before", "(ipv4|v4) {family=4}", "(ipv6|v6) {family=6}")
def _family(context: Context, family: int) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        if spec := context.type_of(things).filters.get("family"):
            yield (Test("family", (f"ipv{family}" if f"ipv{family}" in spec.choices else family,)),)

    yield condition


@frame("before", "{span}")
def _length_or_pattern(context: Context, span: Span) -> Iterator[Condition]:
    if span.shape == "length":
        length = (Test("mask_length", (int(span.value),)),)
        yield lambda things: [length] if things.type in (PREFIX, ADDRESS) else []
    elif span.shape == "pattern":
        yield from _by_its_name(context, next(_pattern(context, span), None))


@frame("head", "{span}")
def _blocks_of_a_length(context: Context, span: Span) -> Iterator[Things]:
    if span.shape == "length" and span.text.endswith("s"):
        yield Things(PREFIX, (Test("mask_length", (int(span.value),)),))


@frame("value", "{names}")
def _object(context: Context, names: Names) -> Iterator[Value]:
    def value(things: Things, field: str, spec: FieldSpec) -> Iterator[Tests]:
        if spec.related and not any(member.sought or member.together for member in names.members):
            cued = [replace(member, cued=True) for member in names.members]
            if field in links(context.type_of(things), spec.related) and routes(
                context.schema, things.type, spec.related
            ):
                # Of a plugin's several links to one type, just this one is meant.
                fits = all(spec.related in member.types for member in cued) and names.joined in ("", "or")
                yield from [(Test(field, tuple(member.of_type(spec.related) for member in cued)),)] if fits else []
                return
            for tests in by_name(context, cued, names.joined, [spec.related])(things):
                yield from [tests] if tests[0].field == ("tag" if field == "tags" else field) else []

    yield value


@frame("value", "(empty|blank|unset|null|none|missing|not set|not filled in) {empty=true}", "set|filled in|populated")
def _presence(context: Context, empty: bool = False) -> Iterator[Value]:
    yield lambda _, field, spec: [(Test(field, op="empty", negate=not empty),)]


@frame("text", "{span}")
def _text(context: Context, span: Span) -> Iterator[Span]:
    is_one_word = span.end == span.start + 1 and span.shape not in ("mark", "pattern")
    if is_one_word and (span.shape == "text" or span.key not in FUNCTION_WORDS):
        yield span


@frame(
    "match",
    "(contains|contain|containing|includes|including|mentions|mentioning) {op=contains} <texts>",
    "(starts|start|starting|begins|begin|beginning) with {op=starts} <texts>",
    "(ends|end|ending) (with|in) {op=ends} <texts>",
    named={"texts": "{+texts:text} (or {+texts:text})*"},
)
def _partly(context: Context, op: Operator, texts: tuple[Span, ...]) -> Iterator[Value]:
    """A plain word may describe the text instead, as in "contains typos", so it must be found somewhere."""
    in_doubt = any(span.shape == "word" for span in texts) and op == "contains"
    values = tuple(span.text for span in texts)
    yield lambda _, field, spec: [(Test(field, values, op, checked=in_doubt),)] if spec.kind == "text" else []


@frame("match", "[like|matching|matches|match] {span}")
def _pattern(context: Context, span: Span) -> Iterator[Value]:
    parts = span.text.split("*")
    middle = [part for part in parts[1:-1] if part]
    if (
        span.shape != "pattern"
        or len(middle) > 1
        or (middle and (parts[0] or parts[-1]))
        or not phrase_key("".join(parts))
    ):
        return
    pieces: list[tuple[Operator, str]] = [("starts", parts[0]), ("contains", "".join(middle)), ("ends", parts[-1])]
    yield (
        lambda _, field, spec: (
            [tuple(Test(field, (text,), op) for op, text in pieces if text)] if spec.kind == "text" else []
        )
    )


@frame("value", "[that|which] {match}")
def _matched(context: Context, match: Value) -> Iterator[Value]:
    yield match


@frame("exact_text", "{text}")
@frame("value", "{text}")
def _exactly(context: Context, text: Span) -> Iterator[Value]:
    """Likewise "whose description is wrong". A serial names its object, which another frame reads."""

    def value(things: Things, field: str, spec: FieldSpec) -> Iterator[Tests]:
        names_an_object = bool(text.names) and field != name_field(things.type)
        if spec.kind == "text" and field not in ("serial", "asset_tag") and not names_an_object:
            yield (Test(field, (text.text,), checked=text.shape != "text"),)

    if not (text.shape == "word" and (text.is_vocabulary or context.sentence.is_ordinary(text))):
        yield value


@frame("valued", "{field:span} [<equals>] {value}")
def _field_and_value(context: Context, field: Span, value: Value) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        for name in context.fields_named(things, field):
            if spec := spec_of(context.schema, context.type_of(things), name):
                yield from value(things, name, spec)
        for name in field.fields:
            yield from by_a_records_date(context, things, name, value)

    if field.fields:
        yield condition


@frame("valued", "{field:span} (is not|are not|!=|not|[is] [anything] other than|<do> not) {value}")
def _field_and_not_value(context: Context, field: Span, value: Value) -> Iterator[Condition]:
    yield from map(negated, _field_and_value(context, field, value))


@frame("phrase", "(named|called) ({value:exact_text}|{value:match})")
def _by_its_name(context: Context, value: Value | None) -> Iterator[Condition]:
    def condition(things: Things) -> Iterator[Tests]:
        field = name_field(things.type)
        spec = context.type_of(things).fields.get(field)
        if value and spec and things.type not in (PREFIX, ADDRESS) and things.plural:
            yield from value(things, field, spec)

    yield condition


@frame("phrase", "(starting|beginning) with {op=starts} {text}", "ending with {op=ends} {text}")
@frame("verb", "(start|starts|begin|begins) with {op=starts} {text}", "(end|ends) with {op=ends} {text}")
@frame("having", "{text} in [their|its] (name|names|hostname) {op=contains}")
def _part_of_its_name(context: Context, op: Operator, text: Span) -> Iterator[Condition]:
    yield from _by_its_name(context, next(_partly(context, op, (text,))))


@frame("phrase", "(like|matching) {span}")
@frame("verb", "(match|matches) {span}")
def _name_like(context: Context, span: Span) -> Iterator[Condition]:
    if span.shape == "pattern":
        yield from _length_or_pattern(context, span)
