"""Every rule, run over the texts that it could match."""

from collections.abc import Collection, Sequence

from tagwright.text.identifiers.codes import CODE_LABELS, find_codes
from tagwright.text.identifiers.credentials import find_handles, find_secrets
from tagwright.text.identifiers.streets import find_street_addresses
from tagwright.text.rules.match import RuleMatch

# Of two matches with one extent, that of the earlier rule wins.
_RULES = (
    (find_secrets, {"SECRET"}),
    (find_handles, {"HANDLE"}),
    (find_codes, CODE_LABELS),
    (find_street_addresses, {"ADDRESS"}),
)


def identifier_matches(texts: Sequence[str], labels: Collection[str]) -> list[list[RuleMatch]]:
    """Each text's matches of the given types, by start and then longest first. They may overlap."""
    rules = [rule for rule, gives in _RULES if not gives.isdisjoint(labels)]
    found = [[match for rule in rules for match in rule(text) if match.label in labels] for text in texts]
    return [sorted(matches, key=lambda match: (match.start, -match.end)) for matches in found]
