"""Which mentions are of one entity. Where the evidence is unclear, they stay apart.

A document's own evidence comes first: its full names, the acronyms that it defines, and the types that it mostly gives.
What is left is settled by the whole collection. Each step is one pass with a dictionary, so time is linear.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from tagwright.search import names
from tagwright.search.names import Key

_Choice = TypeVar("_Choice", bound=Hashable)
# One reading wins over another where it has this many times the mentions.
_LOPSIDED = 3
# Two names share an initial about one time in this many.
_COMMON_INITIALS = 15
_TOLERATED_COINCIDENCE = 0.05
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
    title: str | None = None
    """Either "mr" or "ms", where the text gives one."""
    count: int = 0
    defined_by: "Usage | None" = None
    """The name that this acronym followed in brackets."""
    settled: bool = False
    """Whether its document shows what it stands for, so that other documents have no say."""
    shortened: bool = False
    """Whether `key` is that of a fuller name."""

    @property
    def identity(self) -> Identity:
        return self.label, self.key

    def stand_for(self, identity: Identity) -> None:
        self.label, self.key = identity
        self.shortened = True


def merge(documents: list[list[Usage]]) -> None:
    """Changes types and keys until usages of one entity have the same `identity`."""
    usages = [usage for document in documents for usage in document]
    _settle_types([usage for usage in usages if len(usage.key) > 1])
    _join_middle_names([usage for usage in usages if usage.label == "PER"])
    # For each short form: how many documents use it for each full name.
    attested: dict[Identity, Counter[Identity]] = defaultdict(Counter)
    for document in documents:
        _merge_within(document, attested)
    _settle_types(usages, lambda usage: names.key_of(usage.spelling, usage.label))
    for document in documents:
        _join_short_forms(document, attested)  # of those whose type has just changed
    _join_across_documents(usages, attested)
    _settle_types(usages, only_if=lambda usage: len(usage.key) > 1)


def _winner(votes: Counter[_Choice]) -> _Choice | None:
    (first, most), *others = votes.most_common(2)
    return first if not others or most >= _LOPSIDED * others[0][1] else None


def _settle_types(
    usages: Iterable[Usage],
    key_of: Callable[[Usage], Key] = lambda usage: usage.key,
    only_if: Callable[[Usage], bool] = lambda usage: not usage.settled,
) -> None:
    """Gives a name its commonest type, in place of any type that is far rarer."""
    keyed = [(key_of(usage), usage) for usage in usages if usage.label in _NAME_TYPES]
    votes: dict[Key, Counter[str]] = defaultdict(Counter)
    for key, usage in keyed:
        is_company = usage.label == "ORG" and names.has_legal_form(usage.spelling)
        votes[key][usage.label] += usage.count * (_LOPSIDED if is_company else 1)
    for key, usage in keyed:
        if len(votes[key]) > 1 and only_if(usage):
            ((label, most),) = votes[key].most_common(1)
            if most >= _LOPSIDED * votes[key][usage.label]:
                usage.label = label


def _join_middle_names(people: list[Usage]) -> None:
    """A name joins the one that adds a middle name to it. Of two such, it joins neither."""
    fuller: dict[Key, set[Key]] = defaultdict(set)
    for usage in people:
        if short := names.without_middle_names(usage.key):
            fuller[short].add(usage.key)
    for usage in people:
        if len(fuller.get(usage.key, ())) == 1:
            (usage.key,) = fuller[usage.key]


def _merge_within(document: list[Usage], attested: dict[Identity, Counter[Identity]]) -> None:
    titled = {(usage.title, usage.key) for usage in document}
    for usage in document:
        if usage.title and len(usage.key) == 1 and {("mr", usage.key), ("ms", usage.key)} <= titled:
            usage.key = (usage.title, *usage.key)  # Mr Berg is not Mrs Berg
    for usage in document:
        usage.settled = usage.label == "ORG" and names.has_legal_form(usage.spelling)
        if usage.defined_by:
            _expand(usage, usage.defined_by.identity, attested)
    _join_short_forms(document, attested)
    _settle_types(document, lambda usage: names.key_of(usage.spelling, usage.label))
    _join_short_forms(document, attested)


def _expand(usage: Usage, full: Identity, attested: dict[Identity, Counter[Identity]]) -> None:
    # Another document's "Berg" may well be another person.
    if full[0] != "PER":
        for label in {usage.label, full[0]}:
            attested[label, usage.key][full] += 1
    usage.stand_for(full)
    usage.settled = True


def _join_short_forms(document: list[Usage], attested: dict[Identity, Counter[Identity]]) -> None:
    """A short form joins a full name of its type, if the document has just one that fits."""
    by_words: dict[Identity, set[Identity]] = defaultdict(set)
    full_names = {usage.identity for usage in document}
    full_names -= {(label, short) for label, key in full_names for short in _short_forms(label, key)}
    for label, key in full_names:
        for short in _short_forms(label, key):
            by_words[label, short].add((label, key))
    by_initials = _by_initials(document)
    for usage in document:
        if usage.shortened:
            continue
        fitting = by_words.get(usage.identity) or by_initials.get((usage.label, names.acronym_in(usage.spelling) or ""))
        if fitting and len(fitting) == 1:
            _expand(usage, next(iter(fitting)), attested)
        elif fitting:
            usage.settled = True  # its type is right, though it could be either name


def _by_initials(usages: list[Usage]) -> dict[tuple[str, str], set[Identity]]:
    """Full names, by their type and initials."""
    found = defaultdict(set)
    for usage in usages:
        if not usage.shortened:
            for initials in names.initials_of(usage.spelling, usage.key):
                found[usage.label, initials].add(usage.identity)
    return found


def _short_forms(label: str, key: Key) -> set[Key]:
    if label == "PER":
        return names.short_forms_of_person(key)
    short = names.without_kind_of_body(key) if label == "ORG" else None
    return {short} if short else set()


def _join_across_documents(usages: list[Usage], attested: dict[Identity, Counter[Identity]]) -> None:
    """A short form that its own document leaves open means what it means in the others."""
    identities = {usage.identity for usage in usages if usage.label != "PER" and len(usage.key) > 1}
    names_of_type = Counter(label for label, _ in identities)
    by_initials = _by_initials([usage for usage in usages if usage.label != "PER"])
    meanings = {short: _winner(votes) for short, votes in attested.items()}
    for usage in usages:
        if usage.shortened:
            continue
        acronym = names.acronym_in(usage.spelling)
        if usage.identity in meanings:
            if meaning := meanings[usage.identity]:
                usage.stand_for(meaning)
        elif acronym and len(fitting := by_initials.get((usage.label, acronym), set())) == 1:
            # Among many names, some will have these initials by chance.
            coincidence = names_of_type[usage.label] / _COMMON_INITIALS ** len(acronym)
            if coincidence <= _TOLERATED_COINCIDENCE:
                usage.stand_for(next(iter(fitting)))
