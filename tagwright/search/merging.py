"""Which mentions are of one entity. Where the evidence is unclear, they stay apart.

A document's own evidence comes first: its full names, its acronyms, and the types that it mostly gives.
What is left is settled by the whole collection. Each step is one pass with a dictionary, so time is linear.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from tagwright.search import names
from tagwright.search.names import Key

_Choice = TypeVar("_Choice", bound=Hashable)
# One reading wins over another where it has this many times the mentions.
_LOPSIDED = 3
# The model confuses these with each other. A user's own types and the rules' are taken as given.
_NAME_TYPES = frozenset({"PER", "ORG", "LOC", "PRODUCT", "EVENT", "WORK", "NORP"})

# A type and a key: what the mentions of one entity come to share.
Identity = tuple[str, Key]


@dataclass(slots=True)
class Usage:
    """All the mentions in one document that have one spelling and one type."""

    spelling: str
    label: str
    key: Key
    as_found: Identity
    """The type and the key that it started with."""
    title: str | None = None
    """Either "mr" or "ms", where the text gives one."""
    by_rule: bool = False
    """Whether a rule or a user's list found it. It is then taken as given."""
    count: int = 0
    defined_by: "Usage | None" = None
    """The name that this acronym followed in brackets."""
    comma_pair: Key | None = None
    """In prose, "Smith, Barney" is a firm or two people, and never Barney Smith. This is both words, turned round."""
    settled: bool = False
    """Whether its document shows what it stands for, so that other documents have no say."""
    shortened: bool = False
    """Whether `key` is that of a fuller name."""

    @property
    def identity(self) -> Identity:
        return self.label, self.key

    def stand_for(self, identity: Identity) -> None:
        self.label, self.key = identity
        self.shortened = self.settled = True


def merge(documents: list[list[Usage]]) -> None:
    """Changes types and keys until usages of one entity have the same `identity`."""
    documents = [[usage for usage in document if not usage.by_rule] for document in documents]
    usages = [usage for document in documents for usage in document]
    _settle_types([usage for usage in usages if len(usage.key) > 1])
    _join_full_names([usage for usage in usages if usage.label == "PER" and len(usage.key) > 1])
    apart = _parent_bodies(documents)
    # For each short form: how many documents use it for each full name.
    attested: dict[Identity, Counter[Identity]] = defaultdict(Counter)
    for document in documents:
        _merge_within(document, apart, attested)
    retyped = set(map(id, _settle_types(usages, _spelt_key)))
    for document in documents:
        if not retyped.isdisjoint(map(id, document)):
            _join_short_forms(document, apart, attested)
    _join_across_documents(usages, attested)
    _settle_types(usages, only_if=lambda usage: len(usage.key) > 1)


def _spelt_key(usage: Usage) -> Key:
    label, key = usage.as_found
    return key if label == usage.label else names.key_of(usage.spelling, usage.label)


def _winner(votes: Counter[_Choice]) -> _Choice | None:
    (first, most), *others = votes.most_common(2)
    return first if not others or most >= _LOPSIDED * others[0][1] else None


def _settle_types(
    usages: Iterable[Usage],
    key_of: Callable[[Usage], Key] = lambda usage: usage.key,
    only_if: Callable[[Usage], bool] = lambda usage: not usage.settled,
) -> list[Usage]:
    """Gives a name its commonest type, in place of any type that is far rarer. Returns the usages that changed."""
    by_key = defaultdict(list)
    for usage in usages:
        if usage.label in _NAME_TYPES:
            by_key[key_of(usage)].append(usage)
    changed = []
    for same in by_key.values():
        if len(same) == 1 or len({usage.label for usage in same}) == 1:
            continue
        votes: Counter[str] = Counter()
        for usage in same:
            is_company = usage.label == "ORG" and names.has_legal_form(usage.spelling)
            votes[usage.label] += usage.count * (_LOPSIDED if is_company else 1)
        ((label, most),) = votes.most_common(1)
        for usage in same:
            if most >= _LOPSIDED * votes[usage.label] and only_if(usage):
                usage.label = label
                changed.append(usage)
    return changed


def _join_full_names(people: list[Usage]) -> None:
    """A name joins the one that adds a middle name to it, or spells out its nickname. Of two such, it joins neither."""
    fuller: dict[Key, set[Key]] = defaultdict(set)
    for key in {usage.key for usage in people}:
        for other in names.other_full_names(key):
            fuller[other].add(key)
    for usage in people:
        # Robert Hale is no rival to Robert J. Hale.
        if len(fullest := [key for key in fuller.get(usage.key, ()) if key not in fuller]) == 1:
            usage.shortened = usage.key[0] != fullest[0][0]
            usage.key = fullest[0]


def _parent_bodies(documents: list[list[Usage]]) -> set[Key]:
    """Names that are not short for their bank, party or foundation, since they have a life of their own.

    Such a name is well known, or is mostly met before the longer one or without it.
    """
    lead: Counter[Key] = Counter()
    parents = set()
    for document in documents:
        after_longer = set()
        for key in dict.fromkeys(usage.key for usage in document if usage.label == "ORG"):
            lead[key] += -1 if key in after_longer else 1
            if key[-1] in names.OFFSHOOTS and (short := names.without_kind_of_body(key)):
                after_longer.add(short)
                parents.add(short)
    return {key for key in parents if key in lead and (lead[key] > 0 or _is_well_known(key))}


def _is_well_known(key: Key) -> bool:
    from tagwright.tagging.lemmas import bundled_lemmatizer

    return len(key) == 1 and key[0] in bundled_lemmatizer().spellings


def _merge_within(document: list[Usage], apart: set[Key], attested: dict[Identity, Counter[Identity]]) -> None:
    titled = {(usage.title, usage.key) for usage in document if usage.title}
    for usage in document:
        if usage.title and len(usage.key) == 1 and {("mr", usage.key), ("ms", usage.key)} <= titled:
            usage.key = (usage.title, *usage.key)  # Mr Berg is not Mrs Berg
    for usage in document:
        usage.settled = usage.label == "ORG" and names.has_legal_form(usage.spelling)
        if usage.defined_by:
            usage.stand_for(usage.defined_by.identity)
    if len(document) > 1:
        _join_short_forms(document, apart, attested)
        if _settle_types(document, _spelt_key):
            _join_short_forms(document, apart, attested)


def _join_short_forms(document: list[Usage], apart: set[Key], attested: dict[Identity, Counter[Identity]]) -> None:
    """A short form joins a full name of its type, if the document has just one that fits."""
    by_words = _by_short_form({usage.identity for usage in document}, apart)
    by_initials = None
    for usage in document:
        if usage.shortened:
            continue
        fitting: Collection[Identity] | None = by_words.get(usage.identity)
        acronym = names.acronym_in(usage.spelling)
        if acronym and not fitting:
            by_initials = _by_initials(document) if by_initials is None else by_initials
            fitting = by_initials.get((usage.label, acronym))
        if not fitting:
            continue
        usage.settled = True  # its type is right, even if it could be either of two names
        (label, key), *others = fitting
        if not others and (key[0], key[-1]) != usage.comma_pair:
            # Another document's "Berg" or "ACC" may well be another.
            if label != "PER" and not acronym:
                attested[usage.identity][label, key] += 1
            usage.stand_for((label, key))


def _by_short_form(identities: set[Identity], apart: set[Key]) -> dict[Identity, list[Identity]]:
    """For each of these that may be short for others, those others. One that may itself be short is no full name."""
    longer = defaultdict(list)
    for label, key in identities:
        for short in _short_forms(label, key, apart) if len(key) > 1 else ():
            if (label, short) in identities:
                longer[label, short].append((label, key))
    return {short: [each for each in fitting if each not in longer] for short, fitting in longer.items()}


def _by_initials(usages: list[Usage]) -> dict[tuple[str, str], set[Identity]]:
    """Full names, by their type and initials."""
    found = defaultdict(set)
    for usage in usages:
        if len(usage.key) > 1 and not usage.shortened:
            for initials in names.initials_of(usage.spelling, usage.key):
                found[usage.label, initials].add(usage.identity)
    return found


def _short_forms(label: str, key: Key, apart: set[Key]) -> tuple[Key, ...]:
    if label == "PER":
        return names.short_forms_of_person(key)
    short = names.without_kind_of_body(key) if label == "ORG" else None
    return (short,) if short and not (short in apart and key[-1] in names.OFFSHOOTS) else ()


def _join_across_documents(usages: list[Usage], attested: dict[Identity, Counter[Identity]]) -> None:
    """A firm's short name that its own document leaves open means what it means in the others."""
    meanings = {short: _winner(votes) for short, votes in attested.items()}
    spelt_out = {usage.key for usage in usages}
    for usage in usages:
        if usage.shortened:
            continue
        if meaning := meanings.get(usage.identity):
            usage.stand_for(meaning)
        elif len(usage.key) == 1 and (known := names.known_meaning(usage.spelling)) and known in spelt_out:
            usage.stand_for((usage.label, known))
