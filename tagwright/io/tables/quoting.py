"""Whether the quotes in a TSV or a one-column file are a spreadsheet's, or are part of the text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from tagwright.io.files import fault

_WHOLLY_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')

Lines = Callable[[], Iterator[str]]


def uses_quoting(path: Path, lines: Lines, first_line: int, separator: str, width: int) -> bool:
    """`lines` reads the file from its header, which is on `first_line`. One row anywhere in it may settle this."""
    seen = _survey(lines(), separator, width)
    if seen["loose quote"]:
        return _quotes_span_lines(path, lines(), first_line, separator, width, plain_fits=not seen["other width"])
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


def _quotes_span_lines(
    path: Path, lines: Iterator[str], first_line: int, separator: str, width: int, plain_fits: bool
) -> bool:
    """For a file with a quote that does not enclose one cell of one line: it is text, or its cell runs on."""
    if plain_fits and width > 1:
        return False  # a cell that ran on would have to hold whole rows
    raw_lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            raw_lines.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, strict=True)
    doubtful_line = None
    has_escapes = False
    try:
        for cells in reader:
            raw = "".join(raw_lines)
            quotes_in_text = sum(cell.count('"') for cell in cells)
            if raw.count('"') < 2 * quotes_in_text:
                return False  # a spreadsheet doubles every quote
            has_escapes = has_escapes or quotes_in_text > 0 or (reader.line_num == 1 and '"' in raw)
            holds_rows = len(raw_lines) > 1 and (width == 1 or any(separator in cell for cell in cells))
            if holds_rows and doubtful_line is None:
                doubtful_line = first_line + reader.line_num - len(raw_lines)
            has_escapes = has_escapes or (width == 1 and len(raw_lines) == 1 and raw.startswith('"') and "," in raw)
            raw_lines.clear()
    except csv.Error:
        return False
    if doubtful_line and not has_escapes:
        raise fault(
            path,
            doubtful_line,
            "a quote opens here and closes on a later line, so these lines may be one cell or several rows. "
            "If they are one cell, put the header's names in double quotes too. If not, save the rows as JSONL.",
        )
    return True
