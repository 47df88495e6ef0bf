"""Numbers as people write them: grouped digits, words, and scales such as "million" or "bn"."""

import math
from decimal import Decimal

from tagwright.text.rules.match import GAP, any_of, compiled

_UP_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: value for value, word in enumerate(_UP_TO_NINETEEN.split())}
_WORD_VALUES |= {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
_SCALE_SPELLINGS = {
    10**2: "hundred",
    10**3: "thousand thousands k",
    10**5: "lakh lakhs lac lacs",
    10**6: "million millions mln mil mio mn mm m",
    10**7: "crore crores cr",
    10**9: "billion billions bln bil bn b",
    10**12: "trillion trillions trn tn t",
}
_SCALES = {word: value for value, words in _SCALE_SPELLINGS.items() for word in words.split()}
_FRACTIONS = {"¼": Decimal("0.25"), "½": Decimal("0.5"), "¾": Decimal("0.75")}

_GROUP_SPACE = "[ \u00a0\u202f\u2009]"
_SPACED_FIGURE = rf"[1-9]\d{{0,2}}(?:{_GROUP_SPACE}\d{{3}}(?!\d)){{1,5}}(?:[.,]\d{{1,6}})?"
_FIGURE = rf"(?:{_SPACED_FIGURE}|\d{{1,18}}(?:[,.'’]\d{{1,9}}){{0,6}}|\.\d{{1,6}})(?: ?[¼½¾]| [13]/[24](?!\d))?"
_LONG_SCALE = any_of(" ".join(word for word in _SCALES if len(word) > 1))
_SCALE_WORD = any_of("hundred thousand lakh million crore billion trillion")
# A lone letter after a space is a scale in "$5 M", and not in "$5 T-shirt" or "$5 B&B".
_SCALE = rf"(?:(?:\s{{0,3}}|\s?-\s?){_LONG_SCALE}|[kmbt]| [kmb](?![-&'’]|\.\w))(?:(?!\p{{L}})|(?=(?-i:[A-Z]{{3}})\b))"
_JOIN = rf"(?:{GAP}|-)"
_BELOW_HUNDRED = rf"(?:{any_of(_TENS)}(?:{_JOIN}{any_of(_UP_TO_NINETEEN)}\b)?|{any_of(_UP_TO_NINETEEN)})\b"
_SCALE_WORDS = rf"(?:{_JOIN}{_SCALE_WORD}\b){{1,2}}"
_FIRST_WORDS = rf"(?:{_BELOW_HUNDRED}(?:{GAP}and{GAP}a{GAP}half)?|(?:half{GAP})?a(?={GAP}{_SCALE_WORD}))"
_DECIMAL_WORDS = rf"{GAP}point(?:{GAP}{any_of(_UP_TO_NINETEEN)}\b){{1,4}}"
_IN_WORDS = (
    rf"{_FIRST_WORDS}(?:{_SCALE_WORDS}(?:{GAP}and)?{GAP}{_BELOW_HUNDRED}){{0,6}}"
    rf"(?:{_DECIMAL_WORDS})?(?:{_SCALE_WORDS})?"
)
# Accountants put a loss in brackets: $(5.2) million.
NUMBER = (
    rf"(?<![\d_]|\d[.,:/'’])(?>(?:(?P<figure>{_FIGURE})|(?<=\p{{Sc}} ?)(?P<loss>\( ?(?P<figure>{_FIGURE}) ?\)))"
    rf"(?P<scale>(?:{_SCALE}){{0,2}}))(?!\d|[.,:'’]\d)|\b(?P<words>(?>{_IN_WORDS}))"
)
COUNT = rf"(?:\d{{1,3}}|{_BELOW_HUNDRED})"


def scale_value(scale: str) -> int | None:
    """Of a scale such as "bn" or "lakh crore". That of "" is 1."""
    words = scale.lower().replace("-", " ").split()
    return math.prod(_SCALES[word] for word in words) if all(word in _SCALES for word in words) else None


def figure_value(figure: str, point_is_decimal: bool) -> Decimal | None:
    """None where the digits can be read in two ways, or in none.

    "1.234" is a decimal in English and a thousand in much of Europe: `point_is_decimal` says if it is known.
    """
    if fraction := compiled(r" ?(?:([¼½¾])|(?<= )(\d)/(\d))$").search(figure):
        whole = figure_value(figure[: fraction.start()], point_is_decimal)
        part = _FRACTIONS[fraction[1]] if fraction[1] else Decimal(fraction[2]) / Decimal(fraction[3])
        return None if whole is None else whole + part
    if compiled(r"[1-9]\d{0,2}\.\d{3}").fullmatch(figure):
        return Decimal(figure) if point_is_decimal else None
    # Groups have three digits, or two in India: 12,34,567.
    grouped = compiled(r"([1-9]\d{0,2}(?P<mark>\D)(?:\d{2,3}(?P=mark))*\d{3})(?:(?!(?P=mark))[.,](\d+))?")
    if parts := grouped.fullmatch(figure):
        return Decimal(compiled(r"\D").sub("", parts[1]) + "." + (parts[3] or "0"))
    if compiled(r"\d*[.,]?\d+").fullmatch(figure):
        return Decimal(figure.replace(",", "."))
    return None


def words_value(words: str) -> Decimal | None:
    """Of a number such as "two hundred and fifty thousand"."""
    total = Decimal(0)
    group = Decimal(0)
    largest_scale = 1
    decimal_place = None
    for word in compiled("and a half|half a|[a-z]+").findall(" ".join(words.lower().split())):
        if word in ("and a half", "half a"):
            group += Decimal("0.5")
        elif word == "point":
            decimal_place = Decimal("0.1")
        elif word == "hundred":
            group *= 100
        elif word in _SCALES and _SCALES[word] > largest_scale:
            largest_scale = _SCALES[word]
            total = (total + group) * largest_scale
            group = Decimal(0)
        elif word in _SCALES:
            total += group * _SCALES[word]
            group = Decimal(0)
        elif word in _WORD_VALUES and decimal_place:
            group += _WORD_VALUES[word] * decimal_place
            decimal_place /= 10
        elif word in _WORD_VALUES or word == "a":
            group += _WORD_VALUES.get(word, 1)
        elif word != "and":
            return None
    return total + group


def plain(number: Decimal) -> str:
    """With no exponent, no grouping and no zeros after the last decimal."""
    return f"{number.normalize():f}"
