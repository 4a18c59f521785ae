"""From a name to the objects that bear it: from the index where it can, else from NetBox."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestration.errors import Forbidden, NotFound
from orchestration.names.aliases import Aliases
from orchestration.names.entries import Entry, entry_fields, entry_of
from orchestration.names.index import CATEGORIES, HOSTS, THINGS, TypeIndex, searchable_words
from orchestration.names.keeper import NameKeeper
from orchestration.names.many_names import caseless
from orchestration.names.roles import reaches, singulars_of
from orchestration.names.spellings import short_host_names, squeezed
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import ObjectType, Params
from orchestration.objects.type_names import ROLE, name_field
from orchestration.steps import Ref
from orchestration.text.wording import fold, words_of

MOST_MATCHES = 100
_MOST_SUGGESTIONS = 5
_BUILT_IN = (*CATEGORIES, *THINGS)  # plugins' names are searched only on request


class Directory:
    def __init__(self, netbox: NetBox, keeper: NameKeeper | None = None, aliases: Aliases | None = None) -> None:
        self._netbox = netbox
        self._aliases = aliases or Aliases()
        self._keeper = keeper or NameKeeper()
        self._loaded: dict[str, TypeIndex] | None = None

    async def load(self) -> dict[str, TypeIndex]:
        """Bring the index up to date. The methods that are not coroutines need this first."""
        if self._loaded is None:
            self._loaded = await self._keeper.indexes(self._netbox)
        return self._loaded

    async def renew(self) -> bool:
        """Wait for the names that are overdue or unconfirmed, and say whether there were any."""
        return await self._reload(allow_overdue=False, confirm=await self.load())

    async def confirm(self, types: Collection[str] | None = None) -> bool:
        """Wait for those of these names that a change of permissions may have outdated. None stands for all."""
        return await self._reload(allow_overdue=True, confirm=await self.load() if types is None else types)

    async def _reload(self, *, allow_overdue: bool, confirm: Collection[str]) -> bool:
        before = await self.load()
        self._loaded = now = await self._keeper.indexes(self._netbox, allow_overdue=allow_overdue, confirm=confirm)
        return any(index is not before.get(name) for name, index in now.items())

    def entries(self, object_type: str) -> list[Entry]:
        return [entry for index in self._of([object_type]) for entry in index.entries]

    @property
    def words(self) -> set[str]:
        """Those in the names of sites, roles, vendors and the other categories."""
        return {word for index in self._of(CATEGORIES) for entry in index.entries for word in entry.words}

    def entry(self, ref: Ref) -> Entry:
        namesakes = self.exact(ref.label, [ref.type])
        return next((entry for entry in namesakes if entry.ref.id == ref.id), Entry(ref))

    def is_unique(self, ref: Ref) -> bool:
        """Whether the index knows this to be the only object of its type with its name."""
        return len(self.exact(ref.label, [ref.type])) == 1

    @property
    def forbidden_types(self) -> list[str]:
        return [name for name, index in (self._loaded or {}).items() if index.forbidden]

    def forbidden(self, object_type: str) -> bool:
        return any(index.forbidden for index in self._of([object_type]))

    def found_none_among(self, types: Iterable[str]) -> None:
        """Tell the turn's gaps that a claim of absence rests on the names of these types."""
        for object_type in filter(self._netbox.schema.types.__contains__, types):
            if self.forbidden(object_type):
                self._netbox.gaps.refuse(object_type)
            else:
                self._netbox.looked_among(object_type)

    def holds_all(self, object_type: str) -> bool:
        return any(index.complete and not index.forbidden for index in self._of([object_type]))

    def has_none(self, object_type: str) -> bool:
        """Whether the token is known to find no object of a plugin's type."""
        return self._loaded is not None and self.holds_all(object_type) and not self._loaded[object_type].entries

    def exact(self, text: str, types: Iterable[str] | None = None) -> list[Entry]:
        """Indexed objects with this name, slug or code. Punctuation counts only where it tells two apart."""
        key, typed, found = words_of(text), fold(text), []
        for index in self._of(types) if key else ():
            if entries := index.by_name.get(key):
                found += [entry for entry in entries if fold(entry.ref.label) == typed] or entries
        return found

    def called(self, text: str, types: Iterable[str] | None = None) -> list[Entry]:
        """Indexed objects that people call this: by a team's alias, else exactly, else by a looser spelling."""
        types = types if types is None else list(types)
        return self.aliased(text, types) or self.exact(text, types) or self.loosely(text, types)

    def aliased(self, text: str, types: Iterable[str] | None = None) -> list[Entry]:
        kinds = (self._loaded or ()) if types is None else types
        targets = [(kind, name) for kind in kinds for name in self._aliases.names_for(text, kind)]
        found = (self.exact(name, [kind]) or self.loosely(name, [kind]) for kind, name in targets)
        return list(dict.fromkeys(entry for entries in found for entry in entries))

    def loosely(self, text: str, types: Iterable[str] | None = None) -> list[Entry]:
        """Indexed objects with this name but for its punctuation, and hosts with this name before their domain."""
        key = squeezed(text)
        return [entry for index in self._of(types) for entry in index.by_loose_name.get(key, ())]

    def roles(self, text: str) -> tuple[list[Entry], bool]:
        """The roles that are a kind of `text`, and whether it is plural: "switches" are access and core switches."""
        forms = singulars_of(text)
        for phrase in forms:
            if found := self._roles_by_alias(phrase):
                return found, words_of(text)[-1].endswith("s")
        for phrase in forms:
            if found := [entry for entry in self.entries(ROLE) if reaches(phrase, entry.ref.label)]:
                return found, phrase != forms[0]
        return [], False

    def _roles_by_alias(self, phrase: Sequence[str]) -> list[Entry]:
        """The file may give the word in the plural."""
        spellings = (" ".join(phrase) + ending for ending in ("", "s", "es"))
        return next(filter(None, (self.aliased(each, [ROLE]) for each in spellings)), [])

    def partial(self, text: str, types: Iterable[str]) -> list[Entry]:
        """Indexed objects whose name holds all these whole words, in this order."""
        words = words_of(text)
        candidates = [entry for index in self._of(types) for entry in index.by_word.get(words[0], [])] if words else []
        return [entry for entry in candidates if _in_order(words, searchable_words(entry))]

    async def find(self, text: str, types: Sequence[str]) -> list[Entry]:
        return (await self.find_all([text], types))[text]

    async def find_all(
        self,
        texts: Sequence[str],
        types: Sequence[str],
        also: Callable[[ObjectType], list[str]] = lambda _: [],
        most: int | None = MOST_MATCHES,
    ) -> dict[str, list[Entry]]:
        """What each text names, as `called` has it. A type too large for the index brings the fields `also` along."""
        indexes, known = await self.load(), self._netbox.schema.types
        held = [name for name in types if name in indexes and indexes[name].complete]
        live = [name for name in types if name not in held and name in known]
        found = {text: self.aliased(text, held) or self.exact(text, held) for text in texts}
        for named in await asyncio.gather(*(self._named(name, texts, also(known[name]), most) for name in live)):
            found = {text: [*entries, *named[text]] for text, entries in found.items()}
        unnamed = [text for text, entries in found.items() if not entries]
        searches = (self._hosts_starting(name, unnamed, also(known[name]), most) for name in live if name in HOSTS)
        hosts = _by_key([entry for entries in await asyncio.gather(*searches) for entry in entries], short_host_names)
        for text in unnamed:
            found[text] = [*self.loosely(text, held), *hosts[fold(text)]]
        return found

    async def _named(
        self, object_type: str, texts: Sequence[str], also: Sequence[str], most: int | None
    ) -> dict[str, list[Entry]]:
        names = {text: self._aliases.names_for(text, object_type) or (text,) for text in texts}
        wanted = [name for each in names.values() for name in each]
        entries = await self.where(object_type, self._by_name(object_type, wanted), most, also) if wanted else []
        by_name = _by_key(entries, lambda name: [name])
        return {
            text: [one for name in dict.fromkeys(map(fold, names[text])) for one in by_name[name]] for text in texts
        }

    async def _hosts_starting(
        self, object_type: str, texts: Sequence[str], also: Sequence[str], most: int | None
    ) -> list[Entry]:
        # A plain word is seldom a host, and each word that the bot does not know would cost this request.
        starts = [f"{text}." for text in texts if not text.isalpha() and " " not in text]
        params = caseless(self._netbox.schema.types[object_type], "name", starts, as_start=True)
        return await self.where(object_type, params, most, also) if starts else []

    async def require_in_sight(self, ref: Ref) -> None:
        """Raises unless the token still sees an object that a thread or a button has kept."""
        if await self._netbox.sees_all(ref.type):
            return
        await self.confirm([ref.type])
        is_indexed = any(entry.ref.id == ref.id for entry in self.entries(ref.type))
        if not is_indexed and not await self._netbox.all(ref.type, {"id": [str(ref.id)]}, fields=()):
            raise NotFound(f"{ref.label} is not among the objects that this token can see.")

    async def by_ref(self, refs: Sequence[Ref]) -> list[Entry]:
        """The entry of each of these objects of one type, indexed or not."""
        object_type = refs[0].type
        found = await self.where(object_type, {"id": [str(ref.id) for ref in refs]}, most=len(refs))
        by_id = {entry.ref.id: entry for entry in found}
        return [by_id.get(ref.id, Entry(ref)) for ref in refs]

    async def where(
        self, object_type: str, params: Params, most: int | None = MOST_MATCHES, also: Sequence[str] = ()
    ) -> list[Entry]:
        """The first objects that match `params`, or all if `most` is None; none if the token may not read the type."""
        fields = [*entry_fields(self._netbox, object_type), *also]
        try:
            if most is None:
                objects = await self._netbox.all(object_type, params, fields=fields)
            else:
                objects = (await self._netbox.page(object_type, params, fields=fields, limit=most)).objects
        except Forbidden:
            return []
        self._netbox.remember(object_type, objects)
        return [entry_of(self._netbox, object_type, item) for item in objects]

    async def containing(self, text: str, types: Sequence[str]) -> list[Entry]:
        """Objects whose name holds these whole words: `web01` gives `lis-web01`, but not `web011`."""
        indexes = await self.load()
        found = self.partial(text, [name for name in types if name in indexes and indexes[name].complete])
        for name in types:
            if name in indexes and not indexes[name].complete:
                entries = await self.where(name, {f"{name_field(name)}__ic": [text]})
                found += [entry for entry in entries if _in_order(words_of(text), words_of(entry.ref.label))]
        return found

    async def near(self, text: str, types: Sequence[str]) -> list[Entry]:
        """The closest names, to offer and never to assume."""
        indexes, typed = await self.load(), fold(text)
        pool = [entry for index in self._of(types) for entry in index.entries]
        for name in types:
            if name in indexes and not indexes[name].complete and len(text) > 4:
                # A single slip leaves either the start or the end of a name intact.
                field, half = name_field(name), len(text) // 2
                ends = ({f"{field}__isw": [text[: half + 1]]}, {f"{field}__iew": [text[half:]]})
                pool += [
                    entry for found in await asyncio.gather(*(self.where(name, p) for p in ends)) for entry in found
                ]
        spellings = [(name, entry) for entry in pool for name in _spellings(entry)]
        close = process.extract(
            typed, [name for name, _ in spellings], scorer=OSA.distance, score_cutoff=_most_slips(typed), limit=25
        )
        best = [spellings[position][1] for _, distance, position in close if distance == close[0][1]]
        return list(dict.fromkeys(best))[:_MOST_SUGGESTIONS]

    def _of(self, types: Iterable[str] | None) -> list[TypeIndex]:
        assert self._loaded is not None, "await Directory.load() first"
        return [self._loaded[name] for name in (_BUILT_IN if types is None else types) if name in self._loaded]

    def _by_name(self, object_type: str, texts: Sequence[str]) -> Params:
        kind, field = self._netbox.schema.types[object_type], name_field(object_type)
        return caseless(kind, field, texts) if field in kind.filters else {"id": []}


def _by_key(entries: Iterable[Entry], keys_of: Callable[[str], list[str]]) -> dict[str, list[Entry]]:
    """The entries under the keys of their folded names. Any other key gives none."""
    found = defaultdict(list)
    for entry in entries:
        for key in keys_of(fold(entry.ref.label)):
            found[key].append(entry)
    return found


def _most_slips(typed: str) -> int:
    if len(typed) < 3:
        return 0
    return 1 if len(typed) < 9 else 2


def _in_order(words: Sequence[str], within: Sequence[str]) -> bool:
    remaining = iter(within)  # each `in` goes on from the last match
    return all(word in remaining for word in words)


def _spellings(entry: Entry) -> list[str]:
    name = fold(entry.ref.label)
    if entry.type in ("dcim.site", "tenancy.tenant"):
        return [name, *(word for word in words_of(name) if len(word) > 4)]
    return [name]
