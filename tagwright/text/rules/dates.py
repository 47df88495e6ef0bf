"""Days and months of the calendar, in words or in figures, and timestamps."""

import datetime
from collections.abc import Iterator
from functools import cache

import regex

from tagwright.text.rules.calendar_names import any_month, foreign_month, month_number, weekday
from tagwright.text.rules.match import CLOSES, DASH, GAP, OPENS, RuleMatch, any_of, compiled, match_after, match_before
from tagwright.text.rules.times import TIME_AFTER_T, clock_value

YEAR = r"(?:1[0-9]|2[01])\d\d"
TIME_CUE = any_of("in on since until till during before after last next this early late mid by from through of")
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_DAY_NUMBERS = {word: number for number, word in enumerate(_ORDINALS, 1)}
_DAY_NUMBERS |= {f"twenty-{word}": number for number, word in enumerate(_ORDINALS[:9], 21)}
_DAY_NUMBERS |= {"thirtieth": 30, "thirty-first": 31}

_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_SUFFIX = r"(?:st|nd|rd|th)?"
_DAY_IN_WORDS = any_of(" ".join(_DAY_NUMBERS)).replace("-", "[- ]")
_MONTH_FIGURE = r"(?P<month>1[0-2]|0?[1-9])"
_TO = rf"(?:\s?{DASH}\s?|{GAP}(?:to|through){GAP})"
# "March 3, 1500 people came": what follows a comma is a year only if it is a likely one or nothing is counted.
_AND_YEAR = (
    rf"(?:(?:\s?,\s{{0,3}}|{GAP}(?:of{GAP})?)(?P<year>(?:19|20)\d\d|{YEAR}(?! (?:people|\w+[^\Was]s)\b))| ['’]\d\d)"
)
_ENDS = r"(?:(?=:\d\d:\d\d)|" + CLOSES + r")(?! ?%)"


@cache
def _with_month_name() -> str:
    month = rf"(?P<month>{any_month()})"
    first_month = rf"(?P<first_month>{any_month()})"
    day = rf"(?P<day>{_DAY}){_SUFFIX}"
    first_day = rf"(?P<first_day>{_DAY}){_SUFFIX}"
    of = rf"{GAP}(?:(?:day{GAP})?of{GAP})?"
    not_a_clock = r"(?! ?[ap]\.?m\b| (?:million|billion|percent))"
    forms = (
        rf"{day}(?P<mark>[-/. ]?){month}(?P=mark)(?:(?P<year>{YEAR})|(?<! )\d\d)",  # 09-Oct-2023, 09OCT23
        rf"(?P<year>{YEAR})(?P<mark>[-/. ]){month}(?P=mark){day}",
        rf"{month}(?P<mark>[-/.]){day}(?P=mark)(?P<year>{YEAR})",
        rf"(?:{first_day}(?:{of}{first_month})?{_TO})?{day}{of}{month}{_AND_YEAR}?",
        rf"(?P<day>{_DAY_IN_WORDS}){GAP}(?:day{GAP})?of{GAP}{month}{_AND_YEAR}?",
        rf"{first_month}{GAP}{first_day}{_TO}(?:{month}{GAP})?{day}{not_a_clock}{_AND_YEAR}?",
        rf"{month}(?:{GAP}the{GAP}|\s{{0,3}}){day}{not_a_clock}{_AND_YEAR}?",
        rf"{month}{GAP}(?:the{GAP})?(?P<day>{_DAY_IN_WORDS}){_AND_YEAR}",
        rf"(?:{first_month}{_TO})?{month}(?:{_AND_YEAR}|[-/](?P<year>{YEAR}))",
        rf"{day}-{month}",
    )
    day_name = rf"(?:{weekday('wide')}|{weekday('abbreviated')}\.?)\s?,?{GAP}(?:the{GAP})?"
    return rf"{OPENS}(?:{day_name})?(?:{'|'.join(forms)}){_ENDS}"


@cache
def _in_another_language() -> str:
    month = rf"(?P<month>{foreign_month()})"
    return rf"{OPENS}(?P<day>{_DAY})(?:\.|er|º)?{GAP}(?:de{GAP})?{month}{GAP}(?:de{GAP})?(?P<year>{YEAR}){CLOSES}"


_YEAR_FIRST = (
    rf"{OPENS}(?<!\w-)(?P<year>{YEAR})(?:(?P<mark>[-/.]){_MONTH_FIGURE}(?P=mark)(?P<day>{_DAY})(?:T{TIME_AFTER_T})?"
    rf"|(?P<month>\d\d)(?P<day>\d\d)T{TIME_AFTER_T})(?!\w|[.:]\d)"
)
_YEAR_LAST = (
    rf"{OPENS}(?P<first>{_DAY})(?P<mark>[-/.])(?P<second>{_DAY})(?P=mark)(?:(?P<year>{YEAR})|\d\d)"
    rf"(?!\w|[.:/]\d|-\d+\b(?![-/.]))"
)


def find_dates(text: str) -> Iterator[RuleMatch]:
    if compiled(any_month()).search(text):
        for match in compiled(_with_month_name()).finditer(text):
            if not _is_a_verb(text, match):
                yield RuleMatch(match.start(), match.end(), "DATE", _calendar_value(match))
    if not compiled(r"\d\d").search(text):
        return
    for match in compiled(_in_another_language()).finditer(text):
        yield RuleMatch(match.start(), match.end(), "DATE", _calendar_value(match))
    for match in compiled(_YEAR_FIRST).finditer(text):
        yield RuleMatch(match.start(), match.end(), "DATE", _timestamp_value(match))
    for match in compiled(_YEAR_LAST).finditer(text):
        yield from _read_year_last(text, match)


def _is_a_verb(text: str, match: regex.Match[str]) -> bool:
    """As in "the other 5 may go" and "they march 20 miles"."""
    month = match["month"] or match["first_month"]
    if month not in ("may", "march", "mar", "MAY") or (match["day"] and match["year"]):
        return False
    if compiled(r"\d(?:st|nd|rd|th)").search(match[0]) or match_before(rf"\b{TIME_CUE}\s+", text, match.start()):
        return bool(match[0].endswith(month) and match_after(r" (?:be|not|have)\b", text, match.end()))
    return bool(match_after(r" \p{L}", text, match.end()))


def _iso_date(year: str, month: str, day: str | None) -> str | None:
    """None for a day that the calendar lacks."""
    month_figure = int(month) if month.isdigit() else month_number(month)
    day_figure = int(day) if day and day.isdigit() else _DAY_NUMBERS.get((day or "first").lower().replace(" ", "-"))
    try:
        date = datetime.date(int(year), month_figure or 0, day_figure or 0).isoformat()
    except ValueError:
        return None
    return date if day else date[:7]


def _calendar_value(match: regex.Match[str]) -> str | None:
    """A day, a month, or an interval between two. With no year of four digits there is none."""
    parts = match.groupdict()
    if not parts["year"]:
        return None
    last = _iso_date(parts["year"], parts["month"] or parts["first_month"], parts["day"])
    if not parts.get("first_day") and not parts.get("first_month"):
        return last
    first = _iso_date(parts["year"], parts["first_month"] or parts["month"], parts["first_day"])
    return f"{first}/{last}" if first and last and first < last else None


def _timestamp_value(match: regex.Match[str]) -> str | None:
    date = _iso_date(match["year"], match["month"], match["day"])
    if not date or not match["hour"]:
        return date
    time = clock_value(match)
    return f"{date}T{time}" if time else None


def _read_year_last(text: str, match: regex.Match[str]) -> Iterator[RuleMatch]:
    """The day or the month may come first, so there is a value only if one order alone gives a date."""
    first, second, year = match["first"], match["second"], match["year"]
    in_a_code = match_before(r"\b\d{1,3}-(?<![-/.]\d+-)|version |\bv\.? ?", text, match.start())
    if in_a_code or min(int(first), int(second)) > 12:
        return
    if not year and match["mark"] != "/" and len(match[0]) < len("01.02.24"):
        return  # a version or a score
    readings = {_iso_date(year, first, second), _iso_date(year, second, first)} - {None} if year else set()
    yield RuleMatch(match.start(), match.end(), "DATE", readings.pop() if len(readings) == 1 else None)
