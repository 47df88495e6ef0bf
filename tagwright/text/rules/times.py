"""Times of day.

time  = [minutes ("past" | "to")] clock ["o'clock"] [half of the day] [zone]
range = clock ("-" | "to" | "and" | "or") time
"""

import regex

from tagwright.text.rules.match import (
    CLOSES,
    DASH,
    GAP,
    PHRASE_END,
    RuleMatch,
    Trigger,
    any_of,
    match_after,
    match_before,
)
from tagwright.text.rules.numbers import BELOW_HUNDRED, JOIN, NUMBER_WORDS, UNIT_WORD, number_value

# The other abbreviations below stand for several zones, or for one whose offset changes with the season.
_ZONE_OFFSETS = {
    "Z": "Z", "UTC": "Z", "GMT": "Z", "CET": "+01:00", "CEST": "+02:00", "EET": "+02:00", "EEST": "+03:00",
    "JST": "+09:00", "KST": "+09:00", "HKT": "+08:00", "SGT": "+08:00", "AEST": "+10:00", "AEDT": "+11:00",
    "EST": "-05:00", "EDT": "-04:00", "MST": "-07:00", "MDT": "-06:00", "PST": "-08:00", "PDT": "-07:00",
}  # fmt: skip
_ZONE_NAME = any_of(" ".join(_ZONE_OFFSETS) + " BST IST CST CDT ET CT MT PT")
_OFFSET = r"(?P<offset>[-+−](?:0\d|1[0-4])(?::?[0-5]\d)?)"
_SHORT_OFFSET = r"(?P<offset>[-+−](?:1[0-4]|0?\d)(?::?[0-5]\d)?)"
_ZONE = rf" ?(?:(?:UTC|GMT) ?{_SHORT_OFFSET}|(?P<zone>(?-i:{_ZONE_NAME})|utc|gmt|z|(?<=m\.? )(?:[ep][sd]t|cet)))\b"
_HOUR = r"(?P<hour>2[0-4]|[01]?\d)"
_HOUR_WORD = rf"(?:ten|eleven|twelve|{UNIT_WORD})\b"
_MINUTE = r"(?P<minute>[0-5]\d)"
_SECOND = r"(?P<second>(?:[0-5]\d|60)(?:\.\d{1,9}|,\d{3}(?!\d))?)"
_NOON = r"(?P<half>noon|midday|midnight)"
# After minutes alone, "-05:00" would be the end of a range, so a bare offset needs seconds or a plus.
_CLOCK = (
    rf"{_HOUR}(?:(?P<mark>:){_MINUTE}(?::{_SECOND}(?: ?{_OFFSET}(?![:\d]))?|(?=\+){_OFFSET})?|(?P<mark>h){_MINUTE}"
    rf"|(?:\.| (?!1[0-2]))?{_MINUTE})?(?!\d)|(?P<hour>{_HOUR_WORD})(?:{JOIN}(?:oh?{JOIN}(?P<minute>{UNIT_WORD})\b"
    rf"|(?!{UNIT_WORD}\b)(?P<minute>{BELOW_HUNDRED})))?|{_NOON}"
)
_DAY_PART = r"(?P<half>morning|afternoon|evening|(?:to)?night)\b"
_HALF_DAY = (
    rf"(?:{GAP}(?:in the )?|-)?(?P<half>[ap])(?:\. ?m\.|[. ]?m(?!\p{{L}}))|(?<=:\d\d)(?P<half>[ap])\b"
    rf"|{GAP}(?:(?:in{GAP}the|at|this){GAP}|(?=tonight)){_DAY_PART}|(?<=12(?:[:.]00)?|twelve|clock){GAP}{_NOON}"
)
_PAST_OR_TO = (
    rf"(?:(?:a{GAP})?(?P<shift>quarter|half)|(?P<shift>\d\d?|{BELOW_HUNDRED})(?P<minutes>{GAP}min(?:ute)?s?)?)"
    rf"{JOIN}(?:past|after|(?P<back>to|before|till?|(?<=quarter )of)){JOIN}|(?P<shift>half){GAP}(?={_HOUR_WORD})"
)
# A colon may come before it, as in a web server's log: 09/Oct/2023:13:55:36.
_TIME = (
    rf"\b(?<!\d[.,/]|(?<!\d{{4}})(?<=\d):|\p{{Sc}})(?:{_PAST_OR_TO})?(?:{_CLOCK})(?:-?ish)?(?P<oclock> ?o['’ ]?clock)?"
    rf"(?:{_HALF_DAY}|(?<=\d\d) ?(?P<hours>h|hrs|hours|uhr)\b)?(?:{_ZONE})?{CLOSES}"
)
TIME_AFTER_T = rf"(?P<hour>[01]\d|2[0-4]):?{_MINUTE}(?::?{_SECOND})?(?:(?P<zone>Z)|{_OFFSET})?"
TIME_TRIGGERS = (
    Trigger("noon midday midnight quarter"),
    Trigger("a", "quarter"),
    Trigger(
        f"0 00 000 0000 half {NUMBER_WORDS}",
        ": h hrs hours uhr am pm m ish clock oclock past minute minutes min mins noon midday midnight morning "
        f"afternoon evening night tonight {' '.join(_ZONE_OFFSETS)}",
        reach=2,
    ),
)

_LINK = rf"(?P<dash>{DASH}| {DASH} )| (?:to|or|till|until|(?<=\bbetween [\w:. ]{{1,12}})and) "
_POINTS_TO_TIME = r"(?:^|[\n\0@]|\b(?:at|by|until|till|around|about|before|after|from|since|for|is|was|it['’]?s)) ?"
_POINTS_TO_MOMENT = r"\b(?:at|by|until|about|around|it['’]?s|it is|it was) |(?:^|\0\n\n)(?=\p{L})"
_DAY = r"(?:on )?(?:tomorrow|yesterday|last|that|[a-z]{3,6}day)"
_DAY_PART_BESIDE = (
    rf"(?<=(?<!good )\b{_DAY_PART}(?:,? (?:at|around|by))? \S+(?: o.?clock)?)|,? (?:{_DAY} )?(?:in the )?{_DAY_PART}"
)
# Figures with a colon are also ratios, scores, lengths of time and verses.
_SPEAKS_OF_NO_CLOCK = any_of(
    "scale scaled odds dilute diluted dilution mix mixed score scored won lost beat vote split aspect pace lap "
    "duration length runtime lasted lasts record screen printed drawn crop cropped verse verses chapter"
)
_BOOKS = any_of(
    "Genesis Exodus Leviticus Deuteronomy Samuel Kings Psalm Psalms Proverbs Isaiah Jeremiah Matthew Mark Luke John "
    "Acts Romans Corinthians Hebrews Revelation Quran Surah"
)
_NO_CLOCK_BEFORE = (
    rf"\b(?:(?:ratios?(?: \w+){{0,4}}|{_SPEAKS_OF_NO_CLOCK})(?: (?!at\b|by\b|until|from)\w+){{0,3}}"
    rf"|(?:finished|ran|done|completed)(?: \w+){{0,3}} in|(?-i:{_BOOKS})):? "
)
_NO_CLOCK_AFTER = (
    r" (?:aspect|ratio|scale|odds|dilution|solution|mix|split|format|screen|display|widescreen|laptop|monitor|tablet"
    r"|model|map|win|victory|lead|pace|min(?:ute)?s?|seconds?|long)\b"
)
_MINUTES_IN_DAY = 24 * 60
_NAMED_SHIFTS = {"quarter": 15, "half": 30}


def read_time(text: str, position: int) -> RuleMatch | None:
    time = match_after(_TIME, text, position)
    if not time:
        return None
    link = match_after(_LINK, text, time.end())
    last = match_after(_TIME, text, link.end()) if link else None
    # "9am to 5pm" are two times, each with its value.
    if link and last and (link["dash"] or not time["half"]) and _is_a_time(text, last):
        is_whole = time["mark"] and not last["half"] and not link["dash"]
        if not is_whole and (time["mark"] or time["half"] or last["half"] or last["oclock"]):
            return RuleMatch(position, last.end(), "TIME")
    if not _is_a_time(text, time):
        return None
    return RuleMatch(position, time.end(), "TIME", _value(text, time))


def _is_a_time(text: str, time: regex.Match[str]) -> bool:
    half = (time["half"] or "").lower()
    if not time["hour"] and match_after(r"(?-i:[MN]\w+ (?![A-Z][a-z]*day)[A-Z][a-z])", text, time.start()):
        return False  # "Midnight Oil"
    if time["oclock"] or half in ("a", "p", "noon", "midday", "midnight"):
        return bool(time["mark"] or not time["hour"] or _number(time["hour"]) <= 12)
    if time["mark"]:
        return not match_before(_NO_CLOCK_BEFORE, text, time.start()) and not match_after(
            _NO_CLOCK_AFTER, text, time.end()
        )
    is_pointed_to = bool(match_before(_POINTS_TO_TIME, text, time.start()))
    if time["hours"] or time["zone"]:  # "at 1400 hours"
        is_quantity = (time["hours"] or "").lower() in ("hours", "hrs", "h") and not time[0].startswith("0")
        is_at = match_before(r"\b(?:at|by|until) ", text, time.start())
        return bool(time["minute"] and time["hour"].isdigit() and (is_at or not is_quantity))
    if half:
        return bool(time["shift"] or time["minute"] or is_pointed_to) and _number(time["hour"]) <= 12
    # With nothing else to go by: "half past four", and not "five to ten" or "a quarter of two".
    is_spoken = match_after(r"[^\n]*?(?:past|quarter\W(?:to|till|after)|minutes\Wto)\b", time[0], 0)
    return bool(is_spoken and match_after(PHRASE_END, text, time.end())) and _number(time["hour"]) <= 12


def _number(written: str | None) -> int:
    return int(number_value(written) or 0) if written else 0


def _value(text: str, time: regex.Match[str]) -> str | None:
    """A time such as 3:30 may be in the morning or the afternoon. 03:30, 15:30 and 3:30 pm may not."""
    half = time["half"]
    if not half and (beside := match_after(_DAY_PART_BESIDE, text, time.end())):
        half = beside["half"]
    is_full_day = time["second"] or time["offset"] or time["hours"] or time["mark"] == "h"
    is_full_day = is_full_day or (time["zone"] or "").upper() in ("Z", "UTC", "GMT", "CET", "CEST")
    if not (half or is_full_day or time["hour"].startswith("0") or _number(time["hour"]) > 12):
        return None
    shift = _NAMED_SHIFTS.get((time["shift"] or "").lower()) or _number(time["shift"])
    if time["shift"] and time["shift"].lower() not in _NAMED_SHIFTS and not time["minutes"] and time["back"]:
        # "Ten to four" may be a range of hours.
        is_moment = match_before(_POINTS_TO_MOMENT, text, time.start())
        is_mixed = time["shift"].isdigit() != (time["hour"] or "").isdigit()
        if time["minute"] or shift % 5 or not (is_moment or is_mixed or shift > 12):
            return None
    return clock_value(time, (half or "").lower(), -shift if time["back"] else shift) if shift < 60 else None


def clock_value(clock: regex.Match[str], half: str = "", shift: int = 0) -> str | None:
    """In ISO 8601. `half` is a word such as "p" or "morning", and `shift` is in minutes."""
    hour = _number(clock["hour"] or "12")
    minute = _number(clock["minute"])
    is_early = half in ("a", "morning", "midnight") or (half.endswith("night") and (hour < 5 or hour == 12))
    if minute > 59 or (hour == 24 and minute) or (half and (hour > 12 if is_early else hour == 0)):
        return None
    if shift < 0 and hour == 12 and half in ("morning", "evening"):
        is_early = not is_early  # "ten to twelve in the morning" is before noon
    elif hour == 12 and half == "evening":
        return None
    if half and hour <= 12:
        hour = hour % 12 + (0 if is_early else 12)
    if shift:
        hour, minute = divmod((60 * hour + minute + shift) % _MINUTES_IN_DAY, 60)
    seconds = f":{clock['second'].replace(',', '.')}" if clock["second"] else ""
    zone = _offset_value(clock["offset"]) if clock["offset"] else _ZONE_OFFSETS.get((clock["zone"] or "").upper(), "")
    return f"{hour:02}:{minute:02}{seconds}{zone}"


def _offset_value(offset: str) -> str:
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits, "00") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    return f"{'+' if offset[0] == '+' else '-'}{int(hours):02}:{minutes}"
