"""From words on a page to its paragraphs, headings, list items and cells. A PDF stores only where each word is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

# These are in heights of a line.
_CELL_GAP = 0.8  # a space is about 0.25
_WIDEST_LINE_STEP = 2.3  # double spacing, and a little more
_WIDEST_STEP_IN_A_CELL = 1.5
_SPACE = 0.3

_ALIGNED_POINTS = 0.3
_NEARBY_LINES = 4
_JUSTIFIED_GAPS = 3  # fewer even gaps may as well be a row of short cells
# Of the page's width. Stacked lines that are narrower are a list, unless they are in a table.
_NARROWEST_COLUMN = 0.22
_BULLETS = "•◦▪▫‣●○■□\ue000-\uf8ff"  # symbol fonts use the private area
_BULLET = re.compile(f"[{_BULLETS}]")
_ITEM_MARK = re.compile(rf"[{_BULLETS}*–-]|\(?(\d{{1,2}}|[a-z])[.)]")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    """In points, counted upwards."""
    height: float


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

    def step_to(self, below: "_Line") -> float:
        """In heights of a line."""
        return (self.words[len(self.words) // 2].bottom - below.words[len(below.words) // 2].bottom) / self.height


def paragraphs_of(lines: list[list[Word]], page_width: float) -> list[str]:
    stacks: list[list[_Line]] = []
    for line in _split_at_cells(lines):
        if stacks and _is_under(stacks[-1][-1], line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    paragraphs = [paragraph for stack in stacks for paragraph in _split_stack(stack, page_width)]
    return [text for paragraph in paragraphs if (text := _joined(paragraph))]


def _split_at_cells(lines: list[list[Word]]) -> Iterator[_Line]:
    """A cell starts after a clear gap, or after a gap a little over a space that lines up with one in a row nearby."""
    gaps = [[(word.left - before.right) / before.height for before, word in pairwise(line)] for line in lines]
    space = min(_SPACE, median([gap for line_gaps in gaps for gap in line_gaps] or [0]))
    wide = [_wide_gaps(line_gaps, space) for line_gaps in gaps]
    columns = [{round(line[at].left / _ALIGNED_POINTS) for at in ats} for line, ats in zip(lines, wide, strict=True)]
    for number, line in enumerate(lines):
        neighbours = columns[max(0, number - _NEARBY_LINES) : number] + columns[number + 1 : number + 1 + _NEARBY_LINES]
        edges = {edge + slack for column in neighbours for edge in column for slack in (-1, 0, 1)}
        cuts = [
            at
            for at in wide[number]
            if gaps[number][at - 1] > _CELL_GAP or round(line[at].left / _ALIGNED_POINTS) in edges
        ]
        if cuts[:1] == [1] and _ITEM_MARK.fullmatch(line[0].text):
            del cuts[0]
        for first, stop in pairwise([0, *cuts, len(line)]):
            yield _Line(line[first:stop], in_table=bool(cuts))


def _wide_gaps(gaps: list[float], space: float) -> list[int]:
    """The words that follow more than a space. In a justified line, every space is stretched alike."""
    is_justified = len(gaps) >= _JUSTIFIED_GAPS and median(gaps) < min(1.1 * min(gaps), 2 * _CELL_GAP)
    own_space = max(space, median(gaps)) if is_justified else space
    return [at for at, gap in enumerate(gaps, 1) if gap > 1.15 * own_space]


def _is_under(above: _Line, line: _Line) -> bool:
    same_size = abs(line.height - above.height) < 0.1 * above.height
    overlaps = line.left < above.right and above.left < line.right
    widest_step = _WIDEST_STEP_IN_A_CELL if above.in_table or line.in_table else _WIDEST_LINE_STEP
    return same_size and overlaps and 0 < above.step_to(line) < widest_step


def _split_stack(stack: list[_Line], page_width: float) -> list[list[_Line]]:
    """A line runs on into the next if it was full, and no wider gap follows it than its neighbours have."""
    left = min(line.left for line in stack)
    right = max(line.right for line in stack)
    may_wrap = right - left > _NARROWEST_COLUMN * page_width or any(line.in_table for line in stack)
    steps = [above.step_to(line) for above, line in pairwise(stack)]
    paragraphs = [[stack[0]]]
    for at, (above, line) in enumerate(pairwise(stack)):
        first_word = line.words[0]
        was_full = may_wrap and above.right + first_word.right - first_word.left + _SPACE * line.height > right
        is_close = steps[at] < 1.2 * min(steps[max(0, at - 1) : at + 2])
        mid_sentence = first_word.text[0].islower() and above.words[-1].text[-1] not in ".!?:"
        runs_on = (was_full and is_close) or (mid_sentence and (was_full or (may_wrap and is_close)))
        if runs_on and not _ITEM_MARK.fullmatch(first_word.text):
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
