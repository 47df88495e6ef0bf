"""A workbook's number as its format shows it: 0.15 may be 15%, and 1500 may be $1,500.00."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, partial
from operator import eq, ge, gt, le, lt, ne

BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 22: "yyyy-mm-dd h:mm", 46: "[h]:mm:ss"},
    **dict.fromkeys((5, 6, 42), "$#,##0"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00"),
    **dict.fromkeys((37, 38, 41), "#,##0"),
    **dict.fromkeys((39, 40, 43), "#,##0.00"),
    **dict.fromkeys((*range(14, 18), *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 47), "h:mm:ss"),
}
# Text in quotes, an escaped character or a currency; then padding, a colour or a condition; then a code.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[(?![hms]+\])[^\]]*\]|(general|.)', re.IGNORECASE)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
_CONDITION = re.compile(r"\[(<[=>]?|>=?|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": lt, "<=": le, "=": eq, "<>": ne, ">=": ge, ">": gt}
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.[#0?]*,*)?|\.[#0?]+,*")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_ZERO = datetime(1899, 12, 30)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


class Number(str):
    """A cell's text, with what is needed to save the cell again."""

    value: float
    code: str

    @classmethod
    def of(cls, text: str, value: float, code: str, first_day: int) -> "Number":
        number = cls(text)
        number.value = value + first_day if _ISO_DATE.match(text) else value
        number.code = code
        return number


@cache
def formatter(code: str, first_day: int) -> Callable[[str], str]:
    """Dates are ISO, and a negative number has a minus, since the spreadsheet's other ways can be misread."""
    section = _SECTION.match(code)
    assert section
    show = _section_formatter(section[0], first_day)
    if not (condition := _CONDITION.search(section[0])):
        return show
    holds, bound = _COMPARISONS[condition[1]], float(condition[2])
    otherwise = formatter(code[section.end() + 1 :], first_day)
    return lambda value: show(value) if holds(float(value), bound) else otherwise(value)


def _section_formatter(code: str, first_day: int) -> Callable[[str], str]:
    shown = codes = ""  # of one length: `codes` has a blank where `shown` has literal text
    for match in _TOKEN.finditer(code):
        text = "G" if (match[4] or "").lower() == "general" else "".join(filter(None, match.groups()))
        shown += text
        codes += text.lower() if match[4] else " " * len(text)
    if re.search("[ymdhs]", codes):
        return partial(_moment, codes, first_day)
    digits = list(_DIGITS.finditer(codes))
    if not digits or re.search(r"e[+-]|\?/", codes):  # powers of ten and fractions are plainer as decimals
        before, _, after = shown.partition("G") if "g" in codes else ("", "", "")
        return lambda value: f"{before}{_general(value)}{after}"
    start, stop = digits[0].start(), digits[-1].end()
    scale = 2 * codes.count("%") - 3 * (stop - len(codes[:stop].rstrip(",")))
    return partial(_fixed, shown[:start].lstrip(), shown[start:stop].rstrip(","), shown[stop:].rstrip(), scale)


def _general(value: str) -> str:
    return value if value.isdigit() else f"{float(value):.15g}"


def _fixed(before: str, pattern: str, after: str, scale: int, value: str) -> str:
    whole, _, decimals = pattern.partition(".") if pattern.count(".") == 1 else (pattern, "", "")
    number = _ROUNDING.quantize(Decimal(_general(value)).scaleb(scale), Decimal(1).scaleb(-len(decimals)))
    digits, _, fraction = f"{number.copy_abs():{',' if ',' in whole else ''}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    if "," not in whole:  # the digits fill the pattern from the right, as in 000-00-0000
        remaining = list(digits.zfill(whole.count("0")))
        filled = [mark if mark not in "#0?" else remaining.pop() if remaining else "" for mark in whole[::-1]]
        digits = "".join(remaining + filled[::-1]).strip()
    return f"{'-' if number < 0 else ''}{before}{digits}{'.' if fraction else ''}{fraction}{after}"


def _moment(codes: str, first_day: int, value: str) -> str:
    days = float(value)
    seconds = round(days * 86_400)
    if "[" in codes and days >= 0:
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if not 0 <= days < 2_957_000:  # the year 9996
        return _general(value)
    moment = _DAY_ZERO + timedelta(days=first_day or days < 60, seconds=seconds)  # Excel has a 29 February 1900
    day = moment.date().isoformat()
    time = moment.time().isoformat().removesuffix(":00")
    if not re.search("[hs]", codes):
        return day
    return f"{day} {time}".removesuffix(" 00:00") if re.search("[yd]", codes) else time
