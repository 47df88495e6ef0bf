"""The rows of a workbook. Each sheet is a table."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from openpyxl.utils import get_column_letter

from tagwright.errors import brief
from tagwright.io.documents.excel import Row, sheets, unsaved_formulas
from tagwright.io.documents.limits import reporting_damage
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, MissingColumn, RowReader, folded
from tagwright.io.tables.header import HEADER_ROWS, filled, find_header


def sheet_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    """Rows are numbered as the spreadsheet shows them."""
    skipped: list[MissingColumn] = []
    any_read = False
    with reporting_damage(path):
        for sheet, rows in sheets(path):
            head = list(islice(_from_first_filled(rows), HEADER_ROWS))
            if not head:
                continue
            where = f"{path}, sheet {brief(sheet)},"
            try:
                header = find_header(where, {"": [cells for _, cells in head]}, columns)
            except MissingColumn as error:
                if columns.text:
                    skipped.append(error)
                else:
                    notes.append(f"{where} has no column called text, so every cell with words in it was read.")
                    yield from _every_cell(chain(head, rows), name, sheet, columns)
                continue
            any_read = True
            if header.index:
                notes.append(f"{where[:-1]}: {head[header.index][0] - 1} row(s) above the header were passed over.")
            reader = RowReader(where, header.cells, columns)
            for number, cells in chain(head[header.index + 1 :], rows):
                if filled(cells):
                    yield from reader.passages(cells + [""] * len(header.cells), name, number, sheet)
        if count := unsaved_formulas(path):
            notes.append(
                f"{path}: {count} formula(s) have no saved value. Open it in a spreadsheet, and save it again."
            )
    if skipped and not any_read:
        raise skipped[0]
    notes += [f"Skipped: {error}" for error in skipped]


def _from_first_filled(rows: Iterator[Row]) -> Iterator[Row]:
    first = next((row for row in rows if filled(row[1])), None)
    return iter(()) if first is None else chain([first], rows)


def _every_cell(rows: Iterable[Row], name: str, sheet: str, columns: Columns) -> Iterator[Passage]:
    kept_at: dict[str, int] | None = None
    for number, cells in rows:
        if kept_at is None:
            names = list(map(folded, cells))
            kept_at = {column: names.index(folded(column)) for column in columns.kept if folded(column) in names}
        kept = {column: cells[at] if at < len(cells) else "" for column, at in kept_at.items()}
        worded = [at for at, cell in enumerate(cells) if any(map(str.isalpha, cell))]
        for at in worded:
            letter = get_column_letter(at + 1)
            yield Passage(cells[at], name, number, sheet=sheet, column=letter, kept=kept, continues=at > worded[0])
