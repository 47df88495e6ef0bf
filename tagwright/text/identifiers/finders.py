"""Every rule, with the places where it is tried. One scan of a whole batch finds them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tagwright.text.identifiers import codes, credentials, streets
from tagwright.text.identifiers.words import Test, Triggers
from tagwright.text.rules.match import BETWEEN_TEXTS, RuleMatch
from tagwright.text.rules.scan import Scanner


class _Rule(NamedTuple):
    find: Callable[[str, list[int]], Iterator[RuleMatch]]
    """From a text, and the places in it that are worth a look."""
    labels: Collection[str]
    triggers: Callable[[], Triggers]


# Of two matches with one extent, that of the earlier rule comes first.
_RULES = (
    _Rule(credentials.find_secrets, {"SECRET"}, credentials.secret_triggers),
    _Rule(credentials.find_handles, {"HANDLE"}, credentials.handle_triggers),
    _Rule(codes.find_codes, codes.CODE_LABELS, codes.code_triggers),
    _Rule(streets.find_street_addresses, {"ADDRESS"}, streets.street_triggers),
)


@cache
def _rules_for(labels: frozenset[str]) -> tuple[int, ...]:
    return tuple(number for number, rule in enumerate(_RULES) if not labels.isdisjoint(rule.labels))


@cache
def _scanner(rules: tuple[int, ...]) -> tuple[Scanner, list[tuple[int, Test]]]:
    triggers = [(trigger, rule, test) for rule in rules for trigger, test in _RULES[rule].triggers()]
    return Scanner([trigger for trigger, _, _ in triggers]), [(rule, test) for _, rule, test in triggers]


def identifier_matches(texts: Sequence[str], labels: Collection[str], thorough: bool = False) -> list[list[RuleMatch]]:
    """Each text's matches of the given types, by start and then longest first. They may overlap.

    `thorough` spares no place on a quick test. That takes several times as long, and finds a few more.
    """
    found: list[list[RuleMatch]] = [[] for _ in texts]
    rules = _rules_for(frozenset(labels))
    if not rules:
        return found
    scanner, uses = _scanner(rules)
    places = defaultdict(list)
    number, text, origin, next_origin = -1, "", 0, 0
    for position, trigger in scanner.places(BETWEEN_TEXTS.join(texts)):
        while position >= next_origin:
            number += 1
            text = texts[number]
            origin, next_origin = next_origin, next_origin + len(text) + len(BETWEEN_TEXTS)
        rule, test = uses[trigger]
        if thorough or test is None or test(text, position - origin):
            places[number, rule].append(position - origin)
    for number, rule in sorted(places):
        found[number] += (
            match for match in _RULES[rule].find(texts[number], places[number, rule]) if match.label in labels
        )
        found[number].sort(key=lambda match: (match.start, -match.end))
    return found
