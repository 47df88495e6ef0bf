"""Money and percentages: a number, the unit before or after it, and ranges of two such numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex

from tagwright.text.rules.currencies import (
    LONGEST_NAME_WORDS,
    Currency,
    Doubt,
    currency_of_name,
    currency_of_sign,
    has_three_decimals,
)
from tagwright.text.rules.match import DASH, GAP, RuleMatch, any_of, compiled, match_after, match_before
from tagwright.text.rules.numbers import NUMBER, figure_value, plain, scale_value, words_value

_PERCENT = Currency("%")
_SPACE = r"[^\S\t]{0,2}"  # a tab parts two cells of a table
_SIGN = r"(?:(?:\b(?:U\.S\.|(?-i:[A-Z]{1,3})|us|hk|nz|au|ca))?\p{Sc}|\b\p{L}{2,3}|\b(?:rs|rp|kr)\.)"
_SIGN_BEFORE = rf"(?:(?P<code>\b(?-i:[A-Z]{{3}})) (?=\p{{Sc}}))?(?P<sign>{_SIGN}){_SPACE}(?P<minus>[-−])?"
_SIGN_AFTER = rf"{_SPACE}(?P<sign>(?:US|(?-i:[A-Z]{{1,2}}))?\p{{Sc}}|\p{{L}}{{2,3}}(?![\w$]|-\w))"
_NAME_AFTER = rf"(?:\s{{0,3}}|-)(?:(?P<word>U\.S\.|¢|\p{{L}}{{1,20}}+)\s{{0,3}}){{1,{LONGEST_NAME_WORDS}}}"
_PERCENT_AFTER = rf"\s?[%％]|(?:{GAP}|-)?(?:per ?cent|pct)\b"
_MINUS_BEFORE = r"(?<![\w%)\p{Sc}-])[-−]"
_MONEY_CUE = any_of(
    "pay pays paid payment cost costs costing price priced fee fees fine fined worth owe owes owed spent spend earn "
    "earns earned salary rent budget charge charged total refund revenue profit sold invoice raised amount balance"
)
_CHANGE_CUE = r"from|by|up|down|rose|fell|grew|(?:in|de)creas\w+|declin\w+|dropp\w+|jump\w+|rais\w+|cut|compared"
_OTHER_DOLLARS = (
    r"\b(?:(?-i:CAD|AUD|NZD|SGD|HKD|TWD|MXN|ARS|CLP|COP)\b|(?-i:C|CA|CDN|A|AU|NZ|S|HK|NT|MX)\$|pesos?\b"
    r"|(?:Canadian|Australian|Zealand|Singapore|Kong|Taiwan) dollar)"
)
_NEARBY_CHARACTERS = 300


@dataclass(slots=True)
class _Amount:
    """A number, with its unit if it has one."""

    number: regex.Match[str]
    start: int
    end: int
    unit: Currency | None = None
    unit_before: bool = False
    unit_after: bool = False
    negative: bool = False


def find_amounts(text: str) -> Iterator[RuleMatch]:
    previous = None
    for number in compiled(NUMBER).finditer(text):
        amount = _with_unit(text, number, previous.end if previous else 0)
        if amount is None:
            continue
        if previous and (joined := _as_range(text, previous, amount) or _with_cents(text, previous, amount)):
            yield joined
        if amount.unit:
            yield RuleMatch(amount.start, amount.end, _label(amount.unit), _value(text, amount))
        previous = amount


def _label(unit: Currency) -> str:
    return "PERCENT" if unit is _PERCENT else "MONEY"


def _with_unit(text: str, number: regex.Match[str], earliest: int) -> _Amount | None:
    """None for digits inside a word, such as those of "A380". A sign before `earliest` belongs to another number."""
    amount = _Amount(number, number.start(), number.end(), negative=bool(number["loss"]))
    if percent := match_after(_PERCENT_AFTER, text, amount.end):
        amount.unit = _PERCENT
        amount.end = percent.end()
        amount.unit_after = True
    else:
        _take_sign_before(text, amount, earliest)
        _take_currency_after(text, amount)
    if text[amount.start - 1 : amount.start].isalpha() and not match_after(r"\p{Sc}", text, amount.start):
        return None
    if text[amount.end : amount.end + 1].isalpha():
        return None
    if amount.unit and match_before(_MINUS_BEFORE, text, amount.start):
        amount.start -= 1
        amount.negative = True
    return amount


def _take_sign_before(text: str, amount: _Amount, earliest: int) -> None:
    before = match_before(_SIGN_BEFORE, text, amount.start)
    if not before or before.start("sign") < earliest or before["sign"] == "¢":
        return
    currency = currency_of_sign(before["sign"])
    start = before.start("sign")
    named = currency_of_sign(before["code"]) if before["code"] and before.start() >= earliest else None
    if named and named.doubt is Doubt.NONE:  # "CAD $5"
        currency = named
        start = before.start()
    if not currency or not _is_credible(text, currency, amount.number, start):
        return
    if before["sign"].isalpha() and before["minus"] and before.end("sign") == before.start("minus"):
        return  # "USD-2" is a name
    amount.unit = currency
    amount.start = start
    amount.unit_before = True
    amount.negative |= bool(before["minus"])


def _take_currency_after(text: str, amount: _Amount) -> None:
    currency, end = _currency_after(text, amount.number)
    if not currency or not _is_credible(text, currency, amount.number, amount.start):
        return
    if amount.unit_before:
        # In "$5 CAD" and "$5 million dollars" the second unit is part of the amount, and the more exact of the two.
        if currency.doubt is not Doubt.NONE or match_before(r"\p{Sc}", text, end) or match_after(r" ?\d", text, end):
            return
        if amount.unit and match_before(r"\d\W?(?:\w+ )?dollars?", text, end) and currency.code == "USD":
            currency = amount.unit
    amount.unit = currency if currency.code or not amount.unit else amount.unit
    amount.end = end
    amount.unit_after = True


def _currency_after(text: str, number: regex.Match[str]) -> tuple[Currency | None, int]:
    """The currency, and where its spelling ends."""
    if words := match_after(_NAME_AFTER, text, number.end()):
        for end in reversed(words.ends("word")):
            if currency := currency_of_name(text[words.starts("word")[0] : end]):
                return currency, end
    if compiled(r"\d\d?").fullmatch(number[0]) and match_after(r"(?-i:p)\b(?!\.m)", text, number.end()):
        return currency_of_name("pence"), number.end() + 1
    after = match_after(_SIGN_AFTER, text, number.end())
    if not after or number["words"] or _belongs_to_next_number(text, number, after):
        return None, number.end()
    return currency_of_sign(after["sign"]), after.end()


def _belongs_to_next_number(text: str, number: regex.Match[str], sign: regex.Match[str]) -> bool:
    """As the sign does in "In 2020 EUR 5 was paid", and does not in "We paid 20 EUR 5 days ago"."""
    if not match_after(r" ?[(.]?\d", text, sign.end()):
        return False
    if text[sign.end()] != " " or compiled(r"(?:19|20)\d\d").fullmatch(number[0]):
        return True
    if sign.start("sign") == number.end():
        return False
    has_own_unit = r" [\d.,]{1,20} ?(?:€|(?-i:[A-Z]{3})\b|(?:second|minute|hour|day|week|month|year|time)s?\b)"
    return not match_after(has_own_unit, text, sign.end())


def _is_credible(text: str, currency: Currency, number: regex.Match[str], start: int) -> bool:
    if currency.doubt is Doubt.NONE:
        return True
    if currency.code in ("ALL", "TOP") and match_after(r" (?-i:[A-Z]{4})", text, number.end()):
        return False  # "ALL 1,200 WORKERS"
    if match_before(rf"\b{_MONEY_CUE}\b:?(?: \w+){{0,3}}\s+", text, start):
        return True
    looks_like_sum = number["scale"] or compiled(r"\D\d{3}|\.\d\d$|illion|thousand").search(number[0])
    return currency.doubt is Doubt.NEEDS_FORM_OR_CUE and bool(looks_like_sum)


def _as_range(text: str, low: _Amount, high: _Amount) -> RuleMatch | None:
    """As in "$5-10 million", "3 to 4%" or "between £2 and £3 billion". A range has no one value."""
    link = compiled(rf"(?P<dash>{DASH})|\s{DASH}\s|{GAP}to{GAP}|(?P<and>{GAP}and{GAP})").fullmatch(
        text, low.end, high.start
    )
    unit = low.unit or high.unit
    if not link or not unit or (low.unit and high.unit and low.unit.code != high.unit.code):
        return None
    if not (low.unit or high.unit_after) or not (high.unit or low.unit_before):
        return None
    if link["and"] and not match_before(r"\bbetween\s+", text, low.start):
        return None
    if link["dash"] or _reads_as_range(text, low, high, joined_by_and=bool(link["and"])):
        return RuleMatch(low.start, high.end, _label(unit))
    return None


def _reads_as_range(text: str, low: _Amount, high: _Amount, joined_by_and: bool) -> bool:
    """Two numbers with "to" between them may instead be a change, or a sum and those who got it."""
    shares_scale = bool(high.number["scale"]) and not low.number["scale"]
    smaller = _magnitude(low.number, True, scaled=not shares_scale)
    larger = _magnitude(high.number, True, scaled=not shares_scale)
    if not low.unit:
        return not compiled(r"(?:19|20)\d\d").fullmatch(low.number[0])  # "rose in 2019 to 5%"
    if smaller is None or larger is None or smaller >= larger:
        return False
    if shares_scale:
        return True
    if not high.unit:
        counts_things = match_after(r" (?!(?:per|an?|each|for|in|on|at|and|or)\b)\w", text, high.end)
        return bool(high.number["scale"]) or not counts_things
    return not joined_by_and and not match_before(rf"\b(?:{_CHANGE_CUE})\b.*", text, low.start)


def _with_cents(text: str, whole: _Amount, cents: _Amount) -> RuleMatch | None:
    """As in "five dollars and ten cents"."""
    if not (whole.unit and whole.unit_after and cents.unit and cents.unit.in_hundredths):
        return None
    if whole.unit is _PERCENT or whole.unit.in_hundredths or text[whole.end : cents.start] not in (" ", " and "):
        return None
    extra = _magnitude(cents.number, True)
    return RuleMatch(whole.start, cents.end, "MONEY", None if extra is None else _value(text, whole, extra / 100))


def _magnitude(number: regex.Match[str], point_is_decimal: bool, scaled: bool = True) -> Decimal | None:
    if number["words"]:
        return words_value(number["words"])
    figure = figure_value(number["figure"], point_is_decimal)
    scale = scale_value(number["scale"]) if scaled else 1
    return None if figure is None or scale is None else figure * scale


def _value(text: str, amount: _Amount, extra: Decimal = Decimal(0)) -> str | None:
    unit = amount.unit
    if unit is None or unit.code is None or _may_be_another_dollar(text, amount):
        return None
    point_is_decimal = unit.code in ("%", "USD", "GBP") or bool(amount.number["scale"]) or has_three_decimals(unit.code)
    magnitude = _magnitude(amount.number, point_is_decimal)
    if magnitude is None:
        return None
    magnitude = magnitude / 100 if unit.in_hundredths else magnitude + extra
    number = plain(-magnitude if amount.negative else magnitude)
    return f"{number}%" if unit is _PERCENT else f"{number} {unit.code}"


def _may_be_another_dollar(text: str, amount: _Amount) -> bool:
    """A bare "$" is the US dollar in the CLDR's English, unless the words around it speak of another."""
    if not amount.unit or amount.unit.code != "USD" or compiled(r"U\.?S").search(text, amount.start, amount.end):
        return False
    nearby = text[max(0, amount.start - _NEARBY_CHARACTERS) : amount.end + _NEARBY_CHARACTERS]
    return bool(compiled(_OTHER_DOLLARS).search(nearby))
