"""What identifies a person or opens an account, found by shape, check digits and the words nearby.

Each rule starts from a digit or a rare word and reads a bounded stretch around it, so time is linear.
"""

from collections.abc import Collection, Sequence

from tagwright.text.rules import IDENTIFIER_LABELS
from tagwright.text.rules.match import RuleMatch


def identifiers_in(texts: Sequence[str], labels: Collection[str] = IDENTIFIER_LABELS) -> list[list[RuleMatch]]:
    """Each text's identifiers, in order. Of two that overlap, the earlier wins, and then the longer."""
    from tagwright.text.identifiers.finders import identifier_matches

    found: list[list[RuleMatch]] = [[] for _ in texts]
    for kept, matches in zip(found, identifier_matches(texts, labels), strict=True):
        for match in matches:
            if not kept or match.start >= kept[-1].end:
                kept.append(match)
    return found
