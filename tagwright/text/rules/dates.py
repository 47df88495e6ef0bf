"""Days and months of the calendar, in words or in figures, and timestamps."""

import datetime

import regex

from tagwright.text.rules.match import CLOSES, DASH, GAP, OPENS, RuleMatch, Trigger, any_of, match_after, match_before
from tagwright.text.rules.neighbours import ERA, UNIT_OF_SUM
from tagwright.text.rules.times import TIME_AFTER_T, clock_value

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(MONTHS.split(), 1) for size in (3, None)}
_MONTH_NUMBERS["sept"] = 9
# German, Spanish, French, Italian, Dutch and Portuguese.
_OTHER_CALENDARS = (
    "januar februar märz april mai juni juli august september oktober november dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
)
_FOREIGN_MONTHS = {name: number for months in _OTHER_CALENDARS for number, name in enumerate(months.split(), 1)}
_MONTH_WORDS = " ".join(_MONTH_NUMBERS)
_WEEKDAY_WORDS = f"{WEEKDAYS} mon tue tues wed thu thur thurs fri sat sun"
# A full stop is part of a short month only before a number.
MONTH = rf"{any_of(_MONTH_WORDS)}(?:(?<=\b(?:sept|(?!may)[a-z]{{3}}))\.(?=,? ?['’]?\d))?(?!\p{{L}})"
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
    rf"(?:(?: ?,(?:{GAP})?|{GAP}(?:of{GAP})?)(?:\d{{1,4}} {ERA}|(?P<year>(?:19|20)\d\d(?! ?h(?:ou)?rs)"
    rf"|{YEAR}(?! (?:people|\w+[^\Was]s)\b|{UNIT_OF_SUM})))| ['’]\d\d)"
)
_ENDS = rf"(?:(?=:\d\d:\d\d)|{CLOSES})(?! ?%)"
_THE_MONTH = rf"(?P<month>{MONTH})"
_FIRST_MONTH = rf"(?P<first_month>{MONTH})"
_THE_DAY = rf"(?P<day>{_DAY}){_SUFFIX}"
_FIRST_DAY = rf"(?P<first_day>{_DAY}){_SUFFIX}"
_OF = rf"{GAP}(?:(?:day{GAP})?of{GAP})?"
_NOT_A_QUANTITY = rf"(?! ?[ap]\.?m\b| (?:million|billion|percent)|{UNIT_OF_SUM})"
_DAY_FIRST_FORMS = (
    rf"{_THE_DAY}(?P<mark>[-/.]?){_THE_MONTH}(?P=mark)(?:(?P<year>{YEAR})|\d\d)",  # 09-Oct-2023, 09OCT23
    rf"(?P<year>{YEAR})(?P<mark>[-/. ]){_THE_MONTH}(?P=mark){_THE_DAY}(?!,? {YEAR})",
    rf"(?:{_FIRST_DAY}(?:{_OF}{_FIRST_MONTH})?{_TO})?{_THE_DAY}(?:\.(?= \w+ {YEAR}))?{_OF}{_THE_MONTH}{_AND_YEAR}?",
    rf"(?P<day>{_DAY_IN_WORDS}){GAP}(?:day{GAP})?of{GAP}{_THE_MONTH}{_AND_YEAR}?",
    rf"{_THE_DAY}-{_THE_MONTH}",
)
_MONTH_FIRST_FORMS = (
    rf"{_THE_MONTH}(?P<mark>[-/.]){_THE_DAY}(?P=mark)(?P<year>{YEAR})",
    rf"{_FIRST_MONTH}{GAP}{_FIRST_DAY}{_TO}(?:{_THE_MONTH}{GAP})?{_THE_DAY}{_NOT_A_QUANTITY}{_AND_YEAR}?",
    rf"{_THE_MONTH}(?:{GAP}(?:the{GAP})?)?{_THE_DAY}{_NOT_A_QUANTITY}{_AND_YEAR}?",
    rf"{_THE_MONTH}{GAP}(?:the{GAP})?(?P<day>{_DAY_IN_WORDS}){_AND_YEAR}",
    rf"(?:{_FIRST_MONTH}{_TO})?{_THE_MONTH}(?:{_AND_YEAR}|[-/](?P<year>{YEAR}))",
)
_DAY_FIRST, _MONTH_FIRST = (rf"{OPENS}(?:{'|'.join(forms)}){_ENDS}" for forms in (_DAY_FIRST_FORMS, _MONTH_FIRST_FORMS))
_WEEKDAY = rf"{any_of(_WEEKDAY_WORDS)}(?:(?<!day)\.)? ?,?{GAP}(?:the{GAP})?"
_IN_ANOTHER_LANGUAGE = (
    rf"{OPENS}(?P<day>{_DAY})(?:\.|er|º)?{GAP}(?:de{GAP})?(?P<month>(?=[adefgjl-os])\p{{L}}{{3,10}}){GAP}(?:de{GAP})?"
    rf"(?P<year>{YEAR}){CLOSES}"
)
_YEAR_FIRST = (
    rf"{OPENS}(?<!\w-)(?P<year>{YEAR})(?:(?P<mark>[-/.]){_MONTH_FIGURE}(?P=mark)(?P<day>{_DAY})(?:T{TIME_AFTER_T})?"
    rf"|(?P<month>\d\d)(?P<day>\d\d)T{TIME_AFTER_T})(?!\w|[.:]\d)"
)
_YEAR_LAST = (
    rf"{OPENS}(?P<first>{_DAY})(?P<mark>[-/.])(?P<second>{_DAY})(?P=mark)(?:(?P<year>{YEAR})|\d\d)"
    rf"(?!\w|[.:/]\d|-\d+\b(?![-/.]))"
)


def _read_with_month_name(text: str, position: int) -> RuleMatch | None:
    weekday = match_after(_WEEKDAY, text, position) if text[position].isalpha() else None
    start = weekday.end() if weekday else position
    opens_with_month = text[start : start + 3].lower() in _MONTH_NUMBERS
    match = match_after(_MONTH_FIRST if opens_with_month else _DAY_FIRST, text, start)
    if not match or _is_a_verb(text, match):
        return None
    if not opens_with_month and not match["year"] and match_after(rf" {_DAY}{_SUFFIX},? {YEAR}\b", text, match.end()):
        return None  # the first number of "Room 12 March 5, 2024" is no day
    return RuleMatch(position, match.end(), "DATE", _calendar_value(match))


def _read_in_another_language(text: str, position: int) -> RuleMatch | None:
    match = match_after(_IN_ANOTHER_LANGUAGE, text, position)
    if not match or match["month"].lower() in _MONTH_NUMBERS or match["month"].lower() not in _FOREIGN_MONTHS:
        return None
    return RuleMatch(position, match.end(), "DATE", _iso_date(match["year"], match["month"], match["day"]))


def _read_year_first(text: str, position: int) -> RuleMatch | None:
    match = match_after(_YEAR_FIRST, text, position)
    return RuleMatch(position, match.end(), "DATE", _timestamp_value(match)) if match else None


def _is_a_verb(text: str, match: regex.Match[str]) -> bool:
    """As in "the other 5 may go" and "they march 20 miles"."""
    month = match["month"] or match["first_month"]
    if month not in ("may", "march", "mar", "MAY") or (match["day"] and match["year"]):
        return False
    if match_after(r".*\d(?:st|nd|rd|th)", match[0], 0) or match_before(rf"\b{TIME_CUE}{GAP}", text, match.start()):
        return bool(match[0].endswith(month) and match_after(r" (?:be|not|have)\b", text, match.end()))
    return bool(match_after(r" \p{L}", text, match.end()))


def _iso_date(year: str, month: str, day: str | None) -> str | None:
    """None for a day that the calendar lacks."""
    name = month.lower().rstrip(".")
    month_figure = int(month) if month.isdigit() else _MONTH_NUMBERS.get(name) or _FOREIGN_MONTHS.get(name)
    day_figure = int(day) if day and day.isdigit() else _DAY_NUMBERS.get((day or "first").lower().replace(" ", "-"))
    try:
        date = datetime.date(int(year), month_figure or 0, day_figure or 0).isoformat()
    except ValueError:
        return None
    return date if day else date[:7]


def _calendar_value(match: regex.Match[str]) -> str | None:
    """A day, a month, or an interval between two. With no year of four digits there is none."""
    if not match["year"]:
        return None
    last = _iso_date(match["year"], match["month"] or match["first_month"], match["day"])
    if not match["first_day"] and not match["first_month"]:
        return last
    first = _iso_date(match["year"], match["first_month"] or match["month"], match["first_day"])
    return f"{first}/{last}" if first and last and first < last else None


def _timestamp_value(match: regex.Match[str]) -> str | None:
    date = _iso_date(match["year"], match["month"], match["day"])
    if not date or not match["hour"]:
        return date
    time = clock_value(match)
    return f"{date}T{time}" if time else None


def _read_year_last(text: str, position: int) -> RuleMatch | None:
    """The day or the month may come first, so there is a value only if one order alone gives a date."""
    match = match_after(_YEAR_LAST, text, position)
    if not match:
        return None
    first, second, year = match["first"], match["second"], match["year"]
    in_a_code = match_before(r"\b\d{1,3}-(?<![-/.]\d+-)|version |\bv\.? ?", text, match.start())
    if in_a_code or min(int(first), int(second)) > 12:
        return None
    if not year and match["mark"] != "/" and len(match[0]) < len("01.02.24"):
        return None  # a version or a score
    readings = {_iso_date(year, first, second), _iso_date(year, second, first)} - {None} if year else set()
    return RuleMatch(position, match.end(), "DATE", readings.pop() if len(readings) == 1 else None)


DATE_RULES = (
    (Trigger(_MONTH_WORDS, f"0 00 0000 {' '.join(_ORDINALS)} thirtieth", reach=2), _read_with_month_name),
    (
        Trigger(f"0 00 0000 {_WEEKDAY_WORDS} {' '.join(_DAY_NUMBERS).replace('-', ' ')}", _MONTH_WORDS, 3),
        _read_with_month_name,
    ),
    (Trigger("0 00", "0000", reach=3), _read_in_another_language),
    (Trigger("0000 00000000", "0 00 t"), _read_year_first),
    (Trigger("0 00", "00 0000"), _read_year_last),
)
