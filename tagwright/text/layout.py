"""Where the layout of a text ends a sentence: paragraphs, table cells, and the lines of lists and signatures.

A lone line end is no break in itself, since prose is often hard-wrapped.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

_LINE_END = r"(?:\r\n|[\n\r\x85\u2028])"
_BLANK_LINE = re.compile(
    rf"[\n\r\x85\u2028\f\u2029](?:(?<=[\f\u2029])|(?>(?<=\r)\n)?+[^\S\n\r\x85\u2028]*+{_LINE_END}\s*+)"
)
# The same where every line ends in a newline alone, and several times quicker to search for.
_PLAIN_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n\s*+")
_LINE = re.compile(r"\S[^\n\r]*+")
_BULLET = r"(?:[-*+•‣◦]|\d{1,2}[.)]|#{1,6})"
_ITEM = re.compile(rf"{_BULLET}[ \t]|\|")
_HEADING = re.compile(r"#{1,6}[ \t]|\||[-=]{3}")
_FIELD = regex.compile(r"\p{Lu}[\w -]{0,24}+:\s|\p{Lu}[\w.' ]{0,30}?\s(?:[-–—]\s|\()")
_TAB = regex.compile(rf"\t(?<=\S *\t)(?<!^[ \t]{{0,12}}{_BULLET} *\t)(?=[ \t]*+\S)", regex.MULTILINE)
_BAR = regex.compile(r"\|(?<=[^\s|] *\|)(?:(?<= \|)(?= )|(?= ?[\p{Lu}\d]))")
_WIDE_GAP = re.compile(r"  (?<=[^\s.!?,]  ) *+(?=[^\sa-z])")

# The small words inside names and job titles. A line that ends in one goes on.
_LINKS = frozenset(
    "a an and at by for from in of on or the to with & al bin da de del der di do du la le van von y und für et".split()
)
_SENTENCE_END = regex.compile(r"""[.!?](?<!\b(?:Inc|Ltd|Corp|Co|Jr|Sr|Esq|\p{Lu})\.)["'”’)]*\Z""", regex.REVERSE)
_ADDRESS = re.compile(r"\S*(?:@|www\.|://)")
_WIDEST_ENTRY = 60
_WIDEST_ROW = 200
# A line that, with the next one's first word, fills less than this share of the next one's width was not wrapped.
_SHORT_SHARE = 0.6


def layout_breaks(text: str) -> Iterator[int]:
    """Positions that no sentence crosses. `text` ends in a blank line."""
    start = 0
    is_plain = not any(map(text.__contains__, "\r\x85\u2028\f\u2029"))
    for blank in (_PLAIN_BLANK_LINE if is_plain else _BLANK_LINE).finditer(text):
        stop = blank.start()
        if text.find("\n", start, stop) >= 0 or text.find("\r", start, stop) >= 0:
            lines = list(_LINE.finditer(text, start, stop))
            for number in _new_lines([line[0].rstrip() for line in lines]):
                yield lines[number].start()
        yield stop
        start = blank.end()
    for mark, pattern in (("\t", _TAB), ("|", _BAR)):
        if mark in text:
            yield from (found.end() for found in pattern.finditer(text))
    if "  " in text:
        yield from _spaced_cells(text)


def _new_lines(lines: list[str]) -> Iterator[int]:
    """The numbers of a paragraph's lines that do not continue the line above."""
    list_start = _start_of_list(lines)
    mid_sentence = False  # whether `above` continues wrapped prose
    for number, (above, line) in enumerate(pairwise(lines), 1):
        is_new = bool(number > list_start or _ITEM.match(line) or _HEADING.match(above))
        if not is_new and "\t" in line:
            is_new = bool(_TAB.search(above) and _TAB.search(line))
        if not is_new and _may_open(line):
            is_new = _stands_apart(above, line, mid_sentence)
        if is_new:
            yield number
        mid_sentence = not is_new and not above.endswith((".", "!", "?", ":"))


def _stands_apart(above: str, line: str, mid_sentence: bool) -> bool:
    if _goes_on(above):
        return False
    if _FIELD.match(line) and _FIELD.match(above):
        return True
    if not _is_entry(above):
        return _is_entry(line) and (above.endswith(":") or _ends_sentence(above))
    if above.endswith(",") and mid_sentence:
        return False
    is_short = len(above) + 1 + len(line.split(maxsplit=1)[0]) < _SHORT_SHARE * len(line)
    return not mid_sentence and (_is_entry(line) or (is_short and not above.endswith(",")))


def _start_of_list(lines: list[str]) -> int:
    """The first of the lines that end the paragraph as a list or a signature, or else the number of lines.

    Wrapped prose soon starts a line in lower case, and it ends in punctuation.
    """
    if len(lines) >= 6 and all(map(_may_open, lines)) and not all(map(str.isupper, lines)):
        return 0
    if len(lines) >= 3 and all(len(line.split()) <= 3 and _is_plain_list_line(line) for line in lines):
        return 0
    first = len(lines)
    while first and _may_open(line := lines[first - 1]) and not _ends_sentence(line) and not _goes_on(line):
        if len(line) > _WIDEST_ENTRY and line.isupper():
            break
        first -= 1
    return first if len(lines) - first >= 3 else len(lines)


def _is_plain_list_line(line: str) -> bool:
    return line[-1].isalnum() and _LINKS.isdisjoint(line.split())


def _may_open(line: str) -> bool:
    return not line[0].islower() or line[1:2].isupper() or bool(_ADDRESS.match(line))


def _goes_on(line: str) -> bool:
    ends_in_hyphen = line.endswith("-") and line[-2:-1].isalpha()
    return ends_in_hyphen or line.rsplit(maxsplit=1)[-1] in _LINKS


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.match(line))


def _is_entry(line: str) -> bool:
    """Whether it reads as a name, a title, an address or a heading, and not as part of a sentence."""
    if len(line) > _WIDEST_ENTRY or _ends_sentence(line):
        return False
    return all(_may_open(word) or word in _LINKS for word in line.split())


def _spaced_cells(text: str) -> Iterator[int]:
    """The edges of the cells of tables that are laid out with spaces."""

    def line_start(gap: re.Match[str]) -> int:
        earliest = max(0, gap.start() - _WIDEST_ROW)
        found = text.rfind("\n", earliest, gap.start())
        return found + 1 if found >= 0 or not earliest else -1

    rows = []  # each line's start and end, and the columns where its later cells start
    for start, found in groupby(_WIDE_GAP.finditer(text), line_start):
        end = text.find("\n", start, start + _WIDEST_ROW) if start >= 0 else -1
        if end < 0:
            continue
        gaps = list(found)
        rows.append((start, end, {gap.end() - start for gap in gaps}))
        if (len(gaps) > 1 or len(gaps[0][0]) > 2) and _is_entry(" ".join(text[start:end].split())):
            yield from (gap.end() for gap in gaps)
    for (above, above_end, above_columns), (start, _, columns) in pairwise(rows):
        if above_end + 1 == start and (shared := columns & above_columns):
            yield start
            yield from (line + column for line in (above, start) for column in shared)
