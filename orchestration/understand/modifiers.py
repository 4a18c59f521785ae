"""Everything around a noun that narrows it down, as filters. What cannot be placed is declined."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from orchestration.conversation.turn import Turn
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import spec_of
from orchestration.objects.relations import FILTER_TYPES, PLACES, related_type
from orchestration.objects.type_names import DEVICE, ROLE, SITE, VM
from orchestration.steps import Column, Fetch, Filter, Ref
from orchestration.understand.conditions import choice_filters, field_on, inside_filter, negated, take_valued
from orchestration.understand.facts import AskedFact, facts_asked
from orchestration.understand.links import is_reverse, link_filter
from orchestration.understand.naming import candidates, name_filter, nothing_recalled, pick_subject
from orchestration.understand.spans import Declined, Sentence, Span, noun_span, word_span

_HOLDS_DEVICES = ("dcim.rack", SITE)
_USED_BY_DEVICES = ("dcim.devicetype", "dcim.platform", "dcim.manufacturer", ROLE)

NestedReader = Callable[[Sentence], Awaitable[list[Fetch]]]


class Lead(Sentence):
    """The function words since the last condition."""

    @property
    def negation(self) -> Span | None:
        negations = [span for span in self if span.has("not", "except")]
        if len(negations) > 1:
            raise Declined(span.text for span in negations)
        return next(iter(negations), None)

    @property
    def having(self) -> bool:
        """Whether a field after these words is required to be set, as against asked for."""
        if self and self[-1].key in ("which", "what"):
            return False
        last = self[max((index for index, span in enumerate(self) if span.has("and", "pause")), default=0) :]
        return bool(self.negation) or any(span.has("have") or span.key in ("a", "an", "in", "on") for span in last)

    @property
    def separates(self) -> bool:
        return self.has("and", "but", "pause")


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

    _spans: Sentence = field(default_factory=Sentence)
    _asked: list[AskedFact] = field(default_factory=list)
    _lead: Lead = field(default_factory=Lead)
    _head_passed: bool = False
    _last_negation: Span | None = None  # of the condition just before

    async def read(self, spans: Sentence) -> None:
        self._spans, rest, postponed = spans, Sentence(spans), []
        while rest:
            span = rest[0]
            if span is self.head:
                self._pass_head(rest)
            elif span.choice and self._lead.has("prep", "have", "not", "except") and await self._take_nested(rest):
                pass  # in "VMs on failed hosts" it is the hosts that failed
            elif filters := take_valued(self.turn.netbox.schema, self.type, rest) or self._take_choice(rest):
                self._add(span, rest, *filters)
            elif span.is_idle or span.has("not", "except"):
                self._lead.append(rest.pop(0))
            elif await self._take_nested(rest) or self._take_field(rest):
                pass
            elif len({entry.type for entry in span.names}) > 1 and not self._lead.negation and not span.recalled:
                # A name of several types is settled last, when the other filters can show which reading holds.
                postponed.append(rest.pop(0))
                self._add(span, rest)
            else:
                self._add(span, rest, *await self._named(rest.pop(0)))
        if self._lead.negation:
            raise Declined([self._lead.negation.text])
        for span in postponed:
            self.filters += await self._named(span)
        self.fields = facts_asked(self.turn.netbox.schema, self.type, self._asked)
        self._check_conflicts()

    def _pass_head(self, rest: Sentence) -> None:
        if negation := self._lead.negation:
            raise Declined([negation.text])
        del rest[0]
        self._lead, self._last_negation, self._head_passed = Lead(), None, True

    def _add(self, span: Span, rest: Sentence, *filters: Filter) -> None:
        lead, negation = self._lead, self._lead.negation
        if span.is_role and lead.has("and") and not negation and not lead.has("prep", "is"):
            raise Declined([], "Ask for one kind at a time.")
        if (last := self._last_negation) and not negation and _still_negating(last, lead):
            # "Except Cisco routers" leaves out what is both, which two separate filters would not say.
            raise Declined([], f"I can't tell how far “{last.text}” reaches. Put it last, with one condition.")
        if rest and rest[0].has("excluded") and not negation:
            negation = rest.pop(0)
        if negation and len(filters) > 1:
            raise Declined([negation.text])
        self.filters += map(negated, filters) if negation else filters
        names_an_object = [each.field for each in filters] == ["id"]
        self._lead, self._last_negation = Lead(), None if names_an_object else negation

    def _take_choice(self, rest: Sentence) -> list[Filter]:
        span, after = rest[0], rest.beside(rest[0], 1)
        if span.has("tagged", "named") or (span.has("filled") and after.has("prep")):
            return []
        if len(span.entries) <= 1 and (inside := inside_filter(self.type, span)):
            del rest[0]
            return [inside]
        its_field = field_on(self.type, after) if span.choice else None
        with_field = choice_filters(self.type, span, its_field) if its_field else []
        filters = [] if span.cue else with_field or choice_filters(self.type, span)
        del rest[: 2 if with_field else bool(filters)]
        return filters

    async def _named(self, span: Span) -> list[Filter]:
        if span.recalled and not span.entries:
            raise nothing_recalled(span)
        if span.entries and span.entries[0].type == "ipam.prefix" and (inside := await self._inside(span)):
            return inside
        if self.type.name == "ipam.vlan" and span.is_a(DEVICE) and not span.others:
            return [await self._on_ports_of(span)]
        alone = self.head is not None and not self._lead
        found = await name_filter(self.turn, self.type, span, self.hints, self.filters) if span.names else None
        if found is None and self.type.name in _USED_BY_DEVICES and not self._lead.negation:
            return [await self._linked(Sentence([noun_span(DEVICE), *self._lead, span]))]  # "vendors in Lisbon"
        # A name of the noun's own type picks objects out only beside the noun, or as an exception.
        if found is None or (found.field == "id" and not (alone or self._lead.negation)):
            raise Declined(each.text for each in (span, *span.others))
        if found.field == "tag" and span.conjunction == "and":
            return [Filter(field="tag", values=[value]) for value in found.values]
        return [found]

    async def _on_ports_of(self, device: Span) -> Filter:
        """The VLANs that a device's interfaces carry, tagged or not."""
        owner = await pick_subject(self.turn, device, candidates(device, lambda e: e.type == DEVICE), [], self.hints)
        ports = await self.turn.netbox.all("dcim.interface", {"device_id": [str(owner.ref.id)]}, fields=["mode"])
        modes = {port["mode"]["value"] for port in ports if port["mode"]}
        if not modes or "tagged-all" in modes:
            raise Declined([], f"I can't tell: NetBox does not list the VLANs on the ports of {owner.ref.label}.")
        self.steps += await self.read_nested(Sentence([noun_span("dcim.interface"), word_span("on"), device]))
        columns = [Column(step=self.steps[-1].id, column=name) for name in ("untagged_vlan", "tagged_vlans")]
        return Filter(field="id", values=[*columns])

    async def _inside(self, span: Span) -> list[Filter]:
        """What lies in one of several prefixes of the same range, or in the prefix under discussion."""
        block = span.entries[0].ref.label
        if not (inside := inside_filter(self.type, Span(block, block, "prefix", block))):
            return []
        entries = await self.turn.directory.by_ref([span.entries[0].ref]) if span.recalled else span.entries
        vrf = (await pick_subject(self.turn, span, entries, [], self.hints)).context.get("vrf")
        return [inside, Filter(field="vrf", values=[vrf]) if vrf else Filter(field="vrf", op="empty")]

    def _take_field(self, rest: Sentence) -> bool:
        """A field without a value: present, missing, or asked for."""
        if theirs := rest[0].key == "their" and len(rest) > 1 and bool(rest[1].fields):
            del rest[0]
        if rest[0].key in ("blank", "empty") and len(rest) > 1 and field_on(self.type, rest[1]):
            self._lead.append(word_span("no"))
            del rest[0]
        span = rest[0]
        name = field_on(self.type, span)
        is_a_name = span.names and not (name and (span.type or self._lead.having or self._lead.has("which")))
        if not span.fields or span.cue or is_a_name:
            return False
        del rest[0]
        if theirs or not self._lead.having:
            self._ask_for(span, rest, theirs=theirs)
            return True
        if not name or (rest and rest[0].has("is") and self._lead.has("have") and not self._lead.negation):
            raise Declined([span.text])
        if rest and rest[0].has("filled"):
            del rest[0]
        elif span.key.endswith("s") and not span.key.endswith("ss") and not self._lead.negation:
            raise Declined([], f"Say “with their {span.text}” to see them, or name one that must be set.")
        if len(rest) > 1 and rest[0].has("or", "and") and field_on(self.type, rest[1]):
            raise Declined([], "Give each field its own “with” or “without”.")
        self._add(span, rest, Filter(field=name, op="empty", negate=True))
        return True

    def _ask_for(self, span: Span, rest: Sentence, *, theirs: bool) -> None:
        described = Sentence([span, *rest]).beside(span, 1, "filler")
        # "Rack mounted switches" does not ask for their racks, nor "devices out of support" for a date.
        describes_next = described.is_noun and described.plural
        describes_last = self._lead.has("prep") and (self.filters or self._head_passed) and not (self._asked or theirs)
        if (describes_next or describes_last) and not self._lead.has("which"):
            raise Declined([span.text])
        adjacent = self._spans.beside(span, -1) in [each.span for each in self._asked]
        self._asked.append(AskedFact(span, listed=self._lead.separates, adjacent=adjacent))
        self._lead = Lead()

    async def _take_nested(self, rest: Sentence) -> bool:
        """Another noun with its own conditions: `VMs on hosts in rack A01`, `sites with no devices`."""
        schema = self.turn.netbox.schema
        if rest[0].key == "empty" and self.type.name in _HOLDS_DEVICES:
            self._add(rest.pop(0), rest, negated(await self._linked(Sentence([noun_span(DEVICE)]))))
            return True
        run = rest.until(lambda span: span is self.head or span.is_idle or span.has("not", "except", "filled"))
        noun = next((span for span in reversed(run) if self._is_other_noun(span)), None)
        if noun is None or (run[0].key == "their" and self._lead.says("with") and field_on(self.type, noun)):
            return False
        after = Sentence(rest[len(run) :]).until(lambda span: span.has("and", "but", "pause", "except"))
        if await self._is_own_field(noun, run, after):
            return False
        if len(after) > 1 and after[-2].has("prep") and after[-1].has("it", "those"):
            rest.remove(after.pop())  # "racks with no devices in them"
        if after and after[0].has("filled"):
            rest.remove(after.pop(0))
        after = after.until(lambda span: span is self.head)
        if after.leftovers() and not await self._describes_inner(noun, run, after):
            after = Sentence()
        if any(span.conjunction == "and" for span in run) and is_reverse(schema, self.type, noun.type or DEVICE):
            raise Declined([], "Ask for one kind at a time.")
        del rest[: len(run) + len(after)]
        self._add(noun_span(DEVICE), rest, await self._linked(Sentence([*run, *after])))
        return True

    async def _linked(self, spans: Sentence) -> Filter:
        steps = await self.read_nested(spans)
        self.steps += steps
        return link_filter(self.turn.netbox.schema, self.type, steps[-1])

    def _is_other_noun(self, span: Span) -> bool:
        if span.has("those"):
            return span.key != "their"
        if span.is_role and not span.cue:
            on_a_host = self.type.name == VM and self._lead.says("on") and self._lead[-1].key not in ("which", "what")
            return on_a_host or related_type(self.type, "role") != ROLE
        return bool(span.type) and span.type != self.type.name and not span.cue

    async def _is_own_field(self, noun: Span, run: Sentence, after: Sentence) -> bool:
        """Whether a noun is just this type's field, as in "without a rack", and no objects of its own."""
        name = field_on(self.type, noun)
        spec = spec_of(self.turn.netbox.schema, self.type, name) if name and not noun.is_role else None
        if not spec or (noun.plural and spec.kind == "object" and not self._lead.negation):
            return False
        is_asked_for = not (self._lead.having or noun.plural or self._lead.has("prep"))
        if is_asked_for or (run[-1].fields and len(run) > 1):
            return all(span.fields for span in run)
        if self.head in after:
            return len(run) == 1
        if len(run) > 1 or self._opens_clause(after):
            return False
        if not after.leftovers() or after[0].has("filled") or self._lead.negation:
            return True
        # After "on a host" or "in a rack", what follows is more likely about that host or rack.
        return not self._lead.has("prep") and await self._as_outer(after) is not None

    def _opens_clause(self, after: Sentence) -> bool:
        """ "Whose host is offline" and "at sites where…" are about the second noun."""
        introduced = self._lead.says("where", "whose")
        singular_verb = [span.key for span in after[:2]] in (["that", "is"], ["that", "has"], ["which", "is"])
        first = Sentence(after[:1])
        return singular_verb or first.says("where", "whose") or (introduced and first.has("is"))

    async def _as_outer(self, spans: Sentence) -> list[Filter] | None:
        trial = Modifiers(self.turn, self.type, self.hints, self.read_nested)
        try:
            await trial.read(spans)
        except Declined:
            return None
        return trial.filters

    async def _describes_inner(self, noun: Span, run: Sentence, after: Sentence) -> bool:
        """Whether the words after a second noun describe it, and not the first."""
        if self._opens_clause(after) or after[0].key == "of" or (outer := await self._as_outer(after)) is None:
            return True
        try:
            await self.read_nested(Sentence([*run, *after]))
        except Declined:
            return False
        if all(each.field in PLACES and not each.negate for each in outer):
            # In "sites with no devices in Europe" the place is the sites'; elsewhere it is the same for both.
            return not self._lead.negation and self.type.name not in map(FILTER_TYPES.get, PLACES)
        word = after.leftovers()[0].text
        raise Declined([], f"I can't tell whether “{word}” describes the {self.type.plural} or the {noun.text}.")

    def _check_conflicts(self) -> None:
        """Two values for one field, not in one list, mean two questions: "Cisco routers and Arista switches"."""
        chosen = [each for each in self.filters if each.op == "is" and each.field not in ("tag", "id")]
        for index, one in enumerate(chosen):
            for other in chosen[index + 1 :]:
                clashing = one.values == other.values if one.negate or other.negate else True
                if one.field == other.field and clashing:
                    raise Declined([], f"That gives two values for {one.field.replace('_', ' ')}. Ask one at a time.")


def _still_negating(negation: Span, lead: Lead) -> bool:
    if negation.key == "non" or lead.separates:
        return False
    return not lead or negation.has("except")
