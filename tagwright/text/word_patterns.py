"""What a word is, in the conventions of each language's treebanks.

Each alternative is bounded or consumes all that it scans, so time is linear in the text.
"""

from functools import cache

import regex

from tagwright.text.languages import ENGLISH, Language
from tagwright.text.rules.addresses import ADDRESS_TAIL, MAILBOX, URL

BOUND_PREFIXES = "e non pre anti mid re post co over pro multi ex sub semi cross neo counter intra inter un micro socio"
_UNITS = "am pm k m km cm mm mg kg g ml lb lbs oz ft mph gb mb hr hrs min mins yr yrs year years day days"
_NEGATED = "do does did is are was were has have had ca wo ai could would should"
TWO_IN_ONE = [
    *(pair.split("+") for pair in "can+not gon+na wan+na got+ta i+m i+ve that+s what+s there+s you+re they+re".split()),
    *([verb, "nt"] for verb in _NEGATED.split()),
]


def _any_of(names: str) -> str:
    return f"(?:{'|'.join(map(regex.escape, sorted(names.split(), key=len, reverse=True)))})"


# White space and invisible characters lie between words; joiners and soft hyphens stay inside them.
_GAP = r"\s\p{Cc}\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff"
_LETTER = r"[\p{L}\p{Nd}\p{Nl}\p{M}₀-₉¼-¾]"  # not a raised digit, which marks a footnote
_END = rf"(?!{_LETTER})"
_APOSTROPHE = "['’`ʼ]"
_CLITIC = rf"(?i:{_APOSTROPHE}(?:s|m|d|ll|re|ve)|n{_APOSTROPHE}t){_END}"
_INSIDE = rf"[\u00ad\u200c\u200d\u2060_]++|(?!{_CLITIC})['’]"
_RUN = rf"[\p{{L}}\p{{N}}](?:(?!{_CLITIC}){_LETTER}|(?:{_INSIDE})(?={_LETTER}))*+"
_ENDINGS = (
    "com org net edu gov mil info biz io ai uk ca de doc docx xls xlsx ppt pdf txt csv json htm html jpg png gif zip"
)

# Unlike a true address, one that names only a host, such as Kay@ENRON, is a word too.
_EMAIL = rf"(?>{MAILBOX})@\w[\w-]{{0,62}}+(?:\.\w[\w-]{{0,62}}+){{0,8}}+"
_ADDRESS = (
    rf"(?=[\w+%'’-]{{1,64}}+[.@:]\S)(?:{URL}|{_EMAIL}|"
    rf"(?>[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}){{0,5}}\.{_any_of(_ENDINGS)}{_END})(?:/{ADDRESS_TAIL})?)"
)
_DECIMAL = r"\d++(?:(?:[.:]|,(?=\d\d))\d++)++|(?<![\w.])\.\d++"
_INITIAL = r"(?<!['’])[\p{Lu}a-z](?=\.[\s-])"
_HANDLE_MARK = rf"(?:(?<!{_LETTER})[@#](?=\p{{L}}))?"
_POWER = r"(?:[ckm]?m|ft)[²³]|[¹²³⁰⁴-⁹]++"
_MARKS = [
    rf"(?:[:;=]-?(?:\)++|\(++|[DPp])|\^_\^|<3){_END}(?<!\d..)",
    r"[.!?]++|-++|\*++|=++|_++|\+++|~++|<++|>++|#++|\$++|,++|''|``|’’|…++",
    # Any other character, with the marks, skin tones and joined emoji that belong to it.
    rf"(?:\p{{Regional_Indicator}}{{2}}|[^{_GAP}])"
    r"(?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic})*+",
]


@cache
def word_pattern(language: Language) -> regex.Pattern[str]:
    """Its one group is a word."""
    alternatives = _english_words() if language is ENGLISH else _continental_words(language)
    return regex.compile(rf"(?=[^{_GAP}])({'|'.join([*alternatives, *_MARKS])})")


def _english_words() -> list[str]:
    abbreviations = _any_of(f"{ENGLISH.titles} {ENGLISH.abbreviations} {ENGLISH.inside_references}")
    return [
        # The commonest cases come first, and a lookahead guards each costly group.
        r"""[,.](?=\s)|[\[\](){}"%/]|\d++(?=[,;)%]?\s)""",
        rf"(?=[A-Za-z]{{2,8}}+(?<=[tsameT]){_END})(?i:{'|'.join(f'{a}(?={b}{_END})' for a, b in TWO_IN_ONE)})",
        r"""[A-Za-z]++(?=[,;:)"?!]*+\s)""",
        _ADDRESS,
        rf"(?=\p{{L}}{{1,6}}+\.)(?:{abbreviations}|(?:\p{{L}}\.){{1,6}}\p{{L}}|[^\P{{Lu}}I](?=\.[\s,]))\.(?![.\p{{Ll}}])",
        rf"(?=[A-Za-z]{{1,4}}+\.\s?\d){_any_of(ENGLISH.before_numbers)}\.",
        r"[A-Za-z]++(?=\.\s)",
        rf"(?:[A-Za-z]\.){{1,6}}[A-Za-z]{_END}|[A-Z]{{1,3}}&[A-Z]{{1,3}}{_END}|(?i:b/c|w/o|n/a|c/o){_END}|w/(?=\s)",
        rf"(?<={_LETTER}){_CLITIC}|{_APOSTROPHE}(?:s|em|\d\ds?){_END}(?!['’])",
        rf"(?:\d{{1,4}}+(?:-\d{{1,4}}+){{2,4}}|\d{{3}}-\d{{4}}|\d-\d{{4}}|\d{{5}}-\d{{4}}|\d{{1,4}}+(?:/\d{{1,4}}+){{1,2}}){_END}",
        rf"\d{{1,4}}{_APOSTROPHE}s{_END}|{_DECIMAL}",
        rf"\d++(?=(?i:{_any_of(_UNITS)}){_END})|[A-Z]{{1,2}}\$|[Cc](?:\+\+|#){_END}",
        _POWER,
        rf"(?i:{_any_of(BOUND_PREFIXES)})[-‐‑](?=\p{{L}}){_RUN}",
        rf"{_HANDLE_MARK}{_RUN}(?:(?<=\p{{L}}\d{{1,3}})(?:\.\d++)++)?",
    ]


def _continental_words(language: Language) -> list[str]:
    shortened = " ".join([*(title[:-1] for title in language.never_last), language.abbreviations])
    clitic = rf"(?i:{language.clitics})(?!{_LETTER}|-(?!(?i:moi|toi|lui|nous|leur|en|y){_END}))"
    no_clitic = f"(?!{clitic})" if language.clitics else ""
    hyphens = "‐‑-" if language.joins_hyphens else ""
    inside = rf"(?:[\u00ad\u200c\u200d\u2060_]++|{no_clitic}['’{hyphens}])(?={_LETTER})"
    alternatives = [
        r"""[,.](?=\s)|[\[\](){}"%/]""",
        r"""\p{L}++(?=[,;:)"?!]*+\s)""",
        _ADDRESS,
        rf"(?=\p{{L}}{{1,6}}+\.)(?:{_any_of(shortened)}|(?:\p{{L}}\.){{1,7}}\p{{L}}|{_INITIAL})\.(?![.\p{{Ll}}])",
        rf"(?=\p{{L}}{{1,5}}+\.\s?\d)(?i:{_any_of(language.before_numbers)})\.",
        rf"\p{{Lu}}{{1,3}}&\p{{Lu}}{{1,3}}{_END}|\p{{Lu}}{{1,2}}\$|[nN]°|km/h{_END}",
    ]
    if language.marks_ordinals:
        alternatives.append(r"\d{1,3}+(?:\.\d\d?+)?+(?<!\.\d\d)\.(?![.\d])|\d\d?+\.[01]\d\.(?![.\d])")
    if language.elided:
        alternatives.append(rf"(?i:{language.elided}){_APOSTROPHE}(?=[\p{{L}}\p{{N}}«\"“])")
        # Before a space an apostrophe may close a quotation, but not after one of these, which are no words without it.
        alternatives.append(rf"(?i:[cdjlmnst]|qu|un|(?:a|da|de|ne|su|que)ll|quest){_APOSTROPHE}")
    if language.clitics:
        alternatives.append(rf"(?<={_LETTER}){clitic}")
    return [
        *alternatives,
        r"\d++(?:[.,:/]\d++)++",
        _POWER,
        rf"(?<!{_LETTER})['’](?:[stn]|\d\d){_END}(?!['’])|(?i:po|e){_APOSTROPHE}(?=\s)",
        rf"{_HANDLE_MARK}[\p{{L}}\p{{N}}](?:{_LETTER}++|{inside})*+",
    ]
