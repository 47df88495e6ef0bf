"""The rows of a file that has a word on each line, in blocks, and what its header calls its columns."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tagwright.io.files import fault, kind_of

METADATA = re.compile(r"# ?(?:(newdoc|newpar)(?: id\s*=\s*(.*))?|([\w.:]+) = (.*))")
WORD_NAMES = ("word", "words", "token", "tokens", "form", "wordform")
SENTENCE_NAMES = ("sentence", "sent", "sentenceid", "sentid", "sentenceno", "sentencenumber", "sentenceidx", "sid")
_ENTITY_NAMES = ("ner", "nertag", "nertags", "ne", "entity", "entitytag", "iob", "iob2", "bio", "iobtag", "biotag")
_ANY_TAG_NAMES = ("tag", "tags", "label", "labels")
# For each task, the best name first. Where spaCy's names stand together, `pos` is UPOS and `tag` is XPOS.
TAG_NAMES = {
    "ner": (*_ENTITY_NAMES, *_ANY_TAG_NAMES),
    "upos": ("upos", "upostag", "pos", "postag", "postags", *_ANY_TAG_NAMES, "xpos"),
    "xpos": ("xpos", "xpostag", "tag", "pos", "postag", "postags", *_ANY_TAG_NAMES, "upos"),
}
KNOWN_NAMES = {*SENTENCE_NAMES, "lemma", *(name for names in TAG_NAMES.values() for name in names)}
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_MOST_TITLE_LINES = 10


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Empty for a blank line."""


@dataclass(slots=True)
class Block:
    """The rows between two blank lines."""

    rows: list[Row] = field(default_factory=list)
    document: str | None = None
    text: str | None = None
    opens_paragraph: bool = False


def plain_rows(lines: list[str], is_comment: Callable[[str], bool]) -> list[Row]:
    """Split at tabs, or at spaces in a line with no tab. A comment is one cell."""
    rows = []
    for number, written in enumerate(lines, 1):
        line = written.rstrip(" \t")
        if not line.strip():
            cells = []
        elif "\t" in line:
            cells = [cell.strip(" ") or cell for cell in line.split("\t")]
        elif is_comment(line):
            cells = [line]
        else:
            cells = re.split(" +", line.lstrip(" "))
        rows.append(Row(number, cells))
    return rows


def table_rows(path: Path, lines: list[str], is_comment: Callable[[str], bool]) -> list[Row]:
    """As `plain_rows`, or as a spreadsheet wrote them."""
    if kind_of(path) == "csv" or csv_separator(lines) in (",", ";"):
        return list(_csv_rows(path, lines))
    rows = plain_rows(lines, lambda line: is_comment(line.strip('"')))
    with_quotes = [cell for row in rows for cell in row.cells if '"' in cell and not is_comment(cell)]
    if not _are_quoted(with_quotes, sum(len(row.cells) > 1 for row in rows)):
        return rows
    return [_trimmed(line, map(_unquoted, cells)) for line, cells in rows]


def _are_quoted(cells: list[str], rows: int) -> bool:
    """A spreadsheet leaves no quote alone, and has a reason for its own: a quote, a comma, or quoting everything."""
    if not all(map(_QUOTED.fullmatch, cells)):
        return False
    return len(cells) >= rows or any(re.search('[",;]', cell[1:-1]) for cell in cells)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _trimmed(line: int, cells: Iterable[str]) -> Row:
    kept = [cell.strip(" ") for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return Row(line, kept)


def csv_separator(lines: list[str]) -> str | None:
    """The one by which the file has a header of words and tags, if any."""
    for separator in ",;\t|":
        opening = [_trimmed(0, line.split(separator)) for line in lines[: 2 * _MOST_TITLE_LINES]]
        if header_place(opening) is not None:
            return separator
    return None


def _csv_rows(path: Path, lines: list[str]) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=csv_separator(lines) or ",", skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num != number:
                raise fault(path, number, 'a quote opens here and is not closed. Write the word " as """".')
            yield _trimmed(number, cells)
    except csv.Error as error:
        raise fault(path, reader.line_num, f"this is not CSV ({error}). Mend the line.") from None


def column_name(cell: str) -> str:
    """Only its letters and digits, in lower case: nertag for "NER_tag"."""
    return re.sub(r"[\W_]", "", cell).lower()


def header_place(rows: list[Row]) -> int | None:
    """The index of the row that names the columns, if one of the first does."""
    filled = ((index, row) for index, row in enumerate(rows) if row.cells and not row.cells[0].startswith("# "))
    for _, (index, row) in zip(range(_MOST_TITLE_LINES), filled, strict=False):
        names = set(map(column_name, row.cells))
        is_line_of_prose = len(names - KNOWN_NAMES - {*WORD_NAMES}) > len(names) / 2 + 1
        if not names.isdisjoint(WORD_NAMES) and names & KNOWN_NAMES and not is_line_of_prose:
            return index
    return None


def blocks_of(rows: Iterable[Row], is_comment: Callable[[str], bool]) -> Iterator[Block]:
    block = Block()
    for row in (*rows, Row(0, [])):
        first = row.cells[0] if row.cells else ""
        if not row.cells or first.startswith("-DOCSTART-"):
            if block.rows:
                yield block
                block = Block(document=block.document)
            if row.cells:
                block.document = f"line {row.line}"
        elif len(row.cells) > 1 or not is_comment(first):
            block.rows.append(row)
        elif found := METADATA.fullmatch(first):
            opening, name, key, value = found.groups()
            if opening:
                block.opens_paragraph = True
            if opening == "newdoc":
                block.document = name or f"line {row.line}"
            if key == "text":
                block.text = value
