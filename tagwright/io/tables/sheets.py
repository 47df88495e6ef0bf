"""The rows of a workbook. Each sheet is a table."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from pathlib import Path

from tagwright.errors import brief
from tagwright.io.documents.bounded import read_bounded
from tagwright.io.files import UnreadableFile
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, MissingColumn, RowReader, folded
from tagwright.io.tables.header import HEADER_ROWS, any_header, find_header

_BARE_NUMBER = re.compile(r"-?[\d,]*\.?\d*")  # holds no word and no entity


# A row's number, and its cells up to the last that is filled.
Row = tuple[int, list[str]]


def sheets(
    path: Path, notes: list[str], most_rows: int | None = None, with_values: bool = False
) -> Iterator[tuple[str, list[Row], Iterator[Row]]]:
    """Each sheet's name, the rows that may hold its header, and its other rows."""
    every_row = read_bounded(path, notes, "excel:workbook_rows", path, most_rows, with_values)
    for sheet, its_rows in groupby(every_row, key=lambda row: row[0]):
        rows = ((number, cells) for _, number, cells in its_rows if any(map(str.strip, cells)))
        head: list[Row] = []
        for row in islice(rows, HEADER_ROWS):
            if head and row[0] > head[-1][0] + 1:  # an empty row sets a title apart
                head.append((row[0] - 1, []))
            head.append(row)
        yield sheet, head, rows


def sheet_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    """Rows are numbered as the spreadsheet shows them."""
    skipped: list[MissingColumn] = []
    any_read = False
    for sheet, head, rows in sheets(path, notes):
        if not head:
            continue
        where = f"{path}, sheet {brief(sheet)},"
        try:
            header = find_header(where, {"": [cells for _, cells in head]}, columns)
            below = [row for row in head[header.index + 1 :] if row[1]]
            settled = columns.settled(where, header.cells, [cells for _, cells in below], notes)
        except MissingColumn as error:
            if columns.text:
                skipped.append(error)
            else:
                any_read = True
                notes.append(f"{where} has no column of text with a usual name, so every cell was read.")
                yield from _every_cell(head, rows, name, sheet, columns)
            continue
        any_read = True
        if header.index:
            notes.append(f"{where[:-1]}: {head[header.index][0] - 1} row(s) above the header were passed over.")
        reader = RowReader(where, header.cells, settled)
        for number, cells in chain(below, rows):
            yield from reader.passages(cells + [""] * (len(header.cells) - len(cells)), name, number, sheet)
    if not any_read:
        raise skipped[0] if skipped else UnreadableFile(f"{path} has no cell with a value. Fill it, and save it again.")
    notes += [f"Skipped: {error}" for error in skipped]


def likeliest_header(head: list[Row], columns: Columns) -> Row:
    return head[any_header("", {"": [cells for _, cells in head]}, columns).index]


def _every_cell(head: list[Row], rows: Iterator[Row], name: str, sheet: str, columns: Columns) -> Iterator[Passage]:
    header_number, header = likeliest_header(head, columns)
    header = [cell.strip() for cell in header]
    names = list(map(folded, header))
    kept_at = {column: names.index(folded(column)) for column in columns.kept if folded(column) in names}
    for number, cells in chain(head, rows):
        cells = cells + [""] * (len(header) - len(cells))
        kept = {column: cells[at] for column, at in kept_at.items()}
        values = cells if number > header_number else [""] * len(header)  # a title or a header passes no test
        shown = [at for at, cell in enumerate(cells) if cell.strip() and not _BARE_NUMBER.fullmatch(cell)]
        for at in shown:
            yield Passage(
                cells[at],
                name,
                number,
                sheet=sheet,
                column=_letters(at),
                kept=kept,
                continues=at > shown[0],
                header=header,
                values=values,
            )


def _letters(column: int) -> str:
    """A for 0, and AA for 26."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
