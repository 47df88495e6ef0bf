"""The rows of a workbook. Each sheet is a table."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from openpyxl.utils import get_column_letter

from tagwright.errors import brief
from tagwright.io.documents.excel import Row, sheets, unsaved_formulas
from tagwright.io.documents.limits import reporting_damage
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, MissingColumn, RowReader, folded
from tagwright.io.tables.header import HEADER_ROWS, any_header, filled, find_header

_BARE_NUMBER = re.compile(r"-?[\d,]*\.?\d*")  # holds no word and no entity


def sheet_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    """Rows are numbered as the spreadsheet shows them."""
    skipped: list[MissingColumn] = []
    any_read = False
    with reporting_damage(path):
        for sheet, rows in sheets(path):
            head = first_rows(rows)
            if not head:
                continue
            where = f"{path}, sheet {brief(sheet)},"
            try:
                header = find_header(where, {"": [cells for _, cells in head]}, columns)
                below = head[header.index + 1 :]
                settled = columns.settled(where, header.cells, [cells for _, cells in below], notes)
            except MissingColumn as error:
                if columns.text:
                    skipped.append(error)
                else:
                    notes.append(f"{where} has no column of text with a usual name, so every cell was read.")
                    yield from _every_cell(head, rows, name, sheet, columns)
                continue
            any_read = True
            if header.index:
                notes.append(f"{where[:-1]}: {head[header.index][0] - 1} row(s) above the header were passed over.")
            reader = RowReader(where, header.cells, settled)
            for number, cells in chain(below, rows):
                if filled(cells):
                    yield from reader.passages(cells + [""] * (len(header.cells) - len(cells)), name, number, sheet)
        if count := unsaved_formulas(path):
            notes.append(
                f"{path}: {count} formula(s) have no saved value. Open it in a spreadsheet, and save it again."
            )
    if skipped and not any_read:
        raise skipped[0]
    notes += [f"Skipped: {error}" for error in skipped]


def sheet_columns(path: Path, columns: Columns) -> list[str]:
    with reporting_damage(path):
        heads = [first_rows(rows) for _, rows in sheets(path)]
    return [name for head in heads if head for name in likeliest_header(head, columns)[1]]


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Those that may hold the header, from the first that is filled."""
    first = next((row for row in rows if filled(row[1])), None)
    return [] if first is None else [first, *islice(rows, HEADER_ROWS - 1)]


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
                column=get_column_letter(at + 1),
                kept=kept,
                continues=at > shown[0],
                header=header,
                values=values,
            )
