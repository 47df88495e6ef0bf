"""The rules' matches, beside the names that a model found."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from operator import attrgetter

from tagwright.document import Entity, Sentence
from tagwright.tagging.segmenter import vocabulary
from tagwright.text.identifiers import identifiers_in
from tagwright.text.markup import PLACEHOLDER, plain_copy
from tagwright.text.rules import VALUE_LABELS, find_by_rules
from tagwright.text.rules.match import BETWEEN_TEXTS, RuleMatch
from tagwright.text.stray_words import without_stray_words

# Their digits are no date or amount, whether or not they are asked for.
_LONG_NUMBERS = ("PHONE", "CARD", "IBAN", "IP")
_START = attrgetter("start")


def with_rules(
    texts: Sequence[str], sentences: Sequence[list[Sentence]], names: list[list[Entity]], rule_types: Collection[str]
) -> list[list[Entity]]:
    """Each text's entities, in order and with none overlapping. `sentences` and `names` have a list for each text."""
    found = [without_stray_words(*each) if each[2] else [] for each in zip(texts, sentences, names, strict=True)]
    for number, matches in _matches(texts, sentences, frozenset(rule_types)).items() if rule_types else ():
        wanted = [each for each in matches if each.label in rule_types and _holds_a_word(each, sentences[number])]
        found[number] = _beside(texts[number], found[number], wanted)
    for number, text in enumerate(texts):
        if "<" in text and (held := [RuleMatch(*each.span(), each[1]) for each in PLACEHOLDER.finditer(text)]):
            others = [entity for entity in found[number] if not PLACEHOLDER.search(entity.text)]
            found[number] = _beside(text, others, held)
    return found


def _matches(
    texts: Sequence[str], sentences: Sequence[list[Sentence]], rule_types: frozenset[str]
) -> dict[int, list[RuleMatch]]:
    """By its number, each text's matches, in order and with none overlapping."""
    found = {} if rule_types.isdisjoint(VALUE_LABELS) else _values(texts, sentences)
    labels = rule_types.union(_LONG_NUMBERS) if found else rule_types
    for number, identifiers in enumerate(identifiers_in(texts, labels)):
        if identifiers:
            found[number] = _longer_of_each([*found.get(number, ()), *identifiers])
    return found


def _values(texts: Sequence[str], sentences: Sequence[list[Sentence]]) -> dict[int, list[RuleMatch]]:
    """The rules read a whole batch at once, and without its markup, as the models do."""
    written = BETWEEN_TEXTS.join([*texts, ""])
    plain, places = plain_copy(written, vocabulary("en"))
    origins = list(accumulate((len(text) + len(BETWEEN_TEXTS) for text in texts), initial=0))
    found: dict[int, list[RuleMatch]] = {}
    waiting = find_by_rules(plain)[::-1]
    while waiting:
        start, end, label, value = waiting.pop()
        first, stop = (start, end) if places is None else (places.item(start), places.item(end))
        number = bisect_right(origins, first) - 1
        origin = origins[number]
        sentence = _sentence_from(first - origin, sentences[number])
        cut = origin + sentence.ends[-1] if sentence else stop
        if cut < stop and places is not None:
            cut = int(places.searchsorted(cut))
        if start < cut < end:  # it runs into the next sentence or cell, so each side is read alone
            waiting += reversed([*find_by_rules(plain, start, cut), *find_by_rules(plain, cut, end)])
        else:
            found.setdefault(number, []).append(RuleMatch(first - origin, stop - origin, label, value))
    return found


def _sentence_from(position: int, sentences: list[Sentence]) -> Sentence | None:
    """The first that ends after `position`."""
    number = bisect_right(sentences, position, key=lambda sentence: sentence.ends[-1])
    return sentences[number] if number < len(sentences) else None


def _holds_a_word(match: RuleMatch, sentences: list[Sentence]) -> bool:
    """A number inside a tag's attribute does not."""
    sentence = _sentence_from(match.start, sentences)
    return sentence is not None and sentence.starts[bisect_right(sentence.ends, match.start)] < match.end


def _longer_of_each(matches: list[RuleMatch]) -> list[RuleMatch]:
    """Of two that overlap, the longer stays, and of two alike the first."""
    kept: list[RuleMatch] = []
    for match in sorted(matches, key=_START):
        if not kept or kept[-1].end <= match.start:
            kept.append(match)
        elif match.end - match.start > kept[-1].end - kept[-1].start:
            kept[-1] = match
    return kept


def _beside(text: str, names: list[Entity], matches: list[RuleMatch]) -> list[Entity]:
    """A match wins over the names that lie wholly inside it, and gives way to any other that it touches."""
    entities: list[Entity] = []
    first = 0  # of the names not yet passed
    for start, end, label, value in matches:
        while first < len(names) and names[first].end <= start:
            entities.append(names[first])
            first += 1
        stop = first
        while stop < len(names) and names[stop].start < end:
            stop += 1
        if stop == first or (start <= names[first].start and names[stop - 1].end <= end):
            entities.append(Entity(text[start:end], label, start, end, None, value, True))
            first = stop
    return entities + names[first:]
