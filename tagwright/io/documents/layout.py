"""From words on a page to its paragraphs, headings, list items and cells. Many PDFs say only where words are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

# These are in heights of a line.
_CELL_GAP = 0.8  # a space is about 0.25
_WIDEST_LINE_STEP = 2.3  # double spacing, and a little more
_WIDEST_STEP_IN_A_CELL = 1.5
_SPACE = 0.3

_WIDE_GAP = 1.15  # spaces
_ALIGNED_POINTS = 0.3
_NEARBY_LINES = 4
_LINES_OF_A_SHORT_BLOCK = 6
_JUSTIFIED_GAPS = 3  # fewer even gaps may as well be a row of short cells
# Of the page's width. Stacked lines that are narrower are a list, unless they are in a table.
_NARROWEST_COLUMN = 0.22
_WORDS_OF_PROSE = 4
_LONGEST_ITEM = 55  # characters
_MOST_COLUMNS = 4
_BULLETS = "•◦▪▫‣●○■□\ue000-\uf8ff"  # symbol fonts use the private area
_BULLET = re.compile(f"[{_BULLETS}]")
_ITEM_MARK = re.compile(rf"[{_BULLETS}*–-]|\(?(\d{{1,2}}|[a-z])[.)]")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    bottom: float
    """In points, counted upwards."""
    right: float
    height: float
    line: int = 0
    block: int = 0
    """The number of its cell, list item or heading, in a PDF that marks those. Otherwise 0."""


@dataclass(slots=True)
class _Line:
    """A line of text, or the part of one that is in one cell."""

    words: list[Word]
    in_table: bool

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def height(self) -> float:
        return self.words[len(self.words) // 2].height

    def is_prose(self, page_width: float) -> bool:
        return len(self.words) >= _WORDS_OF_PROSE and self.right - self.left > 0.7 * _NARROWEST_COLUMN * page_width

    def stops_mid_sentence(self) -> bool:
        return self.words[-1].text[-1] not in ".!?:"

    def step_to(self, below: "_Line") -> float:
        """In heights of a line."""
        return (self.words[len(self.words) // 2].bottom - below.words[len(below.words) // 2].bottom) / self.height


def paragraphs_of(words: list[Word], page_width: float) -> list[str]:
    """Marks are trusted only for short blocks, since a table that lays out a page has whole articles for cells."""
    paragraphs = []
    for block, its_words in groupby(words, key=attrgetter("block")):
        lines = [list(line) for _, line in groupby(its_words, key=attrgetter("line"))]
        if block and len(lines) <= _LINES_OF_A_SHORT_BLOCK:
            paragraphs.append([_Line(line, in_table=False) for line in lines])
        else:
            paragraphs += _by_position(lines, page_width)
    return [text for paragraph in paragraphs if (text := _joined(paragraph))]


def _by_position(lines: list[list[Word]], page_width: float) -> list[list[_Line]]:
    stacks: list[list[_Line]] = []
    for line in _split_at_cells(lines):
        if stacks and _is_under(stacks[-1][-1], line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    paragraphs: list[list[_Line]] = []
    for stack in _in_columns(stacks, page_width):
        first, *others = _split_stack(stack, page_width)
        if paragraphs and _runs_into_next_column(paragraphs[-1], first[0], page_width):
            first = paragraphs.pop() + first
        paragraphs += [first, *others]
    return paragraphs


def _in_columns(stacks: list[list[_Line]], page_width: float) -> list[list[_Line]]:
    """Joins the lines of columns that were drawn a row at a time. Unlike a table's cells, they continue sentences."""
    chains: list[list[int]] = []
    chain_of: list[list[int]] = []
    for at, stack in enumerate(stacks):
        earlier = [each for each in range(max(0, at - _MOST_COLUMNS), at - 1) if chain_of[each][-1] == each]
        above = [each for each in earlier if _is_next_in_column(stacks[each:at], stack[0], page_width)]
        if not above:
            chains.append([])
        chain_of.append(chain_of[above[-1]] if above else chains[-1])
        chain_of[-1].append(at)
    joined = dict(enumerate(stacks))
    for places in (each for each in chains if len(each) > 1):
        lines = [line for at in places for line in stacks[at]]
        rows = [(stacks[at][-1], stacks[at + 1][0]) for at in places if at + 1 < len(stacks)]
        rows += [(stacks[at][0], stacks[at - 1][-1]) for at in places if at]
        beside = [other for own, other in rows if abs(own.step_to(other)) < 0.8 and other.is_prose(page_width)]
        has_gutter = _share_an_edge([stacks[at][0] for at in places]) and _share_an_edge(beside)
        if has_gutter and any(line.words[0].text[0].islower() for line in lines[1:] + beside):
            joined |= {at: [] for at in places} | {places[0]: lines}
    return [stack for stack in joined.values() if stack]


def _share_an_edge(lines: list[_Line]) -> bool:
    return any(right - left < 1 for left, right in pairwise(sorted(line.left for line in lines)))


def _is_next_in_column(stacks: list[list[_Line]], line: _Line, page_width: float) -> bool:
    """Whether `line` is under the first of `stacks`, with a gutter between these and the others."""
    above = stacks[0][-1]
    left, right = min(above.left, line.left), max(above.right, line.right)
    others = [each for stack in stacks[1:] for each in stack[:_NEARBY_LINES]]
    is_clear = all(each.left > right or each.right < left for each in others)
    return is_clear and above.is_prose(page_width) and _is_under(above, line)


def _runs_into_next_column(paragraph: list[_Line], line: _Line, page_width: float) -> bool:
    last = paragraph[-1]
    if len(paragraph) < 2 or not last.is_prose(page_width) or not last.stops_mid_sentence():
        return False
    is_next_column = line.left > last.right and last.step_to(line) < -1.5 and _same_size(last, line)
    right = max(each.right for each in paragraph[-2:])
    return is_next_column and line.is_prose(page_width) and _was_full(last, line, right)


class _Gap(NamedTuple):
    """More than a space, before a word that may start a cell."""

    at: int
    width: float
    left: float
    """Of the word."""


def _split_at_cells(lines: list[list[Word]]) -> Iterator[_Line]:
    widths = list(map(_gap_widths, lines))
    space = min(_SPACE, median(list(chain(*widths)) or [0]))
    gaps = [_wide_gaps(line, line_widths, space) for line, line_widths in zip(lines, widths, strict=True)]
    for number, line in enumerate(lines):
        if not gaps[number]:
            yield _Line(line, in_table=False)
            continue
        nearby = gaps[max(0, number - _NEARBY_LINES) : number] + gaps[number + 1 : number + 1 + _NEARBY_LINES]
        widest_at: dict[int, float] = {}
        for gap in sorted(chain(*nearby), key=lambda gap: gap.width):
            widest_at |= {round(gap.left / _ALIGNED_POINTS) + slack: gap.width for slack in (-1, 0, 1)}
        cuts = [
            gap.at
            for gap in gaps[number]
            if _starts_cell(line, gap, widest_at.get(round(gap.left / _ALIGNED_POINTS), 0))
        ]
        if cuts[:1] == [1] and _ITEM_MARK.fullmatch(line[0].text):
            del cuts[0]
        for first, stop in pairwise([0, *cuts, len(line)]):
            yield _Line(line[first:stop], in_table=bool(cuts))


def _gap_widths(line: list[Word]) -> list[float]:
    """In heights of the line. A monospaced font's space is as wide as a letter, and counts as a usual one."""
    pitch = (line[0].right - line[0].left) / len(line[0].text)
    alike = sum(abs(word.right - word.left - pitch * len(word.text)) < 0.1 * pitch for word in line)
    excess = pitch - 0.8 * _SPACE * line[0].height if alike > 0.8 * len(line) else 0
    return [(word.left - before.right - excess) / before.height for before, word in pairwise(line)]


def _wide_gaps(line: list[Word], widths: list[float], space: float) -> list[_Gap]:
    """In a justified line, most spaces are stretched alike."""
    if not widths or max(widths) <= _WIDE_GAP * space:
        return []
    if len(widths) >= _JUSTIFIED_GAPS:
        usual = median(widths)
        alike = sum(abs(width - usual) < 0.1 * usual for width in widths)
        if alike > 0.6 * len(widths) and usual < 2 * _CELL_GAP:
            space = max(space, usual)
    return [_Gap(at, width, line[at].left) for at, width in enumerate(widths, 1) if width > _WIDE_GAP * space]


def _starts_cell(line: list[Word], gap: _Gap, aligned_width: float) -> bool:
    """The widest cell of a column may end only a space before the next, so a narrow gap needs other evidence.

    `aligned_width` is that of the widest gap that ends at the same place in a line nearby.
    """
    if not aligned_width and gap.width < 4 * _CELL_GAP and line[gap.at - 1].text[-1] in ".!?":
        return False  # TeX stretches the space after a sentence most
    if gap.width > 2 * _CELL_GAP or aligned_width > 2 * _CELL_GAP:
        return True
    first_letter = line[gap.at].text[0]
    reads_as_new = (first_letter.isupper() or first_letter in "0123456789$€£") and line[gap.at - 1].text[-1] not in ",;"
    signs = [reads_as_new, gap.width > _CELL_GAP, aligned_width > 0, aligned_width > _CELL_GAP]
    return sum(signs) >= 2


def _same_size(above: _Line, line: _Line) -> bool:
    return abs(line.height - above.height) < 0.1 * above.height


def _was_full(above: _Line, line: _Line, right: float) -> bool:
    """Whether the first word of `line` had no room on the line above, in a column that ends at `right`."""
    return above.right + line.words[0].right - line.words[0].left + _SPACE * line.height > right


def _is_under(above: _Line, line: _Line) -> bool:
    overlaps = line.left < above.right and above.left < line.right
    widest_step = _WIDEST_STEP_IN_A_CELL if above.in_table or line.in_table else _WIDEST_LINE_STEP
    return _same_size(above, line) and overlaps and 0 < above.step_to(line) < widest_step


def _split_stack(stack: list[_Line], page_width: float) -> list[list[_Line]]:
    """A line runs on into the next if it was full, and no wider gap follows it than its neighbours have."""
    left = min(line.left for line in stack)
    right = max(line.right for line in stack)
    may_wrap = right - left > _NARROWEST_COLUMN * page_width or any(line.in_table for line in stack)
    pairs = list(pairwise(stack))
    steps = [above.step_to(line) for above, line in pairs]
    are_close = [step < 1.2 * min(steps[max(0, at - 1) : at + 2]) for at, step in enumerate(steps)]
    continue_sentence = [line.words[0].text[0].islower() and above.stops_mid_sentence() for above, line in pairs]
    are_full: list[bool] = []
    for _, run in groupby(range(len(pairs)), key=are_close.__getitem__):
        places = list(run)
        # Close lines that wrap a sentence show their own column's edge, which may be under a wider text.
        wraps = are_close[places[0]] and any(continue_sentence[at] for at in places)
        edge = max(line.right for at in places for line in pairs[at]) if wraps else right
        are_full += [may_wrap and _was_full(*pairs[at], edge) for at in places]
    # The longest line of a receipt or an address looks full too, but there most lines stop short for no reason.
    items = sum(above.stops_mid_sentence() and not is_full for above, is_full in zip(stack, are_full, strict=False))
    is_list = items > max(1, sum(are_full)) and all(len(_joined([line])) < _LONGEST_ITEM for line in stack)
    paragraphs = [[stack[0]]]
    for line, is_full, is_close, mid_sentence in zip(stack[1:], are_full, are_close, continue_sentence, strict=True):
        was_full = is_full and not is_list
        runs_on = (was_full and is_close) or (mid_sentence and (was_full or (may_wrap and is_close)))
        if runs_on and not _ITEM_MARK.fullmatch(line.words[0].text):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _joined(paragraph: list[_Line]) -> str:
    """A line end after a hyphen stays, since the hyphen may or may not belong to the word."""
    text = ""
    for line in paragraph:
        words = [word.text for word in line.words]
        if not text and _BULLET.fullmatch(words[0]):
            del words[0]
        is_divided = len(words[-1]) > 1 and words[-1].endswith("-") if words else False
        text += " ".join(words) + ("\n" if is_divided else " ")
    return text.strip()
