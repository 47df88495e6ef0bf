"""The one rule about neighbours: if a word beside a match could change its value, the match has no value.

The grammar takes in the words that it understands, so a word listed here that is outside a match was not read.
"""

import re

from tagwright.text.rules.match import DASH, PHRASE_END, SPACE, RuleMatch, any_of, match_after
from tagwright.text.rules.numbers import NUMBER_WORDS, PART, SCALE_WORD

_NEAR = r"(?:-|(?!\n\n)[^\S\t]{1,30})"
_NUMBER_WORD = rf"\b{any_of(NUMBER_WORDS)}\b"
_SCALE = r"(?:[a-z]{1,7}ill?i[oa][nr]\w*|(?:thousand|hundred|lakh|crore)s?|[mb]l?n|mm|[mb]il[hjy]\w*|juta|ribu|тыс)\b"
_LINE_END = rf"{SPACE}*+(?:[\t\r\n]|$)"
_SMALL = r"\d{1,3}(?:\.\d\d?)?"
_WHOLE = r"(?<=(?<![.,]\d?)\d)"  # after a number with no decimals
ERA = r"(?:B\. ?C\.(?: ?E\.)?|B\.?CE?|(?-i:A\.H\.|AH|BP|BE(?! [A-Z])|AUC)|v\. ?Chr\.|av\. J\.-C\.)(?!\w)"
UNIT_OF_SUM = r" ?(?:[$€£]|(?:usd|eur|gbp|chf|dollars|euros)\b)(?! ?[-(]?\d)"

# Each pattern is tried at a match's start or end, and stands beside a text that it is there for.
_NUMBER_BEFORE = {
    "nineteen ninety dollars": rf"(?={_NUMBER_WORD})(?<=(?:{_NUMBER_WORD}|\b{PART}|\bodd|\boh){_NEAR})",
    "two thousand 50 dollars": rf"(?=[\d.])(?<=\b(?:{SCALE_WORD}|point){_NEAR})",
    "10^6 dollars": r"(?=\d)(?<=\^|\d ?[⁄÷] ?|\d \. |\d[eE][-+]?)",
    "1, 050 dollars": r"(?=0\d)(?<=\d ?[,.]? )",
    "between two hundred and six dollars": r"(?<=\bbetween )(?=(?:(?!dollar|euro|pound|cent)[a-z -]){1,60} and )",
    "It ended at - $40": rf"(?<=\b(?:of|at|to|is|was) {DASH} )",
}
_MONEY_BEFORE = _NUMBER_BEFORE | {
    "Come at 3p": r"(?=(?:\d|1[0-2])p\b)(?<=\b(?:at|by|until|till) )",
    "($75)": rf"(?<=(?:^|\n)\()(?=[^()]{{1,25}}\){_LINE_END})",
    "Carried forward ($86.10)": rf"(?<=(?<!dollars|euros|pounds|cents) \()(?=[^()]{{1,25}}\.\d\d\){_LINE_END})",
}
_MONEY_AFTER = {
    "$5 zillion": rf"{_NEAR}{_SCALE}",
    "$4. 7 billion": rf"(?<=\d)(?:/|[.,] )\d{{0,2}} ?{_SCALE}",
    "$2 and $3 zillion": rf"(?<=\p{{Sc}} ?{_SMALL})(?:(?:,|,? and|,? or| to) \p{{Sc}}?{_SMALL}){{1,4}} {_SCALE}",
    "R$ 5 mil": r"(?<=(?:R\$|€) ?[\d.,]{1,9} mil|\bmil (?:euros|reais))",  # a thousand in Spanish and Portuguese
    "$2 and a third": rf" (?:point {_NUMBER_WORD}|and (?:a|{_NUMBER_WORD}) (?:{PART}|nickel|dimes?){PHRASE_END})",
    "$200 and change": rf"{_NEAR}(?:and change|odd|something){PHRASE_END}",
    "$12.10 CR": rf" (?:[cd]r|(?-i:T)|\(?(?:in )?['’]000)(?={PHRASE_END})(?!\. ?\w)",
    "$20-": rf"(?<![,./]-|[,.]–)(?:[-−]{_LINE_END}|(?<=[.,]\d\d?)- )",
    "$5 x 10^6": r"(?<=\d)(?: ?[x×*] ?10(?:\^|\p{No})|\^|(?<=\b10)\p{No})",
    "$19 99": rf"{_WHOLE}(?:(?: ?[.,] | \.| )\d\d(?={_LINE_END}|\.(?!\d))|\p{{No}}\p{{No}}| \. \d)",
    "$1, 500": rf"{_WHOLE} ?, \d{{3}}(?:{PHRASE_END}|,\d)",
    "1,659 €/l": r"(?<=\b\d,\d{3} ?€) ?(?:/|per |pro )l",
}
_TIME_BEFORE = {
    "two hours after 3 pm": (
        rf"(?<=\b(?:half|quarter|minutes?|mins?|hours?|seconds?){_NEAR}(?:past|after|to|before|till|shy of){_NEAR})"
    ),
    "half 4 pm": rf"(?<=(?:\bhalf|(?:\d|{_NUMBER_WORD}) past){_NEAR})",
    "fourteen five pm": rf"(?=\p{{L}})(?<={_NUMBER_WORD}{_NEAR})",
}
_TIME_AFTER = {"09:30     pm": rf"{_NEAR}[ap]\.? ?m\b", "09:30 GMT plus two": r"(?<=UTC|GMT) ?(?:[+−-] ?\d|plus|minus)"}
_DATE_AFTER = {
    "from 1550 to 1400 BC": rf"(?:(?: ?{DASH} ?| (?:to|and|or) )(?:c\. ?)?\d{{1,4}})? (?:{ERA}|(?-i:a\.C\.))",
    "14 March 2000 EUR": rf"(?<=\d){UNIT_OF_SUM}(?<!\bin \d{{4}} \w+)",
}
CHANGERS = {
    "MONEY": (_MONEY_BEFORE, _MONEY_AFTER),
    "PERCENT": (_NUMBER_BEFORE, {"5 percent and a half": " and a half"}),
    "TIME": (_TIME_BEFORE, _TIME_AFTER),
    "DATE": ({}, _DATE_AFTER),
}
_PATTERNS = {label: ["|".join(side.values()) for side in sides] for label, sides in CHANGERS.items()}

# These reach further: they speak of every amount around them. `re` searches quickly if each branch opens with a letter.
_OTHER_DOLLARS = [
    *(rf"{code}\b(?<![A-Z]...)" for code in "CAD AUD NZD SGD HKD TWD MXN ARS CLP COP".split()),
    *(f"{place} [Dd]ollar" for place in "Canadian Australian Zealand Singapore Kong Taiwan".split()),
    r"\$(?<=[ACKNSTUXZ].)(?<!US.)|Pesos?\b|pesos?\b",
]
_OTHER_UNITS = {"USD": re.compile("|".join(_OTHER_DOLLARS)), "GBP": re.compile("Egypt|Leban|Syria|Sudan|EGP|LBP")}
_SAYS_WHICH = re.compile(r"U\.?S|United|America|GBP|£|sterling|British|quid|\dp|pence", re.IGNORECASE)
_SCALE_OF_TABLE = re.compile(
    r"n (?:[Tt]housands|[MmBb]illions)(?:\)|,? except| of (?:U\.?S\.? )?(?:[Dd]ollar|[Ee]uro))"
)
_NEARBY_CHARACTERS = 300


def with_neighbours(text: str, match: RuleMatch) -> RuleMatch:
    """`match`, without its value if a neighbour could change that."""
    before, after = _PATTERNS[match.label]
    if match_after(after, text, match.end) or (before and match_after(before, text, match.start)):
        return match._replace(value=None)
    return match


def is_unit_in_doubt(text: str, start: int, end: int, code: str, number: str) -> bool:
    """A bare "$" is the US dollar, unless the words around it speak of another, or of a table "in thousands"."""
    above = text[max(0, start - _NEARBY_CHARACTERS) : start].rpartition("\0")[2]
    if number.rstrip()[-1].isdigit() and _SCALE_OF_TABLE.search(above):
        return True
    if code not in _OTHER_UNITS or _SAYS_WHICH.search(text, start, end):
        return False
    below = text[end : end + _NEARBY_CHARACTERS].partition("\0")[0]
    return bool(_OTHER_UNITS[code].search(f"{above} {below}"))
