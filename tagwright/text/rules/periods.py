"""Dates that name no day or month of a year: years, quarters, seasons, and words such as "yesterday"."""

from tagwright.text.rules.dates import MONTHS, TIME_CUE, WEEKDAYS, YEAR
from tagwright.text.rules.match import CLOSES, DASH, GAP, OPENS, RuleMatch, Trigger, any_of, match_after
from tagwright.text.rules.neighbours import ERA
from tagwright.text.rules.numbers import COUNT, NUMBER_WORDS

_RECENT_YEAR = r"(?:19|20)\d\d"
_YEARS = rf"{_RECENT_YEAR}(?:(?:{DASH}|/)(?:{_RECENT_YEAR}|\d\d))?"
_FISCAL_YEAR = (
    rf"(?:(?:fiscal(?:{GAP}years?)?|(?:financial|calendar|tax|full)[- ]year){GAP}{_YEARS}"
    rf"|[FC]Y[ '’-]?(?:{_YEARS}|\d\d(?:[-/]\d\d)?))"
)
_OF_YEAR = rf"(?:,?{GAP}(?:of{GAP})?(?:{_FISCAL_YEAR}|{_YEARS}|(?:last|this|next){GAP}year))"
_SHORT_YEAR = rf"(?:{_OF_YEAR}|[-/]?(?:{_FISCAL_YEAR}|{_RECENT_YEAR})| ?['’](?:{_RECENT_YEAR}|\d\d)|(?: F|[-/])?\d\d)"
_NTH_WORDS = "first second third fourth last final"
_NTH = any_of(f"{_NTH_WORDS} 1st 2nd 3rd 4th")
_SEASONS = "spring summer autumn winter fall"
_PART_OF_YEAR = (
    rf"(?:Q[1-4]|[1-4]Q){_SHORT_YEAR}|(?:H[12]|[12]H)(?:{_OF_YEAR}|[-/ ]?{_FISCAL_YEAR}| ?['’]\d\d)"
    r"|(?-i:[12]H\d\d|Q[1-4](?![:.] ?\w))"
    rf"|(?:{_FISCAL_YEAR}|{_RECENT_YEAR})[-/ ]?(?:Q[1-4]|H[12])"
    rf"|{_NTH}(?:{GAP}|\s?-\s?)(?:fiscal{GAP})?quarter{_OF_YEAR}?"
    rf"|{_NTH}{GAP}(?:half|{COUNT}{GAP}months){_OF_YEAR}"
    rf"|{any_of(_SEASONS)}{GAP}(?:of{GAP})?{_YEARS}"
)
_UNIT = any_of("day week month quarter year decade")
_RELATIVE = (
    rf"(?:last|next|this){GAP}(?:week|weekend|month|quarter|(?:fiscal{GAP})?year)"
    rf"|(?:{COUNT}|a){GAP}{_UNIT}s?{GAP}ago"
)
_DECADE = r"(?:1[5-9]|20)\d0['’]?s"
_DAY_NAMES = f"yesterday today tomorrow {WEEKDAYS}"
# A bare month may be a name, so it needs a word of time before it. "This may help" has one by chance.
_DAY_OR_MONTH = (
    rf"\b(?:{any_of(_DAY_NAMES)}|(?<=\b{TIME_CUE}(?<!of|by|from|on)[\s-]{{1,3}})"
    rf"(?!(?<=(?:this|last|next)\s+)(?-i:may|march)){any_of(MONTHS)}(?! (?-i:[A-Z][a-z])|['’]s)){CLOSES}"
)
_COMMON_ERA = r"(?-i:A\.D\.|C\.E\.|(?:AD|CE)\b)"
_WITH_ERA = (
    rf"{OPENS}(?:(?:\d{{1,5}}|\d\d?,000)(?:{DASH}\d{{1,4}}|(?:st|nd|rd|th)[ -]century|s)? ?{ERA}"
    rf"|(?P<year>[1-9]\d{{0,3}}) ?{_COMMON_ERA}|(?-i:AD|A\.D\.) (?P<year>[1-9]\d{{0,3}}){CLOSES})"
)
_WEEK_OR_MONTH = (
    rf"(?P<week>{_RECENT_YEAR}-W(?:[0-4]\d|5[0-3])(?:-[1-7])?)|(?P<month>0[1-9]|1[0-2])/(?P<year>{_RECENT_YEAR})"
)

_STRONG_CUE = any_of(
    "in since until till during before after early late mid year years circa born died dated copyright"
)
_WEAK_CUE = any_of(
    "of for from to and or by through between than versus vs with the a an our its their his her as end ended "
    "ending beginning fiscal"
)
# Also a sentence's start, a bracket, another year, a possessive, "et al." and the time in "Thu Oct 5 22:10:00 2023".
_BEFORE_A_RECENT_YEAR = (
    rf"(?:\b{_WEAK_CUE}\.?{GAP}|^|[\n\t]|[.!?|] |\(\s?|{_RECENT_YEAR}\s?[,–-]\s?|['’]s{GAP}|\bal\.,?\s"
    r"|\d:\d\d (?:[A-Z]{3} )?)"
)
_MEASURES = any_of(
    "people men women feet ft km kg m mm cm g mg ml lb lbs miles metres meters tons tonnes hours hrs minutes "
    "seconds ms days years times words pages pixels px rpm mph mhz kb mb gb calories units steps bytes square sq x"
)
_NO_YEAR_AFTER = (
    rf"[ -]?{_MEASURES}\b|(?-i:(?: [A-Z]\w*\.?){{1,3}} (?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd)\b)|-\d"
    r"|(?<=\b\d\d00) (?-i:[a-z]+[^\Wsau]s)\b"  # counts tend to be round, and to come before a plural
)
# Four digits may also be a count, a room or a model, so the words around them decide.
_BEFORE_A_YEAR = (
    rf"(?<=(?:\b{_STRONG_CUE}|\bca?\.|©)(?:{GAP}|-))|(?=19|20)(?<={_BEFORE_A_RECENT_YEAR})"
    rf"|(?=1[5-8](?!00))(?<=\b(?:from|to|of|by|and|between){GAP})"
)
_YEAR_OR_TWO = (
    rf"{OPENS}(?<![#+\p{{Sc}}]|\w[-/](?<!(?:mid|pre|post)-))(?P<cue>{_BEFORE_A_YEAR})?(?P<year>(?:1\d|20)\d\d|2100)"
    rf"(?:(?:{DASH}|/)(?P<last>{YEAR}|\d\d))?+{CLOSES}(?:(?=[,.] )|(?!{_NO_YEAR_AFTER}))"
)
_PERIOD = rf"{OPENS}(?:{_PART_OF_YEAR}|{_FISCAL_YEAR}|{_RELATIVE}|{_DECADE}|{_WEEK_OR_MONTH}){CLOSES}"


def _read_day_or_month(text: str, position: int) -> RuleMatch | None:
    match = match_after(_DAY_OR_MONTH, text, position)
    return RuleMatch(position, match.end(), "DATE") if match else None


def _read_period(text: str, position: int) -> RuleMatch | None:
    match = match_after(_PERIOD, text, position)
    if not match:
        return None
    value = f"{match['year']}-{match['month']}" if match["year"] else match["week"]
    return RuleMatch(position, match.end(), "DATE", value.upper() if value else None)


def _read_year_with_era(text: str, position: int) -> RuleMatch | None:
    """A year of another era has no value, since ISO 8601 would write 146 BC as -0145."""
    match = match_after(_WITH_ERA, text, position)
    return RuleMatch(position, match.end(), "DATE", match["year"] and match["year"].zfill(4)) if match else None


def _read_year(text: str, position: int) -> RuleMatch | None:
    """Also "2019-21" and the month "2019-03". "2011-12" could be two years or a month, and has no value."""
    match = match_after(_YEAR_OR_TWO, text, position)
    if not match or (match["cue"] is None and (not match["last"] or int(match["year"]) < 1500)):
        return None
    if not match["last"]:
        return RuleMatch(position, match.end(), "DATE", match["year"])
    year, last = int(match["year"]), int(match["year"][: 4 - len(match["last"])] + match["last"])
    if 1 <= int(match["last"]) <= 12:
        return RuleMatch(position, match.end(), "DATE", None if last == year + 1 else f"{year}-{match['last']}")
    return RuleMatch(position, match.end(), "DATE", f"{year}/{last}") if year < last <= min(year + 150, 2100) else None


PERIOD_RULES = (
    (Trigger("0000"), _read_year),
    (Trigger(f"{_DAY_NAMES} {MONTHS}"), _read_day_or_month),
    (Trigger("0 00 000 0000 00000", "bc bce b ad d ce e h ah be bp auc v av", reach=2), _read_year_with_era),
    (Trigger("ad", "0 00 000 0000"), _read_year_with_era),
    (Trigger("a", "d"), _read_year_with_era),
    (Trigger(f"q h fy cy fiscal financial calendar tax full {_SEASONS}", "0 00 0000", reach=1), _read_period),
    (Trigger("0 00 0000", "q h w s / fy"), _read_period),
    (Trigger(f"0 {_NTH_WORDS} next this", "week weekend month months quarter year half", reach=2), _read_period),
    (Trigger(f"0 00 000 a {NUMBER_WORDS}", "ago", reach=1), _read_period),
)
