"""Dates that name no day or month of a year: years, quarters, seasons, and words such as "yesterday"."""

from collections.abc import Iterator
from functools import cache

import regex

from tagwright.text.rules.calendar_names import full_month, weekday
from tagwright.text.rules.dates import TIME_CUE, YEAR
from tagwright.text.rules.match import CLOSES, DASH, GAP, OPENS, RuleMatch, any_of, compiled, match_after, match_before
from tagwright.text.rules.numbers import COUNT

_RECENT_YEAR = r"(?:19|20)\d\d"
_YEARS = rf"{_RECENT_YEAR}(?:(?:{DASH}|/)(?:{_RECENT_YEAR}|\d\d))?"
_FISCAL_YEAR = (
    rf"(?:(?:fiscal(?:{GAP}years?)?|(?:financial|calendar|tax|full)[- ]year){GAP}{_YEARS}"
    rf"|[FC]Y[ '’-]?(?:{_YEARS}|\d\d(?:[-/]\d\d)?))"
)
_OF_YEAR = rf"(?:,?{GAP}(?:of{GAP})?(?:{_FISCAL_YEAR}|{_YEARS}|(?:last|this|next){GAP}year))"
_SHORT_YEAR = rf"(?:{_OF_YEAR}|[-/]?(?:{_FISCAL_YEAR}|{_RECENT_YEAR})| ?['’](?:{_RECENT_YEAR}|\d\d)|(?: F|[-/])?\d\d)"
_NTH = any_of("first second third fourth last final 1st 2nd 3rd 4th")
_PART_OF_YEAR = (
    rf"(?:Q[1-4]|[1-4]Q){_SHORT_YEAR}|(?:H[12]|[12]H)(?:{_OF_YEAR}|[-/ ]?{_FISCAL_YEAR}| ?['’]\d\d)"
    r"|(?-i:[12]H\d\d|Q[1-4](?![:.] ?\w))"
    rf"|(?:{_FISCAL_YEAR}|{_RECENT_YEAR})[-/ ]?(?:Q[1-4]|H[12])"
    rf"|{_NTH}(?:{GAP}|\s?-\s?)(?:fiscal{GAP})?quarter{_OF_YEAR}?"
    rf"|{_NTH}{GAP}(?:half|{COUNT}{GAP}months){_OF_YEAR}"
    rf"|(?:spring|summer|autumn|winter|fall){GAP}(?:of{GAP})?{_YEARS}"
)
_UNIT = any_of("day week month quarter year decade")
_RELATIVE = (
    rf"yesterday|today|tomorrow|(?:last|next|this){GAP}(?:week|weekend|month|quarter|(?:fiscal{GAP})?year)"
    rf"|(?:{COUNT}|a){GAP}{_UNIT}s?{GAP}ago"
)
_DECADE = r"(?:1[5-9]|20)\d0['’]?s"
_WEEK_OR_MONTH = (
    rf"(?P<week>{_RECENT_YEAR}-W(?:[0-4]\d|5[0-3])(?:-[1-7])?)|(?P<month>0[1-9]|1[0-2])/(?P<year>{_RECENT_YEAR})"
)
_NOT_IN_A_CODE = r"(?<![#+\p{Sc}]|\w[-/](?<!(?:mid|pre|post)-))"
_YEAR_OR_TWO = rf"{OPENS}{_NOT_IN_A_CODE}(?P<year>{YEAR})(?:(?:{DASH}|/)(?P<last>{YEAR}|\d\d))?{CLOSES}(?!-\d)"

_STRONG_CUE = any_of(
    "in since until till during before after early late mid year years circa born died dated copyright"
)
_WEAK_CUE = any_of(
    "of for from to and or by through between than versus vs with the a an our its their his her as end ended "
    "ending beginning fiscal"
)
# Also a bracket, another year, a possessive, "et al." and the time in "Thu Oct 5 22:10:00 2023".
_BEFORE_A_RECENT_YEAR = (
    rf"(?:\b{_WEAK_CUE}\.?\s+|\(\s?|{_RECENT_YEAR}\s?[,–-]\s?|['’]s\s+|\bal\.,?\s|\d:\d\d (?:[A-Z]{{3}} )?)"
)
_MEASURES = any_of(
    "people men women feet ft km kg m mm cm g mg ml lb lbs miles metres meters tons tonnes hours hrs minutes "
    "seconds ms days years times words pages pixels px rpm mph mhz kb mb gb calories units steps bytes square sq x"
)


@cache
def _period() -> str:
    # A bare month may be a name, so it needs a word of time before it.
    month = rf"(?<=\b{TIME_CUE}(?<!of|by|from|on)[\s-]{{1,3}}){full_month()}(?! (?-i:[A-Z][a-z])|['’]s)"
    forms = (_PART_OF_YEAR, _FISCAL_YEAR, _RELATIVE, weekday("wide"), month, _DECADE, _WEEK_OR_MONTH)
    return rf"{OPENS}(?=\w)(?:{'|'.join(forms)}){CLOSES}"


def find_periods(text: str) -> Iterator[RuleMatch]:
    for match in compiled(_period()).finditer(text):
        if match[0] in ("may", "march") and match_before(r"\b(?:this|last|next)\s+", text, match.start()):
            continue  # "this may help"
        value = f"{match['year']}-{match['month']}" if match["year"] else match["week"]
        yield RuleMatch(match.start(), match.end(), "DATE", value.upper() if value else None)
    if compiled(r"\d{4}").search(text):
        for match in compiled(_YEAR_OR_TWO).finditer(text):
            if _is_a_year(text, match):
                yield RuleMatch(match.start(), match.end(), "DATE", _years_value(match))


def _is_a_year(text: str, match: regex.Match[str]) -> bool:
    """Four digits may also be a count, a room or a model, so the words around them decide."""
    year = int(match["year"])
    if year > 2100 or match_after(rf"[ -]?{_MEASURES}\b", text, match.end()):
        return False
    if match["last"] and year >= 1500:
        return _years_value(match) is not None or _last_year(match) == year + 1
    # Counts tend to be round, and to come before a plural.
    if year % 100 == 0 and match_after(r" (?-i:[a-z]+[^\Wsau]s)\b", text, match.end()):
        return False
    if match_before(rf"(?:\b{_STRONG_CUE}|©)[\s-]+", text, match.start()):
        return True
    if year < 1900:
        return (
            year >= 1500 and year % 100 != 0 and bool(match_before(r"\b(?:from|to|of|by|and)\s+", text, match.start()))
        )
    return match.start() == 0 or bool(match_before(_BEFORE_A_RECENT_YEAR, text, match.start()))


def _last_year(match: regex.Match[str]) -> int:
    return int(match["year"][: 4 - len(match["last"])] + match["last"])


def _years_value(match: regex.Match[str]) -> str | None:
    """Of "2019", "2019-21" or the month "2019-03". "2011-12" could be two years or a month, and has none."""
    year = int(match["year"])
    if not match["last"]:
        return str(year)
    as_month = 1 <= int(match["last"]) <= 12
    as_years = year < _last_year(match) <= min(year + 150, 2100)
    if as_month and _last_year(match) != year + 1:
        return f"{year}-{int(match['last']):02}"
    return f"{year}/{_last_year(match)}" if as_years and not as_month else None
