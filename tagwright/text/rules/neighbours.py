"""The one rule about neighbours: if a word beside a match could change its value, the match has no value.

The grammar takes in the words that it understands, so a word listed here that is outside a match was not read.
"""

import re

from tagwright.text.rules.match import DASH, PHRASE_END, SPACE, RuleMatch, any_of, match_after
from tagwright.text.rules.numbers import NUMBER_WORDS, PART, SCALE_WORD

_NEAR = r"(?:-|(?!\n\n)[^\S\t]{1,30})"
_NUMBER_WORD = rf"\b{any_of(NUMBER_WORDS)}\b"
_ANY_SCALE = r"(?:[a-z]{1,7}ill?ion(?:s|en)?|(?:thousand|hundred|lakh|crore)s?|[mb]l?n|mm|[mb]ilh\w+|тыс)\b"
_AMOUNT_BEFORE = (
    rf"(?=\p{{L}})(?={_NUMBER_WORD}|{SCALE_WORD})(?<=(?:{_NUMBER_WORD}|\b{PART}|multi|many|odd|oh){_NEAR})"
    rf"|(?=[\d.])(?<=\b(?:{SCALE_WORD}|point){_NEAR}|\^|\d ?[⁄÷] ?|\d \. |\d[eE][-+]?)|(?=0\d)(?<=\d ?[,.]? )"
    r"|(?=(?:\d|1[0-2])p\b)(?<=\b(?:at|by|until|till) )"
    r"|(?<=(?:^|\n)\()(?=[^()]{1,25}\) {0,9}(?:[\r\n]|$))"
    r"|(?<=\bbetween )(?=(?:(?!dollar|euro|pound|cent)[a-z -]){1,60} and )"
)
_AMOUNT_AFTER = (
    rf"{_NEAR}(?:{_ANY_SCALE}|point {_NUMBER_WORD}|and (?:a|{_NUMBER_WORD}) (?:{PART}|nickel|dimes?){PHRASE_END}"
    rf"|and change|odd\b|something{PHRASE_END}|(?:[cd]r|(?-i:T))(?={PHRASE_END})(?!\. ?\w)|\(?(?:in )?['’]000)"
    r"|[-−](?<![,./].)(?= *+(?:[\t\r\n]|$))|(?<=\b\d,\d{3} ?€) ?(?:/|per |pro )l"
    rf"|(?<=\d)(?: ?[x×*] ?10\b(?:\^|\p{{No}})|\^|(?<=\b10)\p{{No}}|(?<=[.,]\d\d?)- |(?:/|[.,] )\d{{0,2}} ?{_ANY_SCALE}"
    rf"|(?<![.,]\d{{1,3}})(?: ?[.,] | \.| )\d\d(?={SPACE}*(?:[\n.]|$))(?!\.\d)"
    rf"|(?<![.,]\d\d) ?, \d{{3}}(?:{PHRASE_END}|,\d)| \. \d)"
    # In "$2 and $3 million" the scale may be that of both.
    rf"|(?<=\p{{Sc}} ?\d{{1,3}}(?:\.\d\d?)?)"
    rf"(?:(?:,|,? and|,? or| to) \p{{Sc}}?\d{{1,3}}(?:\.\d\d?)?){{1,4}} {_ANY_SCALE}"
)
_TIME_BEFORE = (
    rf"(?<=(?:\b(?:half|quarter|minutes?|mins?|hours?|seconds?){_NEAR}(?:past|after|to|before|till|shy of)"
    rf"|\bhalf|(?:\d|{_NUMBER_WORD}) past){_NEAR})|(?=\p{{L}})(?<={_NUMBER_WORD}{_NEAR})"
)
_TIME_AFTER = rf"{_NEAR}[ap]\.? ?m\b|(?<=UTC|GMT) ?(?:[+−-] ?\d|plus|minus)"
ERA = r"(?:B\. ?C\.(?: ?E\.)?|B\.?CE?|(?-i:A\.H\.|AH|BP|BE(?! [A-Z])|AUC)|v\. ?Chr\.|av\. J\.-C\.)(?!\w)"
_DATE_AFTER = (
    rf"(?:(?: ?{DASH} ?| (?:to|and|or) )(?:c\. ?)?\d{{1,4}})? (?:{ERA}|(?<=\d )(?-i:a\.C\.))"
    r"|(?<=\d) ?(?:[$€£]|(?:usd|eur|gbp|chf|dollars|euros)\b)(?! ?[-(]?\d)(?<!\bin \d{4} \w+)"
)
# What could change a value from before a match's start, and from after its end.
_CHANGERS = {
    "MONEY": (_AMOUNT_BEFORE, _AMOUNT_AFTER),
    "PERCENT": (_AMOUNT_BEFORE, r"(?= and a half)"),
    "TIME": (_TIME_BEFORE, _TIME_AFTER),
    "DATE": (None, _DATE_AFTER),
}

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
    before, after = _CHANGERS[match.label]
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
