"""Files with a word and its tag on each line."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tagwright.errors import TagwrightError, brief
from tagwright.io.corpus.rows import (
    KNOWN_NAMES,
    METADATA,
    SENTENCE_NAMES,
    TAG_NAMES,
    WORD_NAMES,
    Block,
    Row,
    blocks_of,
    column_name,
    header_place,
    table_rows,
)
from tagwright.io.corpus.sentence import ENTITY_TAG, LOOSE_ENTITY_TAG, TaggedSentence
from tagwright.io.files import fault, kind_of
from tagwright.task import Task

# `eval` writes this above a file in which an apostrophe guards each cell that a spreadsheet would run.
_ESCAPE_MARK = "# formulas = escaped"
_ESCAPE = re.compile(r"^'(?='*[=+@-])")
_SENTENCE_NUMBER = re.compile(r"(?:sent(?:ence)?[:_ ]*)?(\d{1,18})", re.IGNORECASE | re.ASCII)
_PHRASES = ("NP", "VP", "PP", "NOUN", "VERB")
_ROWS_SAMPLED = 2000


@dataclass(frozen=True)
class _Columns:
    word: int
    tag: int
    sentence: int | None = None
    """Holds a sentence's name, on each of its rows or only on the first."""
    position: int | None = None
    """Counts the words of a sentence."""


def read_columns(path: Path, lines: list[str], task: Task, report: Callable[[str], None]) -> list[TaggedSentence]:
    def is_comment(line: str) -> bool:
        if not line.startswith("#"):
            return False
        # Elsewhere "#" is a word, as in a hashtag.
        has_comments = kind_of(path) == "iob2" and not ENTITY_TAG.fullmatch(line.split()[-1])
        return has_comments or bool(METADATA.fullmatch(line))

    every_row = table_rows(path, lines, is_comment)
    if any(row.cells == [_ESCAPE_MARK] for row in every_row[:10]):
        every_row = [Row(line, [_ESCAPE.sub("", cell) for cell in cells]) for line, cells in every_row]
    if 2 * sum(row.cells[0].isdecimal() for row in every_row if row.cells) > len(every_row):
        # Where words are numbered, "#" opens a comment, which may hold tabs.
        every_row = [row for row in every_row if len(row.cells) < 2 or row.cells[0] != "#" or header_place([row]) == 0]
    header = None
    if (place := header_place(every_row)) is not None:
        header = every_row[place]
        if titles := sum(bool(row.cells) and not is_comment(row.cells[0]) for row in every_row[:place]):
            report(f"{path}: passed over {titles} line(s) above the header, which is on line {header.line}.")
        every_row = [row for row in every_row[place:] if row.cells != header.cells]  # joined files repeat it
    blocks = list(blocks_of(_single_spaced(every_row), is_comment))
    rows = [row for block in blocks for row in block.rows]
    if not rows:
        return []
    _check_widths(path, rows, header)
    sample = rows[:_ROWS_SAMPLED]
    columns = _named_columns(path, header, sample, task) if header else _unnamed_columns(path, sample, task, report)
    _check_cells(path, rows, columns, task)
    blocks = _rejoined(blocks, columns, bool(header and {*map(column_name, header.cells)} & {*SENTENCE_NAMES}))
    return [sentence for block in blocks for sentence in _sentences(block, columns)]


def _single_spaced(rows: list[Row]) -> list[Row]:
    """Python's csv module on Windows can put a blank row after every row. Then only a longer gap ends a sentence."""
    filled = [at for at, row in enumerate(rows) if row.cells]
    steps = {below - above for above, below in pairwise(filled)}
    if 1 in steps or 2 not in steps or len(steps) < 2:
        return rows
    return [row for above, row in pairwise([Row(0, []), *rows]) if row.cells or not above.cells]


def _rejoined(blocks: list[Block], columns: _Columns, is_named: bool) -> list[Block]:
    """A blank row does not end a sentence whose name or numbering goes on after it."""
    # Numbers that never change or never start again, and those of whole documents, do not mark sentences.
    marked = len(list(_sentence_starts([row for block in blocks for row in block.rows], columns)))
    if not is_named and len(blocks) - 1 > 2 * marked and any(len(block.rows) > 1 for block in blocks):
        return blocks
    joined = blocks[:1]
    name = ""
    for above, block in pairwise(blocks):
        last, first = above.rows[-1].cells, block.rows[0].cells
        goes_on = False
        if columns.sentence is not None:
            name = next((cell for row in reversed(above.rows) if (cell := row.cells[columns.sentence])), name)
            goes_on = bool(name) and first[columns.sentence] in ("", name)
        elif columns.position is not None and last[columns.position].isdecimal():
            goes_on = first[columns.position] == str(int(last[columns.position]) + 1)
        if goes_on and block.document == above.document and block.text is None:
            joined[-1].rows += block.rows
        else:
            joined.append(block)
    return joined


def _check_widths(path: Path, rows: list[Row], header: Row | None) -> None:
    """Under a header, a row may leave its last cells empty."""
    width = len(header.cells) if header else Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for line, cells in rows:
        if header and 1 < len(cells) < width:
            cells += [""] * (width - len(cells))
        if len(cells) != width or width < 2:
            raise fault(
                path,
                line,
                f"{brief(' '.join(cells))} has {len(cells)} column(s), and {max(width, 2)} were expected. "
                "Give each word its own line, with a tab and then its tag.",
            )


def _mostly(rows: list[Row], column: int, test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(row.cells[column])) for row in rows) > len(rows)


def _named_columns(path: Path, header: Row, rows: list[Row], task: Task) -> _Columns:
    names = list(map(column_name, header.cells))

    def places(wanted: tuple[str, ...]) -> list[int]:
        return [names.index(name) for name in wanted if name in names]

    word = places(WORD_NAMES)[0]
    unknown = [place for place, name in enumerate(names) if place > word and name not in KNOWN_NAMES]
    candidates = places(TAG_NAMES[task.name]) or (unknown if len(unknown) == 1 else [])
    if not candidates:
        raise TagwrightError(
            f"{path} has the columns {', '.join(header.cells)}, and none is for the task {task.name}. "
            f"Name the column of tags {task.name}, or choose another task."
        )
    fitting = [place for place in candidates if _mostly(rows, place, LOOSE_ENTITY_TAG.fullmatch) == task.marks_spans]
    sentence = next(iter(places(SENTENCE_NAMES)), None)
    if sentence is None and word > 0:
        return _with_numbering(rows, word, (fitting or candidates)[0])
    return _Columns(word, (fitting or candidates)[0], sentence)


def _unnamed_columns(path: Path, rows: list[Row], task: Task, report: Callable[[str], None]) -> _Columns:
    width = len(rows[0].cells)
    word = 0
    while width - word > 2 and all(_SENTENCE_NUMBER.fullmatch(row.cells[word] or "0") for row in rows):
        word += 1
    later = range(word + 1, width)

    def is_tag(cell: str) -> bool:
        return bool(LOOSE_ENTITY_TAG.fullmatch(cell)) if task.marks_spans else cell in task.tagset

    def is_lemmas(column: int) -> bool:
        lettered = [row.cells for row in rows if row.cells[word][:1].isalpha()]
        return 2 * sum(cells[column][:2].lower() == cells[word][:2].lower() for cells in lettered) > len(lettered)

    if len(later) == 1 and len(rows) > 1 and _mostly(rows, word, is_tag) and not _mostly(rows, word + 1, is_tag):
        return _with_numbering(rows, word + 1, word)
    if task.marks_spans:
        named = [column for column in later if _mostly(rows, column, ENTITY_TAG.fullmatch)]
        named = named or [column for column in later if _mostly(rows, column, is_tag)][-1:]
        tag, *unread = _outermost_first(rows, named) or [later[-1]]
        if unread:
            report(f"{path}: of several columns of entity tags, only column {tag + 1}, the outermost, was read.")
    else:
        tag = next((column for column in later if not is_lemmas(column)), word + 1)
    return _with_numbering(rows, word, tag)


def _outermost_first(rows: list[Row], columns: list[int]) -> list[int]:
    """Of columns with tags such as B-X, those of entities. Chunks and parts of speech look alike, and come first."""
    marked = {column: {row.line for row in rows if row.cells[column] != "O"} for column in columns}
    types = {column: {row.cells[column][2:] for row in rows} for column in columns}
    named = [column for column in columns if types[column].isdisjoint(_PHRASES)] or columns[-1:]
    return sorted(named, key=lambda column: any(marked[column] < marked[other] for other in named))


def _with_numbering(rows: list[Row], word: int, tag: int) -> _Columns:
    """A column of numbers before the word counts sentences if they repeat, and words if they rise."""
    sentence = position = None
    for column in range(min(word, tag)):
        cells = [row.cells[column] for row in rows]
        if all(_SENTENCE_NUMBER.fullmatch(cell or "0") for cell in cells):
            repeats = sum(below in (above, "") for above, below in pairwise(cells))
            if repeats >= len(cells) / 3:
                sentence = column
            elif all(map(str.isdecimal, cells)):
                position = column
    return _Columns(word, tag, sentence, position)


def _check_cells(path: Path, rows: list[Row], columns: _Columns, task: Task) -> None:
    # A few published corpora have a blank word here and there.
    if not _mostly(rows, columns.word, str.strip):
        line = next(row.line for row in rows if not row.cells[columns.word].strip())
        raise fault(path, line, "the word is missing, as on most lines. Give each tag its word.")
    tags = {row.cells[columns.tag].strip() for row in rows}
    odd: set[str] = set()
    if task.marks_spans and any(tag[:2] in ("B-", "I-", "B_", "I_", "b-", "i-") for tag in tags):
        # Among tags with a prefix and a type, one that lacks either is a slip.
        odd = {tag for tag in tags if tag.upper() in ("B", "I") or not LOOSE_ENTITY_TAG.fullmatch(tag)}
    for line, cells in rows:
        tag = cells[columns.tag].strip()
        if not tag:
            raise fault(path, line, f"{brief(cells[columns.word])} has no tag. Add one.")
        if tag in odd:
            raise fault(path, line, f"{brief(tag)} is not an entity tag. Write O, B-TYPE or I-TYPE.")


def _sentences(block: Block, columns: _Columns) -> Iterator[TaggedSentence]:
    cuts = [0, *_sentence_starts(block.rows, columns), len(block.rows)]
    for first, stop in pairwise(cuts):
        rows = block.rows[first:stop]
        words = [row.cells[columns.word] for row in rows]
        tags = [row.cells[columns.tag].strip() for row in rows]
        text = block.text if len(cuts) == 2 else None
        yield TaggedSentence(words, tags, block.document, text, block.opens_paragraph and first == 0)


def _sentence_starts(rows: list[Row], columns: _Columns) -> Iterator[int]:
    """Those inside a block, which only a column shows."""
    if columns.sentence is not None:
        current = rows[0].cells[columns.sentence]
        for index, row in enumerate(rows):
            if row.cells[columns.sentence] not in ("", current):
                current = row.cells[columns.sentence]
                yield index
    elif columns.position is not None:
        yield from (
            index for index, row in enumerate(rows) if index and _restarts(rows[index - 1], row, columns.position)
        )


def _restarts(above: Row, row: Row, column: int) -> bool:
    return row.cells[column] == "0" or (row.cells[column] == "1" and above.cells[column] != "0")
