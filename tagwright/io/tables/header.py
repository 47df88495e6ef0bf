"""Finding a table's header among its first rows. A row of data is never taken for it, whatever its cells say."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagwright.errors import brief
from tagwright.io.files import UnreadableFile
from tagwright.io.tables.columns import Columns, MissingColumn, folded

HEADER_ROWS = 30
_SENTENCE_WORDS = 3
_ROWS_OF_EVIDENCE = 5

Rows = Sequence[list[str]]


@dataclass(frozen=True)
class Header:
    separator: str
    index: int
    """Among the rows, from 0."""
    cells: list[str]


def find_header(where: str, readings: dict[str, Rows], columns: Columns) -> Header:
    """`readings` holds the first rows, as each possible separator splits them."""
    candidates = [
        Header(separator, index, cells)
        for separator, rows in readings.items()
        for index, cells in enumerate(rows)
        if columns.text_names(cells)
    ]
    candidates.sort(key=lambda header: (header.index, -len(header.cells)))
    plausible = [header for header in candidates if _is_plausible(header, readings, columns)]
    if not plausible:
        raise _no_header(where, readings, candidates, columns)
    first = plausible[0]
    if filled(first.cells) > 1 or not first.cells[0].strip():
        return first
    # A lone word such as "Review" heads a table of one column, or is the title of a wider one.
    wider = next((each for each in plausible if each.index > first.index and filled(each.cells) > 1), None)
    if wider is None:
        return first
    row_above = readings[wider.separator][wider.index - 1]
    if _is_prose(wider.cells) and filled(row_above) and len(first.cells) == 1:
        raise UnreadableFile(
            f"{where}: the header could be {brief(first.cells[0])} or {brief(wider.cells)}. "
            "Delete the title above the header, or put each text in double quotes."
        )
    return wider


def any_header(where: str, readings: dict[str, Rows], columns: Columns) -> Header:
    """As `find_header`, for a table that need not have a column of text."""
    try:
        return find_header(where, readings, columns)
    except UnreadableFile:
        return _likeliest(readings)


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_plausible(header: Header, readings: dict[str, Rows], columns: Columns) -> bool:
    rows = readings[header.separator]
    above = [cells for cells in rows[: header.index] if filled(cells)]
    looks_like_data = _looks_like_data(header.cells)
    if not above:
        return bool(columns.text) or not looks_like_data
    set_apart = not filled(rows[header.index - 1])
    # A survey's header may hold whole questions. Where the user named the column, the shape alone decides.
    if looks_like_data and not (columns.text and all(filled(cells) == 1 for cells in above) and _fits(header, rows)):
        return False
    if _is_prose(header.cells) and not _fits(header, rows):
        return False
    if len(header.cells) == 1:
        is_title = [len(" ".join(cells).split()) > 1 for cells in above]
        return all(is_title) and (set_apart or len(above) == 1 or folded(header.cells[0]) == "text")
    rivals = sum(_could_head(cells, header.cells) for cells in above)
    double_spaced = not any(map(filled, rows[header.index + 1 : header.index + 2]))
    return rivals == 0 or (rivals == 1 and set_apart and not double_spaced)


def _could_head(cells: list[str], later: list[str]) -> bool:
    """Whether a row is as wide as a later one, and so no title or remark. A title may hold commas."""
    if _is_prose(cells) and not _is_prose(later):
        return False
    return _width(cells) >= max(2, _width(later))


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _looks_like_data(cells: list[str]) -> bool:
    has_sentence = any(len(cell.split()) >= _SENTENCE_WORDS and cell.rstrip().endswith((".", "!")) for cell in cells)
    return has_sentence or cells[0].strip().isdigit() or (_is_prose(cells) and cells[-1].endswith((".", "!")))


def _is_prose(cells: list[str]) -> bool:
    """Whether a space follows each separator, as in a sentence that was split at its commas."""
    later = [cell for cell in cells[1:] if cell]
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _fits(header: Header, rows: Rows) -> bool:
    below = [cells for cells in rows[header.index + 1 :] if filled(cells)][:_ROWS_OF_EVIDENCE]
    return bool(below) and all(len(cells) == len(header.cells) for cells in below)


def _no_header(where: str, readings: dict[str, Rows], candidates: list[Header], columns: Columns) -> MissingColumn:
    names = _likeliest(readings).cells
    if columns.text_names(names):
        return MissingColumn(
            f"{where} starts with {brief(names, 200)}, which looks like data. "
            "If it is the header, set `column` to the text's column. If not, add a header."
        )
    missing = columns.missing_from(where, names)
    if candidates:
        return MissingColumn(f"{missing} If the header is {brief(candidates[0].cells)}, delete the rows above it.")
    return missing


def _likeliest(readings: dict[str, Rows]) -> Header:
    """The first row that is as wide as those under it."""
    headers = [
        Header(separator, index, cells)
        for separator, rows in readings.items()
        for index, cells in enumerate(rows)
        if filled(cells)
    ]

    def rank(header: Header) -> tuple[bool, bool, int, int]:
        is_wide = filled(header.cells) > 1 and not _is_prose(header.cells)
        return not is_wide, is_wide and not _fits(header, readings[header.separator]), header.index, -len(header.cells)

    return min(headers, key=rank, default=Header(",", 0, []))
