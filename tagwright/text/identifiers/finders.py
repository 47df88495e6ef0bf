"""Every rule, with the places where it is tried. One scan of a whole batch finds them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tagwright.decoding.lattice import edges_of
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
def _scanner(rules: tuple[int, ...]) -> tuple[Scanner, list[tuple[int, Test]]]:
    triggers = [(trigger, rule, test) for rule in rules for trigger, test in _RULES[rule].triggers()]
    return Scanner([trigger for trigger, _, _ in triggers]), [(rule, test) for _, rule, test in triggers]


def identifier_matches(texts: Sequence[str], labels: Collection[str], thorough: bool = False) -> list[list[RuleMatch]]:
    """Each text's matches of the given types, by start and then longest first. They may overlap.

    `thorough` spares no place on a quick test. That takes several times as long, and finds a few more.
    """
    found: list[list[RuleMatch]] = [[] for _ in texts]
    rules = tuple(number for number, rule in enumerate(_RULES) if any(label in labels for label in rule.labels))
    if not rules:
        return found
    scanner, uses = _scanner(rules)
    positions, triggers = scanner.places(BETWEEN_TEXTS.join(texts)).T
    origins = edges_of(texts) + len(BETWEEN_TEXTS) * np.arange(len(texts) + 1)
    owners = np.searchsorted(origins, positions, "right") - 1
    places = defaultdict(list)
    for number, position, trigger in zip(
        owners.tolist(), (positions - origins[owners]).tolist(), triggers.tolist(), strict=True
    ):
        rule, test = uses[trigger]
        if thorough or test is None or test(texts[number], position):
            places[number, rule].append(position)
    for number, rule in sorted(places):
        found[number] += (
            match for match in _RULES[rule].find(texts[number], places[number, rule]) if match.label in labels
        )
        found[number].sort(key=lambda match: (match.start, -match.end))
    return found
