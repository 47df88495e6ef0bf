"""Dates, times, money, percentages and addresses, found by rules. Each rule is bounded, so time is linear."""

from tagwright.text.rules.match import RuleMatch

VALUE_LABELS = ("EMAIL", "URL", "MONEY", "PERCENT", "DATE", "TIME")
IDENTIFIER_LABELS = ("PHONE", "ADDRESS", "CARD", "IBAN", "ID", "IP", "HANDLE", "SECRET")
RULE_LABELS = (*VALUE_LABELS, *IDENTIFIER_LABELS)


def find_by_rules(text: str, start: int = 0, end: int | None = None) -> list[RuleMatch]:
    """The matches in `text[start:end]`, in order. Of two that overlap, the earlier wins, and then the longer."""
    from tagwright.text.rules.grammar import read_all  # it needs numpy, which the server's start does not

    return read_all(text, start, end)
