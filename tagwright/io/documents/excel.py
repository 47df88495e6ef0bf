"""The cells of a workbook, as text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from tagwright.io.documents.bounded import Refusal
from tagwright.io.documents.number_formats import BUILT_IN, Number, formatter
from tagwright.io.documents.office import Package, attribute, local
from tagwright.io.documents.raised import DOWN, UP, lowered

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384  # Excel's own limits
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DAYS_FROM_1900_TO_1904 = 1462


def workbook_rows(
    path: Path, notes: list[str], most_rows: int | None, with_values: bool
) -> Iterator[tuple[str, int, list[str]]]:
    """Each filled row's sheet, number and cells. An empty row 0 opens each sheet. `with_values` gives `Number`s."""
    with path.open("rb") as file:
        book = _Workbook(Package(file, "workbook"), with_values)
        for name, part in book.sheets:
            yield name, 0, []
            yield from ((name, *row) for row in islice(book.rows(part), most_rows))
    if book.uncalculated:
        notes.append(f"{book.uncalculated} formula(s) have no saved value. Open it in a spreadsheet, and save it.")


class _Workbook:
    def __init__(self, package: Package, with_values: bool) -> None:
        self._package = package
        self._with_values = with_values
        self.sheets = []
        settings: dict[str, bool] = {}
        for element in package.elements(package.main, "sheet", "workbookPr", "calcPr"):
            settings |= {name: value in ("1", "true") for name, value in element.items()}
            kind, part = package.links.get(attribute(element, "id"), ("", ""))
            if kind == "worksheet":
                self.sheets.append((element.get("name"), part))
        self._first_day = _DAYS_FROM_1900_TO_1904 if settings.get("date1904") else 0
        # A program that computes nothing may save 0 for each formula, and ask the spreadsheet to compute them all.
        self._no_results = ("", "0") if settings.get("fullCalcOnLoad") else ("",)
        self._strings = [
            _text(each) for part in package.parts("sharedStrings") for each in package.elements(part, "si")
        ]
        self._formats = {str(style): code for style, code in enumerate(self._number_formats())}
        self.uncalculated = 0

    def _number_formats(self) -> Iterator[str]:
        codes = dict(BUILT_IN)
        for part in self._package.parts("styles"):
            for group in self._package.elements(part, "numFmts", "cellXfs"):
                for each in group:
                    if local(each.tag) == "numFmt":
                        codes[int(each.get("numFmtId"))] = each.get("formatCode")
                    else:
                        yield codes.get(int(each.get("numFmtId", 0)), "General")

    def rows(self, part: str) -> Iterator[tuple[int, list[str]]]:
        number = 0
        for row in self._package.elements(part, "row"):
            number = int(row.get("r") or number + 1)
            if number > _MOST_ROWS:
                raise Refusal(f"has more than the limit of {_MOST_ROWS:,} rows in a sheet. Save it again.")
            cells: list[str] = []
            at = -1
            for cell in row:
                at = _column(place.rstrip("0123456789")) if (place := cell.get("r")) else at + 1
                if len(cell) and (text := self._shown(cell)):
                    if at > len(cells):
                        cells += [""] * (at - len(cells))
                    cells[at : at + 1] = [text]
            if cells:
                yield number, cells

    def _shown(self, cell: Any) -> str:
        kind = cell.get("t", "n")
        value, is_formula = "", False
        for child in cell:
            name = local(child.tag)
            if name == "is":
                return _text(child)
            if name == "v":
                value = child.text or ""
            is_formula |= name == "f"
        if is_formula and kind == "n" and value in self._no_results:
            self.uncalculated += 1
            return ""
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "n":
            code = self._formats.get(cell.get("s", "0"), "General")
            text = formatter(code, self._first_day)(value)
            return Number.of(text, float(value), code, self._first_day) if self._with_values else text
        return str(value == "1").upper() if kind == "b" else value.removesuffix("Z").removesuffix("T00:00:00")


@cache
def _column(letters: str) -> int:
    """From 0 for A."""
    at = sum(26**place * (int(letter, 36) - 9) for place, letter in enumerate(reversed(letters))) - 1
    if at >= _MOST_COLUMNS:
        raise Refusal(f"is damaged: it has a column {letters[:10]}. Save it again.")
    return at


def _text(string: Any) -> str:
    text = ""
    for piece in string:
        if local(piece.tag) == "t":
            text += piece.text or ""
        elif local(piece.tag) == "r":
            is_raised = piece.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
            text += f"{UP}{piece.findtext('{*}t', '')}{DOWN}" if is_raised else piece.findtext("{*}t", "")
    text = lowered(text)
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
