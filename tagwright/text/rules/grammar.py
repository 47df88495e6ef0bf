"""Every rule, with the places where it is tried."""

from functools import cache

from tagwright.text.rules.addresses import ADDRESS_TRIGGER, read_address
from tagwright.text.rules.amounts import read_amount
from tagwright.text.rules.currencies import name_words, sign_words
from tagwright.text.rules.dates import DATE_RULES
from tagwright.text.rules.match import DIGITS, Reader, RuleMatch, Trigger
from tagwright.text.rules.neighbours import with_neighbours
from tagwright.text.rules.numbers import AFTER_A, FIRST_WORDS
from tagwright.text.rules.periods import PERIOD_RULES
from tagwright.text.rules.scan import Scanner
from tagwright.text.rules.times import TIME_TRIGGERS, read_time


@cache
def _rules() -> tuple[Scanner, list[Reader]]:
    signs = sign_words()
    units = f"{signs} {name_words()} % ％ percent pct p c grand"
    rules: list[tuple[Trigger, Reader]] = [
        (ADDRESS_TRIGGER, read_address),
        (Trigger(f"{signs} s", f"{DIGITS} ½ ¼ ¾"), read_amount),  # "s" is of Peru's S/
        (Trigger(f"{DIGITS} {FIRST_WORDS}", units, reach=3), read_amount),
        (Trigger("a", f"{AFTER_A} dollar buck quid euro pound cent penny grand"), read_amount),
        *DATE_RULES,
        *PERIOD_RULES,
        *((trigger, read_time) for trigger in TIME_TRIGGERS),
    ]
    return Scanner([trigger for trigger, _ in rules]), [reader for _, reader in rules]


def read_all(text: str, start: int = 0, end: int | None = None) -> list[RuleMatch]:
    """A match lies inside `text[start:end]`, and its neighbours may lie outside."""
    part = text[start:end]
    scanner, readers = _rules()
    found: list[RuleMatch] = []
    covered = last_position = 0
    for position, rule in scanner.places(part):
        if last_position < position < covered or not (match := readers[rule](part, position)):
            continue
        # A match may start before its position, as an e-mail address does before its @.
        while found and (match.start, found[-1].end) < (found[-1].start, match.end):
            found.pop()
        if not found or found[-1].end <= match.start:
            found.append(match)
            covered, last_position = match.end, position
    if start:
        found = [match._replace(start=start + match.start, end=start + match.end) for match in found]
    return [with_neighbours(text, match) if match.value else match for match in found]
