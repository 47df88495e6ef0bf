"""What identifies a person or opens an account, found by shape, check digits and the words nearby.

Each rule starts from a digit or a rare word and reads a bounded stretch around it, so time is linear.
"""

from collections.abc import Collection

from tagwright.text.identifiers.codes import CODE_LABELS, find_codes
from tagwright.text.identifiers.credentials import find_handles, find_secrets
from tagwright.text.identifiers.streets import find_street_addresses
from tagwright.text.rules.match import RuleMatch

IDENTIFIER_LABELS = ("PHONE", "ADDRESS", "CARD", "IBAN", "ID", "IP", "HANDLE", "SECRET")
# Of two matches with one extent, that of the earlier rule wins.
_RULES = (
    (find_secrets, {"SECRET"}),
    (find_handles, {"HANDLE"}),
    (find_codes, CODE_LABELS),
    (find_street_addresses, {"ADDRESS"}),
)


def identifier_matches(text: str, labels: Collection[str] = IDENTIFIER_LABELS) -> list[RuleMatch]:
    """Every rule's matches, by start and then longest first. They may overlap, and may be of other types too."""
    matches = [match for rule, gives in _RULES if not gives.isdisjoint(labels) for match in rule(text)]
    return sorted(matches, key=lambda match: (match.start, -match.end))


def find_identifiers(text: str, labels: Collection[str] = IDENTIFIER_LABELS) -> list[RuleMatch]:
    """Those of the given types, in order. Of two that overlap, the earlier wins, and then the longer."""
    found: list[RuleMatch] = []
    for match in identifier_matches(text, labels):
        if match.label in labels and (not found or match.start >= found[-1].end):
            found.append(match)
    return found
