"""Times of day."""

from collections.abc import Iterator

import regex

from tagwright.text.rules.match import CLOSES, DASH, GAP, RuleMatch, any_of, compiled
from tagwright.text.rules.numbers import COUNT

# The other abbreviations below stand for several zones, or for one whose offset changes with the season.
_ZONE_OFFSETS = {
    "Z": "Z", "UTC": "Z", "GMT": "Z", "CET": "+01:00", "CEST": "+02:00", "EET": "+02:00", "EEST": "+03:00",
    "JST": "+09:00", "KST": "+09:00", "HKT": "+08:00", "SGT": "+08:00", "AEST": "+10:00", "AEDT": "+11:00",
    "EST": "-05:00", "EDT": "-04:00", "MST": "-07:00", "MDT": "-06:00", "PST": "-08:00", "PDT": "-07:00",
}  # fmt: skip
_ZONE_NAME = any_of(" ".join(_ZONE_OFFSETS) + " BST IST CST CDT ET CT MT PT")
_OFFSET = r"(?P<offset>[-+−](?:0\d|1[0-4])(?::?[0-5]\d)?)"
_SHORT_OFFSET = r"(?P<offset>[-+−](?:1[0-4]|0?\d)(?::?[0-5]\d)?)"
_NAMED_ZONE = rf" ?(?:(?:UTC|GMT){_SHORT_OFFSET}|(?P<zone>(?-i:{_ZONE_NAME})|utc|gmt|z))"
_HOUR = r"(?P<hour>[01]?\d|2[0-4])"
_MINUTE = r"(?P<minute>[0-5]\d)"
_SECOND = r"(?P<second>(?:[0-5]\d|60)(?:\.\d{1,9}|,\d{3}(?!\d))?)"
_HALF_DAY = r" ?(?P<half>[ap])(?:\. ?m\.|\.?m)"
_TWELVE_HOUR = rf"(?P<hour>1[0-2]|0?[1-9])(?:[:.]{_MINUTE}(?::{_SECOND})?)?"
# After minutes alone, "-05:00" would be the end of a range, so a bare offset needs seconds or a plus.
_TWENTY_FOUR_HOUR = rf"{_HOUR}:{_MINUTE}(?::{_SECOND}(?: ?{_OFFSET}(?![:\d]))?|(?=\+){_OFFSET})?"
_CLOCK = rf"(?:{_TWELVE_HOUR}{_HALF_DAY}|{_TWENTY_FOUR_HOUR}(?: ?[ap]m)?|{_HOUR}h{_MINUTE})(?:{_NAMED_ZONE})?"
_RANGE_START = rf"(?P<range>\d\d?(?:[:.]\d\d){{0,2}}(?: ?[ap]\.?m\.?)?(?:{DASH}| {DASH} )|\d\d? to (?=\d\d? ?[ap]))"
_IN_WORDS = rf"{COUNT}{GAP}o['’]clock|(?:12{GAP})?(?:(?P<noon>noon|midday)|midnight)"
# A colon may come before it, as in a web server's log: 09/Oct/2023:13:55:36.
_TIME = rf"\b(?<!\d[.,/]|(?<!\d{{4}})(?<=\d):)(?:{_CLOCK}(?!{DASH}\d\d?:)|{_RANGE_START}{_CLOCK}|{_IN_WORDS}){CLOSES}"
TIME_AFTER_T = rf"(?P<hour>[01]\d|2[0-4]):?{_MINUTE}(?::?{_SECOND})?(?:(?P<zone>Z)|{_OFFSET})?"


def find_times(text: str) -> Iterator[RuleMatch]:
    if not compiled(r"\d|clock|noon|mid").search(text):
        return
    for match in compiled(_TIME).finditer(text):
        value = None
        if match["noon"]:
            value = "12:00"
        elif match["hour"] and not match["range"] and _is_settled(match):
            value = clock_value(match)
        yield RuleMatch(match.start(), match.end(), "TIME", value)


def _is_settled(clock: regex.Match[str]) -> bool:
    """A time such as 3:30 may be in the morning or the afternoon. 03:30, 15:30 and 3:30 pm may not."""
    if clock["half"] or clock["second"] or clock["zone"] or clock["offset"]:
        return True
    return clock["hour"].startswith("0") or int(clock["hour"]) > 12


def clock_value(clock: regex.Match[str]) -> str | None:
    """In ISO 8601."""
    parts = clock.groupdict()
    hour = int(parts["hour"])
    minute = int(parts["minute"] or 0)
    if parts.get("half"):
        hour = hour % 12 + (12 if parts["half"].lower() == "p" else 0)
    if hour == 24 and minute:
        return None
    seconds = f":{parts['second'].replace(',', '.')}" if parts["second"] else ""
    zone = _offset_value(parts["offset"]) if parts["offset"] else _ZONE_OFFSETS.get((parts["zone"] or "").upper(), "")
    return f"{hour:02}:{minute:02}{seconds}{zone}"


def _offset_value(offset: str) -> str:
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits, "00") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    return f"{'+' if offset[0] == '+' else '-'}{int(hours):02}:{minutes}"
