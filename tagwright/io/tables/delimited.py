"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tagwright.io.files import UnreadableFile, fault, rereadable_lines
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, RowReader
from tagwright.io.tables.header import HEADER_ROWS, filled, find_header
from tagwright.io.tables.quoting import Lines, uses_quoting

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=.\s*")  # a first line that names the separator, which the header shows anyway
_NO_SEPARATOR = "\x1f"  # for a file of one column, where every comma is text


def table_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    csv.field_size_limit(2**31 - 1)
    with rereadable_lines(path) as lines:
        head = list(islice(lines(), HEADER_ROWS))
        if not any(line.strip() for line in head):
            raise UnreadableFile(f"{path} is empty. Give it a header and rows.")
        if _EXCEL_HINT.fullmatch(head[0]):
            head[0] = "\n"
        readings = {separator: _split(head, separator) for separator in _SEPARATORS}
        header = find_header(str(path), {key: rows for key, (rows, _) in readings.items()}, columns)
        lines_above = readings[header.separator][1][header.index]
        if any(line.strip() for line in head[:lines_above]):
            notes.append(f"{path}: {lines_above} line(s) above the header were passed over.")

        width = len(header.cells)
        separator = header.separator if width > 1 else _NO_SEPARATOR
        reader = RowReader(str(path), header.cells, columns)
        rows = _rows(path, lambda: islice(lines(), lines_above, None), lines_above, separator, width)
        for number, (line, cells) in enumerate(rows, 1):
            if width == 1:
                cells = [separator.join(cells)]
            if len(cells) <= reader.text_at[0] or filled(cells[width:]):
                shape = f"the row has {len(cells)} cells and the header {width}"
                raise fault(path, line, f"{shape}. Put text that holds {separator!r} in double quotes.")
            yield from reader.passages(cells + [""] * (width - len(cells)), name, number)


def _split(head: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the number of lines before each."""
    reader = csv.reader(head, delimiter=separator)
    rows = []
    lines_before = [0]
    for cells in reader:
        rows.append(cells)
        lines_before.append(reader.line_num)
    return rows, lines_before


def _rows(path: Path, lines: Lines, lines_above: int, separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row under the header that is not empty, with the line on which it starts."""
    # Programs that write commas always quote. Those that write tabs or one column often do not.
    quoted = separator not in ("\t", _NO_SEPARATOR) or uses_quoting(path, lines, lines_above + 1, separator, width)
    reader = csv.reader(
        lines(), delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, strict=True
    )
    line = lines_above + 1
    try:
        for index, cells in enumerate(reader):
            if index > 0 and any(map(str.strip, cells)):
                yield line, cells
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        cause = f'a quote is not closed or not doubled ({error}). Write a quote inside a cell as "".'
        raise fault(path, line, cause) from None
