"""The cells of a workbook, as text."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
from openpyxl.utils.escape import unescape

from tagwright.io.documents.limits import check_office_file
from tagwright.io.files import UnreadableFile

_MOST_ROWS = 1_048_576  # Excel's own limit
_FORMULA_WITH_NO_VALUE = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{0,8}[1-9])?")

# A row's number, and its cells up to the last that is filled.
Row = tuple[int, list[str]]


def sheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each sheet's name and rows. A formula gives the value that was saved with it."""
    check_office_file(path)
    with path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no text
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            for sheet in book.worksheets:
                yield sheet.title, _rows(path, sheet)


def unsaved_formulas(path: Path) -> int:
    """Programs that write workbooks often compute nothing. openpyxl gives such a formula as an empty cell."""
    with zipfile.ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/") and name.endswith(".xml")]
        return sum(len(_FORMULA_WITH_NO_VALUE.findall(archive.read(name))) for name in parts)


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare too few rows, and the rest would be lost
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _MOST_ROWS:
            raise UnreadableFile(f"{path} has more than the limit of {_MOST_ROWS:,} rows in a sheet. Save it again.")
        cells = list(map(_shown, values))
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)


class NewWorkbook:
    """Takes cells as `sheets` gives them. A plain number stays a number, and all else is text, never a formula."""

    def __init__(self) -> None:
        self._book = openpyxl.Workbook(write_only=True)
        self._last_row = 0

    def add_sheet(self, name: str) -> None:
        self._sheet = self._book.create_sheet(name)
        self._last_row = 0

    def add_row(self, number: int, texts: list[str]) -> None:
        for _ in range(self._last_row + 1, number):
            self._sheet.append([])
        self._sheet.append([self._cell(text) if text else None for text in texts])
        self._last_row = number

    def save(self, out: BinaryIO) -> None:
        self._book.save(out)

    def _cell(self, text: str) -> object:
        if _PLAIN_NUMBER.fullmatch(text):
            return float(text) if "." in text else int(text)
        cell = WriteOnlyCell(self._sheet, ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
        cell.data_type = "s"
        return cell
