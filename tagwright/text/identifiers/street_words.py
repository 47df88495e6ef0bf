"""The words of a possible address, each as one letter for its kind, so that patterns on the letters can be short.

N  a number            S  Street, Rd            W  a word with a capital   ,  .  #  and a line end: themselves
Y  a year              s  street, rd            w  one without             b  a blank line
Z  4 to 6 digits       E  Close, Park           p  de, van                 q  at, to, or a label with a colon
K  LS1 4AP             P  rue, calle            &  and                     x  any other word or mark
T  TX, NSW             A  Avenue, Via           a  avenue                  U  Suite, Apt
B  P.O. Box            C  Hauptstraße           c  utca, Weg               u  floor, box
M  APO, FPO
"""

import re
from functools import cache, lru_cache

from tagwright.text.identifiers.words import listed
from tagwright.text.languages import ENGLISH

_BOX = re.compile(
    r"(?i:p\.? ?o\.? ?box|post office box|postfach|postbus|postbo(?:x|ks)|private bag|apartado|caixa postal)\b"
)
POSTCODE = re.compile(r"(?:[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b")
# A line end takes with it the marks that quote or list the next line.
_LINE_END = r"(?:\n|<br ?/?>)[^\w#\n]{0,80}+"
_TOKEN_SHAPES = (
    rf"(?:{_LINE_END})+(?:(?=[^\n:,\d]{{1,30}}:)\w+)?",
    _BOX.pattern,
    POSTCODE.pattern,
    r"\d+(?:[.:]\d+|,\d{3}\b)+|\w+(?:['’/-]\w+)*:?|[^\s()]",
)
_TOKEN = re.compile(f"(?! )(?:{'|'.join(_TOKEN_SHAPES)})")
# The kinds on each side of such a full stop.
_INNER_STOP = re.compile(r"[PAaUucC] |[SsE] [&NYZ,\nUuSE]|[NZ] \n?[U,Z]|[WT] [NZ,]")
_YEAR = re.compile(r"(?:1[7-9]\d|20[0-4])\d")
_ZIP = re.compile(r"\d{4,6}|\d{5}-\d{3,4}|\d{4}-\d{3}|\d\d-\d{3}|[A-Z]{1,2}-\d{4,5}|\d{4}[A-Z]{2}")
_NUMBER = re.compile(r"\d{1,4}[a-z]?(?:[-/]\d{1,3}[a-z]?){0,2}|[a-z]-?\d{1,4}")
_ORDINAL = re.compile(r"\d{1,3}(?:st|nd|rd|th)")
# Each list's kind, for a word with a capital and for one without. The first list that holds a word decides.
_KINDS = {
    "both_sides": "Aa",
    "types": "Ss",
    "prefixes": "PP",
    "ordinary_prefixes": "Aw",
    "endings": "cc",
    "separate_endings": "Cc",
    "units": "UU",
    "ordinary_units": "uu",
    "military": "MM",
    "ordinary_types": "Ew",
    "particles": "Wp",
    "joiners": "&&",
    "leads": "qq",
    "others": "xx",
}


def tokens_between(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Without the full stops of abbreviations, so that one which is left ends a sentence."""
    tokens = list(_TOKEN.finditer(text, start, end))
    kept = tokens[:1]
    for at in range(1, len(tokens)):
        if tokens[at][0] == ".":
            before = tokens[at - 1][0]
            around = kind_of(before) + " " + "".join(kind_of(token[0]) for token in tokens[at + 1 : at + 3])
            is_initial = (len(before) == 1 and before.isalpha()) or (before == "St" and tokens[at - 2][0] == ",")
            if is_initial or ((len(before) <= 4 or around[0] in "CZ") and _INNER_STOP.match(around)):
                continue
        kept.append(tokens[at])
    return kept


@cache
def _listed_kinds() -> dict[str, str]:
    kinds = dict.fromkeys(ENGLISH.function_words.split(), "xx")
    return kinds | {word: both for name, both in reversed(_KINDS.items()) for word in listed("streets", name)}


@cache
def _endings() -> tuple[str, ...]:
    return tuple(ending for ending in listed("streets", "endings") if len(ending) > 2)


@lru_cache(maxsize=50_000)
def kind_of(token: str) -> str:
    if token in (",", "\n", ".", "#", "&"):
        return token
    if token.startswith(("\n", "<br")):
        return "x" if token[-1].isalpha() else "b" if token.count("\n") > 1 else "\n"
    word = token.strip('.,;?!()*"')
    if _BOX.fullmatch(word):
        return "B"
    if not word.isalpha() and (kind := _kind_by_shape(word)):
        return kind
    lower = word.lower()
    if word.isupper() and lower in listed("streets", "states"):
        return "T"
    if kinds := _listed_kinds().get(lower):
        return kinds[0] if word[0].isupper() else kinds[1]
    if word in listed("cues", "measures"):
        return "x"
    stem_length = 2 if word[0].isupper() else 5
    if lower[stem_length:].endswith(_endings()):
        return "C" if word[0].isupper() or not word.isascii() or not lower.endswith(("tie", "ter")) else "w"
    return "W" if any(map(str.isupper, word)) else "w" if len(word) > 2 else "p"


def _kind_by_shape(word: str) -> str | None:
    """Of a token that is not all letters. None if it is a word all the same, as "O'Neil" is."""
    if _ZIP.fullmatch(word):
        return "Y" if _YEAR.fullmatch(word) else "Z"
    if _NUMBER.fullmatch(word.lower()):
        return "N"
    if POSTCODE.fullmatch(word.upper()):
        return "K"
    if _ORDINAL.fullmatch(word.lower()):
        return "W"
    if word.endswith(":"):
        return "q"
    return "x" if not word[:1].isalpha() or sum(map(str.isdigit, word)) > 6 else None
