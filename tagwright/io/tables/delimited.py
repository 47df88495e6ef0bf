"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from tagwright.io.files import UnreadableFile, fault, rereadable_lines
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, RowReader
from tagwright.io.tables.header import HEADER_ROWS, Header, filled, find_header
from tagwright.io.tables.quoting import Lines, uses_quoting

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=.\s*")  # a first line that names the separator, which the header shows anyway
_NO_SEPARATOR = "\x1f"  # for a file of one column, where every comma is text


class Delimited:
    """How a file is laid out, as its first lines show."""

    def __init__(self, path: Path, lines: Lines, columns: Columns, find: Callable[..., Header] = find_header) -> None:
        csv.field_size_limit(2**31 - 1)
        head = list(islice(lines(), HEADER_ROWS))
        if not any(line.strip() for line in head):
            raise UnreadableFile(f"{path} is empty. Give it a header and rows.")
        if _EXCEL_HINT.fullmatch(head[0]):
            head[0] = "\n"
        readings = {separator: _split(head, separator) for separator in _SEPARATORS}
        header = find(str(path), {key: rows for key, (rows, _) in readings.items()}, columns)
        rows, lines_before = readings[header.separator]
        self._path = path
        self._lines = lines
        self.header = header.cells
        self.first_rows = rows[header.index + 1 :]
        self.lines_above = lines_before[header.index]
        self.has_title = any(line.strip() for line in head[: self.lines_above])
        self.separator = header.separator if len(header.cells) > 1 else _NO_SEPARATOR

    def lines(self) -> Iterator[str]:
        """From the header on."""
        return islice(self._lines(), self.lines_above, None)

    def is_quoted(self) -> bool:
        """Programs that write commas always quote. Those that write tabs or one column often do not."""
        if self.separator not in ("\t", _NO_SEPARATOR):
            return True
        return uses_quoting(self._path, self.lines, self.lines_above + 1, self.separator, len(self.header))

    def rows(self, lines: Iterator[str], quoted: bool) -> Iterator[tuple[int, int, list[str]]]:
        """Each row of `lines`, the header and empty ones too, after the numbers of its first and last lines."""
        quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.separator, quoting=quoting, strict=True)  # type: ignore[arg-type]
        last = self.lines_above
        try:
            for cells in reader:
                first, last = last + 1, self.lines_above + reader.line_num
                yield first, last, cells
        except csv.Error as error:
            cause = f'a quote is not closed or not doubled ({error}). Write a quote inside a cell as "".'
            raise fault(self._path, last + 1, cause) from None


def table_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    with rereadable_lines(path) as lines:
        table = Delimited(path, lines, columns)
        if table.has_title:
            notes.append(f"{path}: {table.lines_above} line(s) above the header were passed over.")
        width = len(table.header)
        reader = RowReader(str(path), table.header, columns.settled(str(path), table.header, table.first_rows, notes))
        number = 0
        for line, _, cells in islice(table.rows(table.lines(), table.is_quoted()), 1, None):
            if not any(map(str.strip, cells)):
                continue
            if width == 1:
                cells = [table.separator.join(cells)]
            if len(cells) != width:
                if len(cells) <= reader.text_at[0] or filled(cells[width:]):
                    shape = f"the row has {len(cells)} cells and the header {width}"
                    raise fault(path, line, f"{shape}. Put text that holds {table.separator!r} in double quotes.")
                cells += [""] * (width - len(cells))
            number += 1
            yield from reader.passages(cells, name, number)


def _split(head: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the number of lines before each."""
    reader = csv.reader(head, delimiter=separator)
    rows = []
    lines_before = [0]
    for cells in reader:
        rows.append(cells)
        lines_before.append(reader.line_num)
    return rows, lines_before
