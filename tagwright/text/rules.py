"""Dates, times, money, percentages and addresses, found by rules. Each is bounded, so time is linear."""

from collections.abc import Iterator
from functools import cache

import regex

_GAP = r"\s{1,3}"
_MONTH = r"(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_ANY_MONTH = rf"(?:{_MONTH}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?)"
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_DAY, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[5-9]|20)\d\d"
_NTH = rf"{_DAY}(?:st|nd|rd|th)?"
_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty "
    "sixty seventy eighty ninety"
)
_FIGURE = r"(?:\d{1,15}(?:[,.]\d{1,15}){0,6}|\.\d{1,6})"
_SCALE = rf"(?:{_GAP}(?:hundred|thousand|million|billion|trillion|lakh|crore)){{0,2}}"
_AMOUNT = rf"(?:{_FIGURE}|(?i:{_SMALL.replace(' ', '|')})(?:-(?:{_SMALL.replace(' ', '|')}))?){_SCALE}"
_CODE = "(?:USD|EUR|GBP|JPY|INR|CAD|AUD|CHF|CNY)"
_HALF_DAY = r"(?i:[ap]\.m\.|[ap]\.?m)"
_ZONE = r"(?: (?:UTC|GMT|CET|BST|IST|[ECMP][SD]T))?"
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?"

# A web address as the segmenter keeps it whole: closing punctuation is not part of it.
ADDRESS_TAIL = r"""(?:[^\s\p{C}<>"“”()\[\].,;:!?'’*]++|\([^\s\p{C}()]{0,80}+\)|[.,;:!?'*]{1,3}+(?=[\w/#%=&~-]))++"""
URL = rf"(?i:(?:https?|ftp)://|www\.){ADDRESS_TAIL}"
_RULES = {
    "EMAIL": r"\w[\w.+%-]{0,63}+@\w[\w-]{0,62}+(?:\.\w[\w-]{0,62}+){1,8}+",
    "URL": rf"{URL}|(?:[a-z\d-]{{1,63}}+\.){{1,4}}(?:com|org|net|edu|gov|io)(?:/{ADDRESS_TAIL})?",
    "MONEY": rf"(?:[A-Z]{{0,2}}\p{{Sc}}|{_CODE}|Rs\.?) ?{_FIGURE}(?i:bn|[kmb])?{_SCALE}"
    rf"|{_AMOUNT}(?: ?(?:\p{{Sc}}|{_CODE})|{_GAP}(?:dollars?|cents?|euros?|pounds sterling|pence|yen|rupees?|bucks))",
    "PERCENT": rf"-?{_AMOUNT}(?: ?%|{_GAP}per ?cent)",
    "DATE": rf"(?:{_WEEKDAY},?{_GAP})?(?:{_NTH}{_GAP}(?:of{_GAP})?{_ANY_MONTH}(?:,?{_GAP}{_YEAR})?"
    rf"|{_ANY_MONTH}{_GAP}{_NTH}(?!:\d)(?:,?{_GAP}{_YEAR})?)|{_ANY_MONTH},?{_GAP}{_YEAR}"
    rf"|{_YEAR}[-/](?:0?[1-9]|1[0-2])[-/]{_DAY}(?:T{_CLOCK}Z?)?|{_DAY}/{_DAY}/(?:{_YEAR}|\d\d)|{_DAY}[-.]{_DAY}[-.]{_YEAR}"
    rf"|{_WEEKDAY}|(?i:yesterday|today|tomorrow|(?:last|next){_GAP}(?:week|month|year))|{_AMOUNT}{_GAP}(?:day|week|month|year)s?{_GAP}ago"
    # A bare month may be a name and a bare year a number, so these need a word of time before them.
    rf"|(?<=\b(?i:in|since|until|during|before|after|last|next|early|late){_GAP})(?:{_MONTH}|{_YEAR})|(?:1[5-9]|20)\d0s",
    "TIME": rf"(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d){{0,2}} ?{_HALF_DAY}{_ZONE}"
    rf"|{_CLOCK}{_ZONE}|\d\d? o['’]clock|(?i:noon|midnight)",
}
RULE_LABELS = tuple(_RULES)


@cache
def _pattern() -> regex.Pattern[str]:
    rules = "|".join(f"(?P<{label}>{rule})" for label, rule in _RULES.items())
    return regex.compile(rf"(?<!\w|\d[.,:/])(?=[\w\p{{Sc}}.-])(?:{rules})(?!\w|[.,:/]\d)")


def find_by_rules(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int, str]]:
    """The start, end and label of each match in `text[start:end]`."""
    for match in _pattern().finditer(text, start, end):
        yield *match.span(), str(match.lastgroup)
