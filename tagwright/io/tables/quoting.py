"""Whether the quotes in a TSV or a one-column file are a spreadsheet's, or are part of the text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, tee
from pathlib import Path

from tagwright.io.files import fault, kind_of

_WHOLLY_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')

Lines = Callable[[], Iterator[str]]


def uses_quoting(path: Path, lines: Lines, first_line: int, separator: str, width: int) -> bool:
    """`lines` reads the file from its header, which is on `first_line`. One row anywhere in it may settle this."""
    seen = _survey(lines(), separator, width)
    if seen["loose quote"]:
        if width > 1 and not seen["other width"]:
            return False  # each line is a whole row, so no cell runs on
        return _quotes_span_lines(path, lines(), first_line, separator, width)
    # Both readings give the same rows, and differ only in the quotes around a whole cell.
    if seen["quoted header"] or seen["doubled quote"]:
        return True
    only_for_commas = seen["quoted comma"] > 0 and not seen["quoted"] and not seen["bare comma"]
    all_text_quoted = seen["quoted comma"] + seen["quoted"] >= max(2, seen["rows"])
    return only_for_commas or all_text_quoted


def _survey(lines: Iterator[str], separator: str, width: int) -> Counter[str]:
    """Counts the signs of each way of writing, taking each line as a row."""
    seen: Counter[str] = Counter()
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        cells = line.rstrip("\r\n").split(separator)
        seen["rows"] += number > 0
        seen["other width"] += len(cells) != width
        for cell in cells:
            has_comma = "," in cell or ";" in cell
            if '"' not in cell:
                seen["bare comma"] += "," in cell
            elif not _WHOLLY_QUOTED.fullmatch(cell):
                seen["loose quote"] += 1
            elif number == 0:
                seen["quoted header"] += 1
            elif '"' in cell[1:-1]:
                seen["doubled quote"] += 1
            else:
                seen["quoted comma" if has_comma else "quoted"] += 1
    return seen


def _quotes_span_lines(path: Path, lines: Iterator[str], first_line: int, separator: str, width: int) -> bool:
    """For a file with a quote that does not enclose one cell of one line: it is text, or its cell runs on."""
    doubtful_line = None
    surely_quoted = False
    # In a CSV file of one column, a cell of several lines is usual, unless other cells show that none is quoted.
    runs_on_are_usual = width == 1 and kind_of(path) == "csv"
    try:
        for line, written, cells in _as_quoted(lines, first_line, separator):
            quotes_in_text = sum(cell.count('"') for cell in cells)
            if written.count('"') < 2 * quotes_in_text:
                return False  # a spreadsheet doubles every quote
            runs_on = any("\n" in cell or "\r" in cell for cell in cells)
            is_quoted = written.startswith('"')
            if quotes_in_text or (
                is_quoted and not runs_on and (line == first_line or (width == 1 and "," in written))
            ):
                surely_quoted = True
            if ("," in written and not is_quoted) or (runs_on and cells[-1][-1:].isdigit()):  # as in 15", for inches
                runs_on_are_usual = False
            if runs_on and (width == 1 or any(separator in cell for cell in cells)):
                doubtful_line = doubtful_line or line
    except csv.Error:
        return False
    if doubtful_line and not surely_quoted and not runs_on_are_usual:
        raise fault(
            path,
            doubtful_line,
            "a quote opens here and closes on a later line, so these lines may be one cell or several rows. "
            "If they are one cell, put the header's names in double quotes too. If not, save the rows as JSONL.",
        )
    return True


def _as_quoted(lines: Iterator[str], first_line: int, separator: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each row as a spreadsheet would read it: its first line's number, how it is written, and its cells."""
    to_parse, to_quote = tee(lines)
    reader = csv.reader(to_parse, delimiter=separator, strict=True)
    done = 0
    for cells in reader:
        yield first_line + done, "".join(islice(to_quote, reader.line_num - done)), cells
        done = reader.line_num
