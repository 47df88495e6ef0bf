"""A table's cells as numbers and dates. A cell has several readings where its column does not settle which is meant."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import regex

_NUMBER = regex.compile(
    r"(?P<before>[-+(]?\s?(?:[a-z]{0,2}\p{Sc}|[a-z]{3}\s|(?:usd|eur|gbp|chf))?\s?[-(]?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[\d.,]*\d)(?P<exponent>e[-+]?\d{1,3})?"
    r"\s?(?P<scale>(?:k|thousand|mn|million|bn|billion)\b)?"
    r"(?:\s?(?:/|out of|of)\s?(?:5|10|100)(?:\.0)?\b)?(?P<after>[^\d]{0,12})"
)
_SCALES = {"k": 3, "thousand": 3, "mn": 6, "million": 6, "bn": 9, "billion": 9, "m": 6, "b": 9}
_CURRENCY_CODES = {"$": "usd", "us$": "usd", "€": "eur", "£": "gbp", "₹": "inr"}
# By the decimal mark. Indian figures have groups of two.
_FIGURES = {
    ".": regex.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?"),
    ",": regex.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
_TIME = regex.compile(
    r"(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|[a-z]{3,4})? ?(?:[-+]\d\d:?(?:\d\d)?)?$"
)
_NOT_OF_THE_DAY = regex.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|de)\b")
_COMPACT_DATE = regex.compile(r"^(\d{4})(\d\d)(\d\d)$")
_DATE_PARTS = regex.compile(r"(?:(\d{1,4}|\p{L}+)(?:[-/.,'\s]+|$)){1,3}")
# A decimal, a rating such as 4.5/10, or a version such as 2.10.12.
_NO_DATE = regex.compile(r"\d+[.,]\d+(?:/\d+)?|(?:\d\.\d+|\d+\.\d)\.\d\d")
_LAST_CENTURY_FROM = 69  # as POSIX reads a year of two digits


class Amount(NamedTuple):
    number: Decimal
    unit: str


# A year, month, day, hour, minute and second, as far as they are given.
Moment = tuple[int, ...]


def amounts_in(cell: str) -> dict[str, Amount]:
    """Its reading under each decimal mark that fits. `cell` is in lower case, with single spaces."""
    if cell and not cell.strip("★☆⭐\ufe0f"):
        return dict.fromkeys(_FIGURES, Amount(Decimal(cell.count("★") + cell.count("⭐")), "star"))
    match = _NUMBER.fullmatch(cell.replace("−", "-"))
    if not match:
        return {}
    before, after = match["before"].strip("-+( "), match["after"].strip("-)., ")
    power = _SCALES.get(match["scale"], 0)
    if before and after in _SCALES:  # "$5m" is not five metres
        power, after = _SCALES[after], ""
    unit = _CURRENCY_CODES.get(before or after, before or after.removesuffix("s"))
    is_negative = "-" in match["before"] or "(" in match["before"] or match["after"] == "-"
    digits = regex.sub("[ '’]", "", match["digits"])
    readings = {}
    for mark, figure in _FIGURES.items():
        if figure.fullmatch(digits):
            plain = digits.replace("," if mark == "." else ".", "").replace(",", ".")
            number = Decimal(plain + (match["exponent"] or "")) * 10**power
            readings[mark] = Amount(-number if is_negative else number, unit)
    return readings


def moments_in(cell: str) -> dict[str, Moment]:
    """Its reading if the day is written first, and if the month is. `cell` is as for `amounts_in`."""
    clock: Moment = ()
    if time := _TIME.search(cell):
        hour = int(time[1]) % 12 + 12 * (time[4] == "pm") if time[4] else int(time[1])
        clock = (hour, *(int(part) for part in time.groups()[1:3] if part))
        cell = cell[: time.start()]
    match = _DATE_PARTS.fullmatch(_COMPACT_DATE.sub(r"\1-\2-\3", _NOT_OF_THE_DAY.sub("", cell)))
    parts = match.captures(1) if match else []
    if not parts or _NO_DATE.fullmatch(cell):
        return {}
    if len(parts[0]) == 4 and parts[0].isdigit():
        orders = {"day": parts, "month": parts}
    elif len(parts) == 3 and not cell.startswith(f"{parts[0]}.{parts[1]}."):  # full stops come with the day first
        orders = {"day": parts[::-1], "month": [parts[2], parts[0], parts[1]]}
    else:
        orders = dict.fromkeys(("day", "month"), parts[::-1]) if len(parts) == 3 or len(parts[-1]) == 4 else {}
    readings = {name: (*day, *clock) for name, order in orders.items() if (day := _day(order))}
    has_named_month = not "".join(parts).isdigit()
    return dict.fromkeys(orders, *readings.values()) if has_named_month and len(readings) == 1 else readings


def _day(parts: list[str]) -> Moment | None:
    """From a year, and perhaps a month and a day."""
    if len(parts) > 1 and parts[1].isalpha():
        parts = [parts[0], _months().get(parts[1], ""), *parts[2:]]
    try:
        year, *rest = map(int, parts)
        if len(parts[0]) == 2:
            year += 1900 if year >= _LAST_CENTURY_FROM else 2000
        date(year, *[*rest, 1, 1][:2])
    except ValueError:
        return None
    return (year, *rest) if year >= 1000 else None


@cache
def _months() -> dict[str, str]:
    from babel import Locale

    calendars = [Locale(language).months["format"] for language in ("pt", "nl", "it", "fr", "es", "de", "en")]
    names = [pair for months in calendars for width in ("abbreviated", "wide") for pair in months[width].items()]
    return {name.lower().rstrip("."): str(number) for number, name in names}


def habits(readings: Iterable[Iterable[str]]) -> set[str]:
    """The ways of writing that a column shows, by its cells that can be read in one way only."""
    return {ways[0] for ways in map(list, readings) if len(ways) == 1}


def cell_text(cell: object) -> str:
    """A cell of any type as a table would show it."""
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "NaT", "<NA>")):
        return ""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return " ".join(str(cell).split())
