"""Numbers as people write them: grouped digits, words, fractions, and scales such as "million" or "bn"."""

from decimal import Decimal
from functools import lru_cache

from tagwright.text.rules.match import GAP, PHRASE_END, any_of, compiled

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: value for value, word in enumerate(f"zero {_UNITS} {_TEENS}".split())}
_WORD_VALUES |= {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
NUMBER_WORDS = " ".join(_WORD_VALUES)
_SCALE_SPELLINGS = {
    12: "dozen",
    10**2: "hundred",
    10**3: "thousand thousands k grand tsd",
    10**4: "万",
    10**5: "lakh lakhs lac lacs",
    10**6: "million millions mln mill mil mio mn mm m millionen millones milioni miljoen milhões млн",
    10**7: "crore crores cr",
    10**8: "億 亿",
    10**9: "billion billions bln bil bn b mrd mld milliard milliards milliarden miliardi miljard млрд",
    10**12: "trillion trillions trn tn t",
}
_SCALES = {word: value for value, words in _SCALE_SPELLINGS.items() for word in words.split()}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_FRACTION_SIGNS = {"¼": "1/4", "½": "1/2", "¾": "3/4", "⅛": "1/8", "⅓": "1/3", "⅔": "2/3"}
_FULL_SCALES = "dozen hundred thousand lakh million crore billion trillion"
_VAGUE = "several few couple tens hundreds thousands millions billions trillions"
# What a number can start with, beside a digit and "a".
AFTER_A = " ".join([*_PARTS, _VAGUE, _FULL_SCALES])
FIRST_WORDS = " ".join([NUMBER_WORDS, "point", *_FRACTION_SIGNS, AFTER_A])

JOIN = rf"(?:{GAP}|-)"
UNIT_WORD = any_of(_UNITS)
BELOW_HUNDRED = rf"(?:{any_of(_TENS)}(?:{JOIN}?{UNIT_WORD}\b)?|{any_of(_TEENS)}|{UNIT_WORD}|zero)\b"
COUNT = rf"(?:\d{{1,3}}|{BELOW_HUNDRED})"
SCALE_WORD = rf"{any_of(_FULL_SCALES)}\b"
PART = rf"{any_of(' '.join(_PARTS))}s?\b"
_WRAP = r"(?:[^\S\t\r\n]{0,3}(?:\r?\n {0,20})?| ?- ?)"
_LONG_SCALE = any_of(" ".join(word for word in _SCALES if len(word) > 1 and word not in ("grand", "cr")))
# A lone letter after a space is a scale in "$5 M", and not in "$5 B&B". "CR" is a crore of rupees, or else a credit.
SCALE = (
    rf"(?:(?:{_WRAP}(?=[bcdhklmtм]){_LONG_SCALE}(?:(?<=mio|mrd|tsd)\.(?= [€E]))?|[kmbt]| [kmb](?![-&'’/]|\.\w)"
    rf"| grand(?={PHRASE_END})|(?<=(?:₹|rs\.?|inr) ?[\d.,]{{1,9}}|lakh) ?(?-i:cr|(?<!\.\d\d )C[Rr]))"
    r"(?:(?!\p{L})|(?=(?-i:[A-Z]{3})\b|p[acm]\b))|[万億亿])"
)
_FRACTION = rf"(?:[{''.join(_FRACTION_SIGNS)}]|[1-7]/[2348](?![\d/]))"
_AND_A_PART = rf"{JOIN}and{JOIN}(?:(?:a|{UNIT_WORD}){JOIN}{PART}|(?:\d\d|no|xx)/100)"
_UNSPACED = r"(?:\d{1,18}(?:[,.'’]\d{1,9}){0,6}|(?<![\w.])\.\d{1,6})"
_SPACED = r"[1-9]\d{0,2}(?:[ \u00a0\u202f\u2009]\d{3}(?!\d)){1,5}(?:[.,]\d{1,6})?"
IN_FIGURES = (
    rf"(?<!\d[.,:/'’]?|_)(?>(?:{_FRACTION}(?: of a)?"
    rf"|(?P<figure>{_SPACED}|{_UNSPACED})(?:[ -]?{_FRACTION}|{_AND_A_PART})?)"
    rf"(?P<scale>{SCALE}{{1,2}}(?: \d{{1,3}} {SCALE_WORD}){{0,3}})?)(?!\d|[.,:'’]\d)"
)
_SCALE_WORDS = rf"(?:{JOIN}{SCALE_WORD}){{1,2}}"
_DECIMALS = rf"point(?:{GAP}(?:{BELOW_HUNDRED}|oh\b)){{1,4}}"
IN_WORDS = (
    rf"\b(?>(?:(?:(?:a|{UNIT_WORD}){JOIN})?{PART}(?:{JOIN}of)?(?:{JOIN}(?:a|one)\b)?|{_DECIMALS}"
    rf"|(?:a )?{any_of(_VAGUE)}(?:(?: of)? {SCALE_WORD}| of [a-z]+(?:illion|sand)s)*(?<=s|ion|red|and)"
    rf"|(?:{BELOW_HUNDRED}|a\b|{SCALE_WORD})(?:{_SCALE_WORDS}(?:,|{JOIN}and)?{JOIN}{BELOW_HUNDRED}){{0,6}}"
    rf"(?:{GAP}{_DECIMALS}|{_AND_A_PART})?)(?P<scale>{SCALE}{{1,2}}(?:{_AND_A_PART})?)?)"
)
_TERM = rf"(?:\d+|no|xx)/\d+|{_SPACED}|{_UNSPACED}|{any_of(_TENS)}|\p{{L}}+|[^\s.,-]"
_MOST_DIGITS = 24


@lru_cache(maxsize=4096)
def number_value(number: str, point: str = "decimal") -> Decimal | None:
    """Of what `IN_FIGURES` or `IN_WORDS` matched, such as "2.5bn". None if it is vague, or is really two numbers.

    `point` says what the point of "1.234" is: "decimal", "thousands" or "unknown".
    """
    total = group = Decimal(0)  # `group` is what the next scale multiplies
    last_scale = 0
    terms = _terms(number)
    if terms[0] in _SCALES:
        return None  # "millions", or what is left of "59+ million"
    for term in terms:
        if term in _SCALES and _SCALES[term] <= 100:
            if group >= 100:
                return None  # "two hundred and three hundred"
            group = group * _SCALES[term]
        elif term in _SCALES:
            if last_scale and (not group or term.startswith("crore")):  # "five thousand million"
                total = (total + group) * _SCALES[term]
            elif last_scale and _SCALES[term] >= last_scale:
                return None
            else:
                total += group * _SCALES[term]
            group, last_scale = Decimal(0), _SCALES[term]
        elif (value := _term_value(term, point)) is None:
            return None
        else:
            # "A million and a half" has half a million more, and "a million and 50/100 dollars" has fifty cents.
            group += value * last_scale if last_scale and not group and term in ("1/2", "1/4", "3/4") else value
    return total + group


def _terms(number: str) -> list[str]:
    """Its figures, number words and scales, with each fraction as "3/4" and spoken decimals as ".25"."""
    terms: list[str] = []
    for term in compiled(_TERM).findall(number.lower()):
        previous = terms[-1] if terms else ""
        if part := _PARTS.get(term.removesuffix("s")):
            terms[-1:] = [f"{_WORD_VALUES.get(previous, 1)}/{part}"]
        elif previous.startswith(".") and (term in _WORD_VALUES or term == "oh"):
            digits = str(_WORD_VALUES.get(term, 0))
            follows_tens = len(digits) == 1 and compiled(r"\.[2-9]0").fullmatch(previous)  # "point twenty-five"
            terms[-1] = (previous[:-1] if follows_tens else previous) + digits
        elif term not in ("and", "of") and not ("/" in previous and term in ("a", "one")):
            terms.append("." if term == "point" else _FRACTION_SIGNS.get(term, term))
    return terms


def _term_value(term: str, point: str) -> Decimal | None:
    if term in _WORD_VALUES or term == "a":
        return Decimal(_WORD_VALUES.get(term, 1))
    if "/" in term:
        above, below = term.split("/")
        return None if below == "3" else Decimal(above if above.isdigit() else 0) / Decimal(below)
    if len(term) > _MOST_DIGITS:
        return None
    if point != "thousands" and compiled(r"[1-9]\d{0,2}\.\d{3}").fullmatch(term):
        return Decimal(term) if point == "decimal" else None
    # Groups have three digits, or two in India: 12,34,567.
    grouped = compiled(r"([1-9]\d{0,2}(?P<mark>\D)(?:\d{2,3}(?P=mark))*\d{3})(?:(?!(?P=mark))[.,](\d+))?")
    if parts := grouped.fullmatch(term):
        return Decimal(compiled(r"\D").sub("", parts[1]) + "." + (parts[3] or "0"))
    return Decimal(term.replace(",", ".")) if compiled(r"\d*\.?\d+|\d+,\d\d?|0,\d+").fullmatch(term) else None
