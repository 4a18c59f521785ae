"""Everything around a noun that narrows it down, as filters. What cannot be placed is declined."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from orchestration.attributes import paths_of, spec_of
from orchestration.netbox.schema import ObjectType
from orchestration.relations import DEVICE, FILTER_TYPES, PLACES, VM, link_field, related_type
from orchestration.steps import Column, Fetch, Filter, Ref
from orchestration.turn import Turn
from orchestration.understand.conditions import choice_filter, field_on, inside_filter, negated, take_valued
from orchestration.understand.naming import name_filter, nothing_recalled, pick_subject
from orchestration.understand.spans import Declined, Sentence, Span

_HIERARCHIES = ("dcim.region", "dcim.sitegroup", "dcim.location", "tenancy.tenantgroup")
_HOLDS_DEVICES = ("dcim.rack", "dcim.site")

NestedReader = Callable[[Sentence], Awaitable[list[Fetch]]]


@dataclass
class Modifiers:
    """Reads the spans around one noun from left to right."""

    turn: Turn
    type: ObjectType
    hints: list[Ref]
    read_nested: NestedReader
    head: Span | None = None  # where the noun itself stands among the spans
    filters: list[Filter] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)  # asked for, not filtered by
    steps: list[Fetch] = field(default_factory=list)  # of other nouns that the filters use

    _negation: Span | None = None
    _having: bool = False
    _preposition: str = ""
    _open_negation: Span | None = None  # negated the condition just before, and no separator has come since
    _parted: bool = False  # a function word has come since the last condition
    _joined: bool = False
    _in_clause: bool = False  # after "where" or "whose"

    async def read(self, spans: Sentence) -> None:
        rest, postponed = Sentence(spans), []
        while rest:
            span = rest[0]
            if span is self.head:
                if self._negation and not self._negation.has("except"):
                    raise Declined([self._negation.text])
                del rest[0]
                self._open_negation, self._having, self._joined = None, False, False
            elif valued := take_valued(self.turn.netbox.schema, self.type, rest):
                self._add(span, rest, *valued)
            elif found := self._plain_condition(span, rest):
                self._add(span, rest, found)
            elif self._function_word(span):
                del rest[0]
            elif await self._nested(rest) or self._field(rest):
                pass
            elif (
                span.names
                and len({entry.type for entry in span.names}) > 1
                and not self._negation
                and not span.recalled
            ):
                # A name of several types is settled last, when the other filters can show which reading holds.
                postponed.append(rest.pop(0))
                self._add(span, rest)
            else:
                self._add(span, rest, await self._named(rest.pop(0)))
        if self._negation:
            raise Declined([self._negation.text])
        for span in postponed:
            self.filters.append(await self._named(span))
        self._check_conflicts()

    def _plain_condition(self, span: Span, rest: Sentence) -> Filter | None:
        if span.cue and span.shape != "prefix":
            return None
        after = rest.beside(span, 1)
        if span.has("tagged") or (span.has("filled") and after.has("prep")):
            return None
        named_field = field_on(self.type, after) if span.choice else None
        if named_field and (found := choice_filter(self.type, span, named_field)):
            del rest[:2]
            return found
        found = choice_filter(self.type, span) or inside_filter(self.type, span)
        if found and span.shape == "prefix" and len(span.entries) > 1:
            return None
        if found:
            del rest[0]
        return found

    def _function_word(self, span: Span) -> bool:
        if span.has("not", "except"):
            if self._negation:
                raise Declined([self._negation.text, span.text])
            self._negation = span
        elif not span.is_idle:
            return False
        if span.has("and", "but", "pause") or (span.has("which") and self._open_negation and not self._is_exception()):
            self._open_negation, self._having = None, self._having and span.has("and") and not self.fields
            self._joined = span.has("and")
        if span.has("have") or span.key in ("without", "w/o", "missing", "lack", "lacks", "lacking", "no", "in", "on"):
            self._having = True
        self._preposition = span.key if span.has("prep") else self._preposition
        self._in_clause |= span.key in ("where", "whose")
        self._parted = True
        return True

    def _is_exception(self) -> bool:
        return bool(self._open_negation and self._open_negation.has("except"))

    def _add(self, span: Span, rest: Sentence, *filters: Filter) -> None:
        if self._joined and span.is_role and not self._negation and not self._preposition:
            raise Declined([span.text], "Ask for one kind at a time.")
        # "Except Cisco routers" leaves out what is both, which two separate filters would not say.
        if self._open_negation and (not self._parted or self._is_exception()) and not self._negation:
            if self._open_negation.key != "non":
                raise Declined([self._open_negation.text], "I can leave out one thing at a time.")
        if rest and rest[0].has("excluded") and not self._negation:
            self._negation = rest.pop(0)
        if self._negation and len(filters) > 1:
            raise Declined([self._negation.text])
        self.filters += map(negated, filters) if self._negation else filters
        self._open_negation, self._negation = self._negation, None
        self._parted = self._having = self._joined = False
        self._preposition = ""

    async def _named(self, span: Span, only: str | None = None) -> Filter:
        if span.recalled and not span.entries:
            raise nothing_recalled(span)
        if span.shape == "prefix" and (inside := inside_filter(self.type, span)):
            vrf = await self._vrf_of(span)
            self.filters.append(Filter(field="vrf", values=[vrf]) if vrf else Filter(field="vrf", op="empty"))
            return inside
        if span.recalled and span.entries[0].type == "ipam.prefix":
            prefix = Span(span.entries[0].ref.label, "", "prefix", span.entries[0].ref.label)
            if inside := inside_filter(self.type, prefix):
                [entry] = await self.turn.directory.by_ref([span.entries[0].ref])
                self.filters += [Filter(field="vrf", values=[entry.context["vrf"]])] if "vrf" in entry.context else []
                return inside
        found = await name_filter(self.turn, self.type, span, self.hints, self.filters, only) if span.names else None
        if found is None:
            raise Declined(each.text for each in (span, *span.others))
        if found.field == "tag" and span.conjunction == "and":
            if self._negation:
                raise Declined([span.text], "Say “neither … nor …” or ask for one tag at a time.")
            self.filters += [Filter(field="tag", values=[value]) for value in found.values[1:]]
            return Filter(field="tag", values=found.values[:1])
        return found

    async def _vrf_of(self, span: Span) -> Ref | None:
        if self._negation:
            raise Declined([span.text])
        return (await pick_subject(self.turn, span, span.entries, [], self.hints)).context.get("vrf")

    def _field(self, rest: Sentence) -> bool:
        """A field without a value: present, missing, or asked for."""
        span = rest[0]
        shown = span.key == "their" and len(rest) > 1 and field_on(self.type, rest[1])
        name = shown or field_on(self.type, span)
        if not name or (span.names and not self._having and not span.type):
            return False
        del rest[: 2 if shown else 1]
        if shown or not (self._having or self._negation):
            self.fields.append(name)
            self._having = False
            return True
        if rest and rest[0].has("filled"):
            del rest[0]
        elif span.key.endswith("s") and not self._negation and not span.key.endswith("ss"):
            raise Declined([span.text], f"Say “with their {span.text}” to see them, or name one that must be set.")
        if len(rest) > 1 and rest[0].has("or", "and") and field_on(self.type, rest[1]) and self._negation:
            raise Declined([span.text, rest[1].text], "Ask for one missing field at a time, or say “no … and no …”.")
        self._add(span, rest, Filter(field=name, op="empty", negate=True))
        return True

    async def _nested(self, rest: Sentence) -> bool:
        """Another noun with its own conditions: `VMs on hosts in rack A01`, `sites with no devices`."""
        span = rest[0]
        if span.key == "empty" and self.type.name in _HOLDS_DEVICES:
            del rest[0]
            devices = await self.read_nested(Sentence([Span("devices", "devices", type=DEVICE, plural=True)]))
            self._add(span, rest, negated(self._link(span, devices)))
            return True
        run = Sentence(_until(rest, lambda each: each.is_idle or each.has("not", "except")))
        noun = next((each for each in reversed(run) if self._is_other_noun(each)), None)
        if noun is None:
            return False
        own = Sentence(_until(Sentence(rest[len(run) :]), lambda each: each.has("and", "but", "pause", "except")))
        if len(own) > 1 and own[-2].has("prep") and (own[-1].recalled or own[-1].has("those")):
            rest.remove(own.pop())  # "racks with no devices in them"
        name = field_on(self.type, noun)
        spec = spec_of(self.turn.netbox.schema, self.type, name) if name else None
        if len(run) == 1 and spec and not noun.is_role and (not noun.plural or spec.kind != "object" or self._negation):
            if not own.leftovers() or own[0].has("filled") or await self._outer_reading(own) is not None:
                return False
        if own.leftovers() and not await self._belongs_to_inner(noun, run, own):
            own = Sentence()
        del rest[: len(run) + len(own)]
        if any(each.conjunction == "and" for each in run) and self._is_reverse(noun.type or DEVICE):
            raise Declined([noun.text], "Ask for one kind at a time.")
        self._add(noun, rest, self._link(noun, await self.read_nested(Sentence([*run, *own]))))
        return True

    def _is_other_noun(self, span: Span) -> bool:
        if span.has("those"):
            return span.key != "their"
        if span.is_role and not span.cue:
            has_role = related_type(self.type, "role") == "dcim.devicerole"
            return not has_role or (self.type.name == VM and self._preposition == "on")
        return bool(span.type) and span.type != self.type.name and not span.cue

    def _is_reverse(self, inner: str) -> bool:
        schema = self.turn.netbox.schema
        return not link_field(schema, self.type, inner) or (self._having and self._path_back(inner) is not None)

    async def _outer_reading(self, spans: Sentence) -> list[Filter] | None:
        trial = Modifiers(self.turn, self.type, self.hints, self.read_nested)
        try:
            await trial.read(spans)
        except Declined:
            return None
        return trial.filters

    async def _belongs_to_inner(self, noun: Span, run: Sentence, own: Sentence) -> bool:
        """Whether the words after a second noun describe it, and not the first."""
        if own[0].key in ("where", "whose") or (self._in_clause and own[0].has("is")):
            return True
        outer = await self._outer_reading(own)
        if outer is None:
            return True
        try:
            await self.read_nested(Sentence([*run, *own]))
        except Declined:
            return False
        if all(each.field in PLACES and not each.negate for each in outer):
            return not (self.type.name in map(FILTER_TYPES.get, PLACES) and self._is_reverse(noun.type or DEVICE))
        raise Declined(
            [], f"I can't tell whether “{own.leftovers()[0].text}” describes the {self.type.plural} or the {noun.text}."
        )

    def _path_back(self, inner: str) -> str | None:
        """The fact of the inner type that is an object of this one."""
        schema = self.turn.netbox.schema
        inner_type = schema.types[inner]
        names = [*inner_type.fields, *(name for name in FILTER_TYPES if paths_of(inner_type, name))]
        specs = {name: spec_of(schema, inner_type, name) for name in names}
        return next((name for name, spec in specs.items() if spec and spec.related == self.type.name), None)

    def _link(self, noun: Span, steps: list[Fetch]) -> Filter:
        inner = steps[-1]
        self.steps += steps
        if inner.type == self.type.name:
            return Filter(field="id", values=[Column(step=inner.id)])
        back = self._path_back(inner.type)
        forward = link_field(self.turn.netbox.schema, self.type, inner.type)
        if forward and (not back or forward in self.type.fields):
            return Filter(field=forward, values=[Column(step=inner.id)])
        if back and self.type.name not in _HIERARCHIES:
            return Filter(field="id", values=[Column(step=inner.id, column=back)])
        raise Declined([noun.text], f"I don't know how {self.type.plural} relate to “{noun.text}”.")

    def _check_conflicts(self) -> None:
        """Two values for one field, not in one list, mean two things were asked: "Cisco routers and Arista switches"."""
        positive = [each.field for each in self.filters if each.op == "is" and not each.negate]
        if repeated := [name for name in positive if positive.count(name) > 1 and name not in ("tag", "id")]:
            raise Declined(
                [], f"That gives two different values for {repeated[0].replace('_', ' ')}. Ask one at a time."
            )


def _until(spans: Sentence, stops: Callable[[Span], bool]) -> list[Span]:
    return spans[: next((index for index, span in enumerate(spans) if stops(span)), len(spans))]
