"""A table as a whole: the names of its columns, and a copy of it with some cells changed."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from tagwright.io.documents.number_formats import Number
from tagwright.io.files import STANDARD_INPUT, kind_of, open_bytes, read_json_lines, read_lines, rereadable_lines
from tagwright.io.tables.columns import Columns
from tagwright.io.tables.delimited import Delimited
from tagwright.io.tables.header import HEADER_ROWS, any_header
from tagwright.io.tables.records import first_records
from tagwright.io.tables.sheets import likeliest_header, sheets

TABLES = ("csv", "tsv", "jsonl", "ndjson", "xlsx")
_BATCH_ROWS = 500
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_JSON_VALUE = re.compile(r'("(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*)(?=(\s*:)?)')


class Cell(NamedTuple):
    text: str
    column: str
    """Its column's name. Empty for a title, a cell of the header, a JSON key and a sheet's name."""


Change = Callable[[list[Cell]], Sequence[str]]
# A row's cells, and a function that writes the row with the texts that they have become.
_Row = tuple[list[Cell], Callable[[list[str]], object]]


def table_columns(path: Path, columns: Sequence[str] = ()) -> list[str]:
    """From the first rows alone; of a workbook, those of every sheet. Empty for a file that is no table."""
    kind = kind_of(path)
    names: list[str] = []
    if kind in ("csv", "tsv"):
        names = Delimited(path, lambda: read_lines(path), Columns(tuple(columns)), any_header).header
    elif kind == "xlsx":
        heads = [head for _, head, _ in sheets(path, [], HEADER_ROWS) if head]
        names = [name for head in heads for name in likeliest_header(head, Columns(tuple(columns)))[1]]
    elif kind in TABLES:
        names = list(chain(*first_records(path, list(islice(read_lines(path), HEADER_ROWS)))))
    return list(dict.fromkeys(filter(None, map(str.strip, names))))


def rewrite_table(path: Path, out: BinaryIO, change: Change, kind: str | None = None) -> list[str]:
    """Copies a table to `out`, with the texts that `change` gives for its filled cells, some rows at a time.

    A text file keeps every other byte. A workbook keeps its sheets and cells, and nothing else that could hold text.
    The result is notes for the user.
    """
    kind = kind or kind_of(path)
    notes: list[str] = []
    if kind == "xlsx":
        rows = _workbook_rows(path, out, notes)
    else:
        rows = _delimited_rows(path, out) if kind in ("csv", "tsv") else _record_rows(path, out)
        if path != STANDARD_INPUT and path.is_file():
            with open_bytes(path) as file:
                out.write(_BYTE_ORDER_MARK if file.read(len(_BYTE_ORDER_MARK)) == _BYTE_ORDER_MARK else b"")
    while batch := list(islice(rows, _BATCH_ROWS)):
        changed = iter(change([cell for cells, _ in batch for cell in cells if cell.text.strip()]))
        for cells, write in batch:
            write([next(changed) if cell.text.strip() else cell.text for cell in cells])
    return notes


def _named(texts: Sequence[str], header: Sequence[str]) -> list[Cell]:
    return [Cell(str(text), header[at].strip() if at < len(header) else "") for at, text in enumerate(texts)]


def _delimited_rows(path: Path, out: BinaryIO) -> Iterator[_Row]:
    def row(written: str, cells: list[Cell]) -> _Row:
        return cells, lambda texts: out.write(_rewritten(written, cells, texts, table.separator, quoted).encode())

    with rereadable_lines(path) as lines:
        table = Delimited(path, lines, Columns(), any_header)
        quoted = table.is_quoted()
        for line in islice(lines(), table.lines_above):
            yield [Cell(line, "")], lambda texts: out.write(texts[0].encode())
        to_parse, to_copy = tee(table.lines())
        header: list[str] = []
        for first, last, texts in table.rows(to_parse, quoted):
            yield row("".join(islice(to_copy, last - first + 1)), _named(texts, header))
            header = table.header


def _rewritten(written: str, cells: list[Cell], texts: list[str], separator: str, quoted: bool) -> str:
    """A cell is in quotes if it was, or if its new text needs them."""
    parts = []
    position = 0
    for (old, _), new in zip(cells, texts, strict=True):
        had_quotes = quoted and written.startswith('"', position)
        position += len(old) + len(separator) + (old.count('"') + 2 if had_quotes else 0)
        needs_quotes = new != old and (
            any(mark in new for mark in (separator, "\n", "\r")) or (quoted and new[:1] == '"')
        )
        parts.append('"' + new.replace('"', '""') + '"' if had_quotes or needs_quotes else new)
    return separator.join(parts) + written[max(position - len(separator), 0) :]


def _record_rows(path: Path, out: BinaryIO) -> Iterator[_Row]:
    to_check, to_copy = tee(read_lines(path))
    done = 0
    for number, _ in read_json_lines(path, to_check):
        yield _record_row("".join(islice(to_copy, number - done)), out)
        done = number


def _record_row(line: str, out: BinaryIO) -> _Row:
    """Every key, string and number is a cell, however deep it lies. A value's column is the last key before it."""
    matches = list(_JSON_VALUE.finditer(line))
    cells = []
    key = ""
    for match in matches:
        text = json.loads(match[1]) if match[1].startswith('"') else match[1]
        cells.append(Cell(text, "" if match[2] else key))
        key = text if match[2] else key

    def write(texts: list[str]) -> None:
        spelt = (
            match[1] if text == cell.text else json.dumps(text, ensure_ascii="\\u" in match[1])
            for match, cell, text in zip(matches, cells, texts, strict=True)
        )
        out.write(_JSON_VALUE.sub(lambda _: next(spelt), line).encode("utf-8", "backslashreplace"))

    return cells, write


def _workbook_rows(path: Path, out: BinaryIO, notes: list[str]) -> Iterator[_Row]:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)

    def cell(sheet: Any, old: str, new: str) -> object:
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", new))
        made.data_type = "s"  # never a formula
        if isinstance(old, Number) and new == old:
            made.value = old.value
            made.number_format = old.code
        return made if new else None

    def write(empty_rows: int, old_texts: list[str], texts: list[str]) -> None:
        sheet = book.worksheets[-1]
        for _ in range(empty_rows):
            sheet.append([])
        sheet.append([cell(sheet, old, new) for old, new in zip(old_texts, texts, strict=True)])

    for name, head, rows in sheets(path, notes, with_values=True):
        yield [Cell(name, "")], lambda texts: book.create_sheet(texts[0])
        header_number, header = likeliest_header(head, Columns()) if head else (0, [])
        previous = 0
        for number, texts in chain(head, rows):
            yield _named(texts, header if number > header_number else ()), partial(write, number - previous - 1, texts)
            previous = number
    yield [], lambda _: book.save(out)
