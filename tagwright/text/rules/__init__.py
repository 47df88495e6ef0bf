"""Dates, times, money, percentages and addresses, found by rules. Each rule is bounded, so time is linear."""

from collections.abc import Iterator

from tagwright.text.rules.addresses import ADDRESS_TAIL, URL, find_addresses
from tagwright.text.rules.amounts import find_amounts
from tagwright.text.rules.dates import find_dates
from tagwright.text.rules.match import RuleMatch
from tagwright.text.rules.periods import find_periods
from tagwright.text.rules.times import find_times

__all__ = ["ADDRESS_TAIL", "RULE_LABELS", "URL", "RuleMatch", "find_by_rules"]

RULE_LABELS = ("EMAIL", "URL", "MONEY", "PERCENT", "DATE", "TIME")
_FINDERS = (find_addresses, find_amounts, find_dates, find_periods, find_times)


def find_by_rules(text: str, start: int = 0, end: int | None = None) -> Iterator[RuleMatch]:
    """The matches in `text[start:end]`, in order. Of two that overlap, the earlier wins, and then the longer."""
    part = text[start:end]
    candidates = [match for finder in _FINDERS for match in finder(part)]
    candidates.sort(key=lambda match: (match.start, -match.end))
    covered = 0
    for match in candidates:
        if match.start >= covered:
            covered = match.end
            yield RuleMatch(start + match.start, start + match.end, match.label, match.value)
