"""Money and percentages.

amount = [minus] [currency] number [currency or %] [scale] [cents] [minus]
range  = amount ("-" | "to" | "and" | "or") amount, where one of the two may lack its unit
"""

from dataclasses import dataclass
from decimal import Decimal

import regex

from tagwright.text.rules.currencies import PERCENT, Currency, Doubt, currency_after, currency_before, decimals_of
from tagwright.text.rules.dates import MONTH
from tagwright.text.rules.match import (
    CLOSES,
    DASH,
    GAP,
    PHRASE_END,
    SPACE,
    RuleMatch,
    any_of,
    match_after,
    match_before,
)
from tagwright.text.rules.neighbours import is_unit_in_doubt
from tagwright.text.rules.numbers import BELOW_HUNDRED, IN_FIGURES, IN_WORDS, SCALE, number_value

# Accountants put a loss in brackets: $(5.2) million.
_LOSS = r"\( ?(?P<figure>\d[\d,.]{0,20}) ?\)"
_SIGNED_FIGURES = (
    rf"(?P<minus>[-−–])?(?P<number>{IN_FIGURES})(?P<minus>(?<=[.,]\d\d)-(?= (?:€|(?-i:[A-Z]{{3}})\b)))?"
    rf"|(?P<number>(?P<minus>{_LOSS})(?P<scale>{SCALE})?)"
)
_NUMBER_IN_WORDS = rf"(?P<number>{IN_WORDS})(?P<figure>)(?P<minus>)"
_MINUS_BEFORE = (
    r"(?<![\w%)\p{Sc}/+-])[-−]|(?<=[\s(]|^)–(?<!\w –)|(?<=: )[-−] "
    # After another sum, "minus" takes one from the other.
    rf"|\b(?:negative|(?<!(?:\p{{Sc}}[\d.,]{{0,20}}|%|\bor|illion|dollars|euros|\d (?-i:[A-Z]{{3}})),? )minus){GAP}"
)
# Brackets make a loss of a sum where they can hold no aside: in a cell, after "of", or to end an account's line.
_ACCOUNT = any_of("balance loss income total profit net result earnings ebitda cash equity adjustment variance")
_BRACKET_IN_ACCOUNTS = (
    r"(?:(?<=(?:[:\t|]|\S  |\b(?:of|was|were|is|to|at|from)) {0,40})"
    rf"|(?<=\b{_ACCOUNT}s?\b[a-z ]{{0,30}})(?=[^)]{{1,25}}\) *+(?:[\r\n(]|$)))\("
)
_CENTS = rf"(?P<cents>\d\d?(?![.,:/]?\d)|{BELOW_HUNDRED})"
# After the unit: a scale, a half, cents with their name or without, a minus, or a dash for no cents.
_TAIL = (
    rf"(?<!\d)(?P<scale>{SCALE})|(?<!\d) and a (?P<half>half)(?={PHRASE_END})"
    rf"|,?(?:{GAP}and)?{GAP}{_CENTS}(?:{GAP}(?:cents?|pence|penny|pennies|centavos|centimes|paise|sen)|[cp]| ?¢)(?!\w)"
    rf"|(?:(?<=[€$£]) ?|(?<=[a-z]{{4}}) )(?=\d\d|[a-z]{{3}}(?<!one|two|six)){_CENTS}(?={PHRASE_END}|(?<=\d€\d\d))"
    r"|(?<=[.,]\d\d?(?: ?[A-Z€]{1,3})?)(?P<minus>[-−])"
    r"(?:(?!\S| (?-i:[a-z])| \p{Sc})|(?=[.,;)](?!\w)| (?:in|on|for|as|at|after)\b))"
    r"|(?<=\d)/-|(?<=\d)[.,][-–]{1,2}(?!\w)"
)
# Before a number that is no sum, and after one that counts something.
_NUMBERS_A_THING = (
    rf"(?:\b(?:{MONTH}|no|nr|number|id|ref|item|qty|quantity|invoice|order|room|table|line|page|section|seat|flight"
    r"|account|unit|size|step|week|day|year|x)[.:]?|#) ?"
)
_COUNTS_A_THING = (
    rf" ?(?:%|[-/:]\d|[ap]\.?m\b|(?:st|nd|rd|th|x|pcs|kg|km|g|ml)\b)|(?!{PHRASE_END}) "
    rf"(?:{MONTH}|people|men|women|children|percent|pence|cent|(?-i:[a-z]+[^\Wsu]s))\b"
)
_OPENS_NUMBER = r"(?<![\w.)%])\.(?=\d)|\((?=[\d.]{1,8}\) ?%)"
_REST_OF_WORD = r"(?!(?:p[amwp]|pcm|ea|each|ish|off|inc)\b)[a-z]"
_YEAR = r"(?:19|20)\d\d(?![.,]?\d)"
_MONEY_WORD = any_of(
    "pay pays paid paying payment cost costs costing price priced fee fees fine fined worth owe owes owed spent spend "
    "earn earns earned salary rent budget charge charges charged total refund refunded revenue profit sold invoice "
    "raised amount balance due deposit lend lent borrow borrowed loan fare bill bought ticket tickets cash "
    "debt debts deal bid losses sales turnover valued wage wages tax funding invested donated compensation damages"
)
_MONEY_CUE = rf"\b{_MONEY_WORD}\b:?(?: (?!weigh|los[et]|gain)\w+){{0,4}} {{0,20}}"
_SURE_FORM = r"(?<=\d[. ]\d{3} ?(?-i:Ft))|(?<=pounds?) (?:[a-z]{3,5}ty\b|(?:and )?[\w-]+ ?p(?:ence)?\b)"
_LINK = rf"(?P<dash>{DASH})|{SPACE}{DASH}{GAP}|{GAP}(?P<word>to|and|or){GAP}"
_CHANGE_CUE = (
    r"\b(?:from|by|up|down|rose|fell|grew|(?:in|de)creas\w+|declin\w+|dropp\w+|jump\w+|rais\w+|cut|compared)\b"
    r"[^\n.]{0,50}"
)


@dataclass(slots=True)
class _Amount:
    """A number, with its unit if it has one."""

    number: regex.Match[str]
    start: int
    end: int
    unit: Currency | None
    unit_before: bool
    unit_after: bool = False
    is_disputed: bool = False
    """Whether another number has as good a claim to the unit or to some of the digits."""


def read_amount(text: str, position: int) -> RuleMatch | None:
    amount = _amount_at(text, position)
    if amount is None:
        return None
    link = match_after(_LINK, text, amount.end)
    high = _amount_at(text, link.end()) if link else None
    unit = amount.unit or (high.unit if high else None)
    label = "PERCENT" if unit is PERCENT else "MONEY"
    if link and high and _is_range(text, amount, link, high):
        minus = match_before(_MINUS_BEFORE, text, amount.start)
        return RuleMatch(minus.start("before") if minus else amount.start, high.end, label)
    return _completed(text, amount, amount.unit, label) if amount.unit else None


def _amount_at(text: str, position: int) -> _Amount | None:
    """None for digits inside a word, such as those of "A380"."""
    if text[position - 1 : position] in ".(" and match_before(_OPENS_NUMBER, text, position):
        position -= 1
    unit, start, after_unit = currency_before(text, position)
    in_words = text[after_unit : after_unit + 1].isalpha()
    number = match_after(_NUMBER_IN_WORDS if in_words else _SIGNED_FIGURES, text, after_unit)
    if not number or (text[start - 1 : start].isalpha() and text[start].isalnum() and text[start - 1].isascii()):
        return None
    amount = _Amount(number, start, number.end(), unit, unit_before=unit is not None)
    if " " in (number["figure"] or "") and not _settle_spaces(text, amount):
        return None
    if unit and not _is_credible(text, amount, unit, amount.end):
        return None
    _take_unit_after(text, amount)
    if amount.unit is None and number[0].endswith(" grand"):
        amount.unit = Currency(None)
    is_in_word = text[amount.end : amount.end + 1].isalpha() and match_after(_REST_OF_WORD, text, amount.end)
    return None if is_in_word or (amount.unit is None and number[0] in ("a", "A")) else amount


def _settle_spaces(text: str, amount: _Amount) -> bool:
    """A space may group one number's digits, or part two numbers: "$6 120 days ago". False if it is no amount."""
    figure = amount.number["figure"]
    if " 0" in figure:
        return True
    if not amount.unit:
        return not match_before(_NUMBERS_A_THING, text, amount.start)
    if match_after(_COUNTS_A_THING, text, amount.end):
        last_space = amount.number.start("figure") + figure.rindex(" ")
        amount.number = amount.number.re.match(text, amount.number.start(), last_space) or amount.number
        amount.end = amount.number.end()
    elif "," not in figure:
        amount.is_disputed = amount.unit.code in ("USD", "GBP") or not match_after(PHRASE_END, text, amount.end)
    return True


def _take_unit_after(text: str, amount: _Amount) -> None:
    unit, end, is_name = currency_after(text, amount.end)
    if not unit or not _is_credible(text, amount, unit, end):
        return
    if amount.number[0].lower() in ("a", "quarter", "half") and not (is_name and match_after(PHRASE_END, text, end)):
        return  # "a dollar store"
    if amount.unit:
        # In "$5 CAD" and "$5 million dollars" the second unit is part of the amount, and the more exact of the two.
        if unit.doubt is not Doubt.NONE or unit.in_hundredths or unit is PERCENT or not text[end - 1].isalpha():
            return
        if not is_name and match_after(r" ?\p{Sc}?\d[\d.,]*+", text, end) and not _counts_next(text, end):
            return
        if not unit.code or (is_name and unit.code == "USD" and amount.unit.code != "USD"):
            unit = amount.unit
    elif is_name and match_before(rf"\b(?:in|constant|real) {_YEAR} (?:US )?\w+s", text, end):
        return  # "in 2020 dollars"
    elif not is_name and unit is not PERCENT and not _wins_sign(text, amount, end):
        return
    amount.unit, amount.end, amount.unit_after = unit, end, True


def _counts_next(text: str, position: int) -> bool:
    return bool(match_after(rf" \d[\d.,]*+(?:{_COUNTS_A_THING})", text, position))


def _wins_sign(text: str, amount: _Amount, sign_end: int) -> bool:
    """Whether a sign after the number is its own, as in "20 EUR 5 days ago", or the next's, as in "2020 EUR 5"."""
    rival = match_after(rf"(?P<gap>{SPACE}{{0,2}})[-(]?(?={IN_FIGURES})", text, sign_end)
    if not rival:
        return True
    if not text[amount.end].isspace():
        return bool(rival["gap"] or match_after(rf"\d\d{PHRASE_END}|(?<=€)\d\d{CLOSES}", text, sign_end))  # 35€99
    if not rival["gap"] or match_before(_NUMBERS_A_THING, text, amount.start):
        return False
    sign = regex.escape(text[amount.end : sign_end].strip())
    if match_after(rf"(?: [\d.,]{{1,20}} ?{sign}){{1,9}}+(?! ?\d)", text, sign_end):
        return True  # "5 € 6 € 7 €"
    has_cue = bool(match_before(rf"\b{_MONEY_WORD}:? ", text, amount.start))
    if match_after(_YEAR, text, amount.start) and not has_cue:
        return False
    if _counts_next(text, sign_end):
        return True
    ours, theirs = _looks_like_sum(amount.number), _looks_like_sum(rival)
    amount.is_disputed = ours == theirs and not has_cue
    return ours or not theirs


def _looks_like_sum(number: regex.Match[str]) -> bool:
    return bool(number["scale"] or match_after(r".*(?:\D\d{3}|[.,]\d\d$)", number["figure"] or "", 0))


def _is_credible(text: str, amount: _Amount, unit: Currency, end: int) -> bool:
    if unit.doubt is Doubt.NONE:
        return True
    if match_after(r" of\b|-\w", text, end) or (
        unit.code in ("ALL", "TOP") and match_after(r" (?-i:[A-Z]{4})", text, end)
    ):
        return False  # "5 pounds of flour", "ALL 1,200 WORKERS"
    if match_before(_MONEY_CUE, text, amount.start) or match_after(_SURE_FORM, text, end):
        return True
    closes_phrase = match_before(r"\d ?(?-i:[A-Z]{2,3})", text, end) and match_after(PHRASE_END, text, end)
    return unit.doubt is Doubt.NEEDS_FORM_OR_CUE and bool(closes_phrase or _looks_like_sum(amount.number))


def _is_range(text: str, low: _Amount, link: regex.Match[str], high: _Amount) -> bool:
    """As in "$5-10 million", "3 to 4%" or "between £2 and £3 billion". A range has no one value."""
    if low.unit and high.unit and low.unit.code != high.unit.code:
        return False
    if not (low.unit or high.unit_after) or not (high.unit or low.unit_before or link["word"] == "to"):
        return False
    if not low.unit and (match_after(_YEAR, text, low.start) or match_before(_NUMBERS_A_THING, text, low.start)):
        return bool(link["dash"])  # "rose in 2019 to 5%"
    word = (link["word"] or "").lower()
    if word == "and" and not match_before(rf"\bbetween{GAP}", text, low.start):
        return False
    if link["dash"] or not low.unit:
        return True
    # Two numbers with "to" between them may instead be a change, or a sum and those who got it.
    smaller, larger = (number_value(each.number["figure"] or each.number[0]) for each in (low, high))
    shares_scale = bool(high.number["scale"]) and not low.number["scale"]
    if not shares_scale:
        smaller, larger = (number_value(each.number["number"].strip("()")) for each in (low, high))
    if smaller is None or larger is None or smaller >= larger:
        return False
    if shares_scale:
        return True
    if not high.unit:
        return bool(high.number["scale"] or match_after(PHRASE_END, text, high.end))
    return word in ("", "to") and not match_before(_CHANGE_CUE, text, low.start)


def _completed(text: str, amount: _Amount, unit: Currency, label: str) -> RuleMatch:
    """With its sign, and what stands after its unit."""
    start, end = amount.start, amount.end
    written = amount.number["number"].replace("(", "").replace(")", "")
    is_negative = bool(amount.number["minus"])
    cents: Decimal | None = Decimal(0)
    if unit is not PERCENT and not unit.in_hundredths and (tail := match_after(_TAIL, text, end)):
        end = tail.end()
        written += f" {tail['scale'] or ''}"
        is_negative |= bool(tail["minus"])
        cents = number_value(tail["cents"] or ("50" if tail["half"] else "0"))
    if minus := match_before(_MINUS_BEFORE, text, start):
        start, is_negative = minus.start("before"), True
    elif unit is not PERCENT and text[end : end + 1] == ")" and match_before(_BRACKET_IN_ACCOUNTS, text, start):
        start, end, is_negative = start - 1, end + 1, True
    size = number_value(written, _meaning_of_point(text, amount, unit, written))
    if size is None or cents is None or not unit.code or amount.is_disputed or (cents and size % 1):
        return RuleMatch(start, end, label)
    if unit is not PERCENT and is_unit_in_doubt(text, start, end, unit.code, written):
        return RuleMatch(start, end, label)
    size = (size / 100 if unit.in_hundredths else size + cents / 100) * unit.scale
    number = f"{(-size if is_negative else size).normalize():f}"
    return RuleMatch(start, end, label, f"{number}%" if unit is PERCENT else f"{number} {unit.code}")


def _meaning_of_point(text: str, amount: _Amount, unit: Currency, written: str) -> str:
    """ "1.234" is a decimal in English and a thousand in much of Europe."""
    if "." not in written or unit is PERCENT or not unit.code or decimals_of(unit.code) == 3:
        return "decimal"
    if not written.rstrip()[-1].isdigit():
        return "decimal"  # a scale follows
    is_round = written.rstrip().endswith("00")
    if unit.code in ("USD", "GBP"):
        return "unknown" if is_round else "decimal"
    is_rate = match_after(r" ?/| (?:per|a|an)\b", text, amount.end)  # fuel and currencies are priced to three places
    is_continental = is_round or decimals_of(unit.code) == 0 or match_before(r"€|zł|Kč|[,.]-", text, amount.end)
    return "thousands" if is_continental and (written.rstrip().endswith("000") or not is_rate) else "unknown"
