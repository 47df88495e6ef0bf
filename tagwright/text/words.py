"""From text to words, in the conventions of the English Web Treebank.

Each alternative is bounded or consumes all that it scans, so time is linear in the text.
"""

from itertools import pairwise

import numpy as np
import regex

from tagwright.decoding.compiled import Array, compiled
from tagwright.decoding.hashing import SEED, code_points, code_points_of, find, mix, short_key, table_of
from tagwright.decoding.lattice import edges_of
from tagwright.text.rules import ADDRESS_TAIL, URL

TITLES = "Mr Mrs Ms Messrs Mme Dr Drs Prof Rev Fr Hon Gen Col Lt Maj Capt Sgt Cpl Adm Cmdr Gov Sen Rep Reps Pres Mt"
_ABBREVIATIONS = f"""{TITLES} St Ft Jr Sr Inc Corp Co Ltd Bros Dept Univ Assn Ave Blvd Rd Ste Attn Ph\\.D Esq
    Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thur Thurs Fri
    Calif Fla Conn Va etc vs cf viz approx al eg ie lb lbs oz ext yrs"""
_BEFORE_NUMBERS = "No Nos Vol vol Fig Figs fig Eq Sec Art Ch Para pp p ca c Tel Rs"
_BOUND_PREFIXES = (
    "e non pre anti mid re post co over pro multi ex sub semi cross neo counter intra inter un micro socio"
)
_UNITS = "am pm k m km cm mm mg kg g ml lb lbs oz ft mph gb mb hr hrs min mins yr yrs year years day days"
_NEGATED = "do does did is are was were has have had ca wo ai could would should"
_TWO_IN_ONE = [
    *(pair.split("+") for pair in "can+not gon+na wan+na got+ta i+m i+ve that+s what+s there+s you+re they+re".split()),
    *([verb, "nt"] for verb in _NEGATED.split()),
]


def _any_of(names: str) -> str:
    return f"(?:{'|'.join(sorted(names.split(), key=len, reverse=True))})"


# White space and invisible characters lie between words; joiners and soft hyphens stay inside them.
_GAP = r"\s\p{Cc}\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff"
_LETTER = r"[\p{L}\p{N}\p{M}]"
_END = rf"(?!{_LETTER})"
_APOSTROPHE = "['’`ʼ]"
_CLITIC = rf"(?i:{_APOSTROPHE}(?:s|m|d|ll|re|ve)|n{_APOSTROPHE}t){_END}"
_INSIDE = rf"[\u00ad\u200c\u200d\u2060_]++|(?!{_CLITIC})['’]"
_RUN = rf"[\p{{L}}\p{{N}}](?:(?!{_CLITIC}){_LETTER}|(?:{_INSIDE})(?={_LETTER}))*+"
_ENDINGS = (
    "com org net edu gov mil info biz io ai uk ca de doc docx xls xlsx ppt pdf txt csv json htm html jpg png gif zip"
)

# Unlike a true address, one that names only a host, such as Kay@ENRON, is a word too.
_EMAIL = r"\w[\w.+%-]{0,63}+@\w[\w-]{0,62}+(?:\.\w[\w-]{0,62}+){0,8}+"
_WORD = "|".join(
    [
        # The commonest cases come first, and a lookahead guards each costly group.
        r"""[,.](?=\s)|[\[\](){}"%/]|\d++(?=[,;)%]?\s)""",
        rf"(?=[A-Za-z]{{2,8}}+(?<=[tsameT]){_END})(?i:{'|'.join(f'{a}(?={b}{_END})' for a, b in _TWO_IN_ONE)})",
        r"""[A-Za-z]++(?=[,;:)"?!]*+\s)""",
        rf"(?=[\w+%-]{{1,64}}+[.@:]\S)(?:{URL}|{_EMAIL}|"
        rf"(?>[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}){{0,5}}\.{_any_of(_ENDINGS)}{_END})(?:/{ADDRESS_TAIL})?)",
        rf"(?=\p{{L}}{{1,6}}+\.)(?:{_any_of(_ABBREVIATIONS)}|(?:\p{{L}}\.){{1,6}}\p{{L}}|[A-HJ-Z](?=\.\s))\.(?![.\p{{Ll}}])",
        rf"(?=[A-Za-z]{{1,4}}+\.\s?\d){_any_of(_BEFORE_NUMBERS)}\.",
        r"[A-Za-z]++(?=\.\s)",
        rf"(?:[A-Za-z]\.){{1,6}}[A-Za-z]{_END}|[A-Z]{{1,3}}&[A-Z]{{1,3}}{_END}|(?i:b/c|w/o|n/a|c/o){_END}|w/(?=\s)",
        rf"(?<={_LETTER}){_CLITIC}|{_APOSTROPHE}(?:s|em|\d\ds?){_END}(?!['’])",
        rf"(?:\d{{1,4}}+(?:-\d{{1,4}}+){{2,4}}|\d{{3}}-\d{{4}}|\d-\d{{4}}|\d{{5}}-\d{{4}}|\d{{1,4}}+(?:/\d{{1,4}}+){{1,2}}){_END}",
        rf"\d{{1,4}}{_APOSTROPHE}s{_END}|\d++(?:(?:[.:]|,(?=\d\d))\d++)++|(?<![\w.])\.\d++",
        rf"\d++(?=(?i:{_any_of(_UNITS)}){_END})|[A-Z]{{1,2}}\$|[Cc](?:\+\+|#){_END}",
        rf"(?i:{_any_of(_BOUND_PREFIXES)})[-‐‑](?=\p{{L}}){_RUN}",
        rf"(?:(?<!{_LETTER})[@#](?=\p{{L}}))?{_RUN}(?:(?<=\p{{L}}\d{{1,3}})(?:\.\d++)++)?",
        rf"(?:[:;=]-?(?:\)++|\(++|[DPp])|\^_\^|<3){_END}(?<!\d..)",
        r"[.!?]++|-++|\*++|=++|_++|\+++|~++|<++|>++|#++|\$++|,++|''|``|’’|…++",
        # Any other character, with the marks, skin tones and joined emoji that belong to it.
        rf"(?:\p{{Regional_Indicator}}{{2}}|[^{_GAP}])"
        r"(?:[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic})*+",
    ]
)
_SPLITTER = regex.compile(rf"(?=[^{_GAP}])({_WORD})")


def split_words(text: str) -> tuple[list[str], Array]:
    """The words, and their (words, 2) starts and ends."""
    characters = code_points_of(text)
    edges, rest, origins = _plain_words(characters, _NOT_PLAIN, _SHORTENED)
    offsets, spaced = _merged(characters, edges, origins, _match_edges(_text_of(rest)))
    # One split is several times faster than a slice for each word, and no word holds a space.
    return _text_of(spaced).split(" ")[:-1], offsets


def _text_of(characters: Array) -> str:
    return str(characters.data, "utf-32-le", "surrogatepass")


def _match_edges(text: str) -> Array:
    """0, then the start and the end of each word, then the text's length."""
    return edges_of(_SPLITTER.split(text))  # gap, word, gap, ..., gap


@compiled
def _merged(characters: Array, edges: Array, origins: Array, matched: Array) -> tuple[Array, Array]:
    """The offsets of the plain and the matched words together, and those words with a space after each."""
    for at in range(1, len(matched) - 1, 2):
        edges[origins[matched[at]], 0] = edges[origins[matched[at + 1] - 1] + 1, 1] = True
    offsets, spaced = np.empty((len(characters), 2), np.int64), np.empty(2 * len(characters), np.uint32)
    words = size = position = 0
    while position < len(characters):
        if not edges[position, 0]:
            position += 1
            continue
        offsets[words, 0] = position
        while position == offsets[words, 0] or not edges[position, 1]:
            spaced[size] = characters[position]
            size, position = size + 1, position + 1
        offsets[words, 1], spaced[size] = position, _SPACE
        words, size = words + 1, size + 1
    return offsets[:words].copy(), spaced[:size]


@compiled
def _letters_key(characters: Array, first: int, stop: int) -> np.uint64:
    state = SEED
    for index in range(first, stop):
        state = mix(state, characters[index] | 32)
    return short_key(state)


def _table_of_words(words: list[str]) -> Array:
    characters, edges = code_points(words)
    return table_of(np.array([_letters_key(characters, *span) for span in pairwise(edges)], np.uint32))


_NOT_PLAIN = _table_of_words(["".join(pair) for pair in _TWO_IN_ONE])
# Before a full stop, these need the pattern too; so does a lone letter.
_SHORTENED = _table_of_words(f"{_ABBREVIATIONS} {_BEFORE_NUMBERS}".split())
_SPACE, _NEWLINE, _STOP, _A, _Z, _ZERO = map(ord, " \n.az0")
_OPENING, _CLOSING = tuple(map(ord, '("')), tuple(map(ord, '.,;:?!)"'))


@compiled
def _plain_words(characters: Array, not_plain: Array, shortened: Array) -> tuple[Array, Array, Array]:
    """Takes ASCII words and numbers with at most a mark on each side: most of a text, and slow by pattern.

    Returns (characters + 1, 2) marks where those start and end, the rest of the text with a NUL for each
    stretch taken, and where each character of the rest came from.
    """
    length = len(characters)
    edges = np.zeros((length + 1, 2), np.bool_)
    rest, origins = np.zeros(length + 1, np.uint32), np.empty(length + 1, np.int64)
    first = kept = 0
    while first < length:
        stop = first
        while stop < length and characters[stop] != _SPACE and characters[stop] != _NEWLINE:
            stop += 1
        start = end = first + (stop > first + 1 and characters[first] in _OPENING)
        while end < stop and _A <= characters[end] | 32 <= _Z:
            end += 1
        key, plain = _letters_key(characters, start, end), end > start
        if plain:
            plain = find(not_plain, key) < 0
            if end < stop and characters[end] == _STOP:
                plain &= end > start + 1 and find(shortened, key) < 0
        # A number stays in the rest after a full stop, where "No." and the like must see it.
        elif first < 2 or characters[first - 2] != _STOP:
            while end < stop and _ZERO <= characters[end] <= _ZERO + 9:
                end += 1
            plain = end > start or (stop == first + 1 and _SPACE < characters[first] < 127)
        if plain and (end == stop or (end + 1 == stop and (end == first or characters[end] in _CLOSING))):
            edges[first, 0] = edges[stop, 1] = True
            for inner in (start, end):
                if first < inner < stop:
                    edges[inner, 0] = edges[inner, 1] = True
            if kept and rest[kept - 1]:
                kept += 1
        else:
            for index in range(first, min(stop + 1, length)):
                rest[kept], origins[kept] = characters[index], index
                kept += 1
        first = stop + 1
    return edges, rest[:kept], origins[:kept]
