"""Users' unlabelled text, streamed from text, Markdown, CSV and JSONL files and from folders of them."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import fault, kind_of, read_json_lines, read_lines
from tagwright.io.passage import Passage as Passage

TABLES = ("csv", "tsv")
RECORDS = ("jsonl", "ndjson")
READABLE = ("txt", "text", "md", "markdown", *TABLES, *RECORDS)
_TEXT_COLUMNS = ("text", "review", "review_text", "content", "body", "comment", "message", "sentence")
_HEADER_LINES = 30
_BLOCK = 100_000  # characters


def files_under(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read, in name order, and those of other kinds. Hidden ones are neither."""
    found = []

    def refuse(error: OSError) -> None:
        raise TagwrightError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in names + linked if not name.startswith(".")]
    readable = {path for path in found if kind_of(path) in READABLE and path.is_file()}
    if not readable:
        raise TagwrightError(f"{folder} holds no file that ends in .{', .'.join(READABLE)}. Name another folder.")
    return sorted(readable), sorted(set(found) - readable)


def read_passages(path: Path, column: str | None = None, name: str = "", kind: str | None = None) -> Iterator[Passage]:
    """One file's text. `column` is a table's column or a record's field, in any letter case."""
    kind = kind or kind_of(path)
    if kind in TABLES:
        return _table_rows(path, column, name)
    if kind in RECORDS:
        return _records(path, column, name)
    return _paragraphs(path, name)


def _paragraphs(path: Path, name: str) -> Iterator[Passage]:
    """Blocks are cut at a blank line where there is one, so that tags are those of the whole text."""
    pending: list[str] = []
    size, offset, line = 0, 0, 1
    for piece in read_lines(path, _BLOCK):
        pending.append(piece)
        size += len(piece)
        if size >= _BLOCK and (not piece.strip() or size >= 5 * _BLOCK):
            text = "".join(pending)
            cut = len(text) if not piece.strip() else _last_pause(text)
            yield Passage(text[:cut], name, offset=offset, line=line)
            offset, line = offset + cut, line + text.count("\n", 0, cut)
            pending, size = [text[cut:]], len(text) - cut
    if size or not offset:
        yield Passage("".join(pending), name, offset=offset, line=line)


def _last_pause(text: str) -> int:
    half = len(text) // 2
    for pause in (r"\n\s*\n", r"[.!?]\r?\n", r"[a-z]{4}[.!?] (?=[A-Z])", r"\n", r"\s"):
        if ends := [match.end() for match in re.compile(pause).finditer(text, half)]:
            return ends[-1]
    return len(text)


def _pick(names: Iterable[str], wanted: str | None) -> str | None:
    folded = {name.strip().casefold(): name for name in reversed(list(names))}
    return next(
        (folded[each] for each in ([wanted.strip().casefold()] if wanted else _TEXT_COLUMNS) if each in folded),
        None,
    )


def _no_column(path: Path, wanted: str | None, names: list[str]) -> TagwrightError:
    problem = f"has no column {brief(wanted)}" if wanted else "has no column called text"
    return TagwrightError(f"{path} {problem}. Set `column` to one of: {brief(names, 400)}.")


def _find_header(path: Path, head: list[str], column: str | None) -> tuple[str, int, list[str], int]:
    """The separator, the number of rows up to and including the header, its cells, and the text's column."""
    readings = [
        (separator, skip, cells)
        for separator in ("\t,;|" if kind_of(path) == "tsv" else ",;\t|")
        for skip, cells in enumerate(csv.reader(head, delimiter=separator), 1)
        if any(cell.strip() for cell in cells)
    ]
    if not readings:
        raise TagwrightError(f"{path} is empty. Give it a header and rows.")
    named = [
        (separator, skip, cells, cells.index(name))
        for separator, skip, cells in readings
        if (name := _pick(cells, column))
    ]
    if named:
        # A title above the header may itself read "Review", so the fullest row wins.
        return max(named, key=lambda reading: (sum(map(bool, reading[2])), -reading[1]))
    widest = max(readings[:1] + [each for each in readings if each[1] <= 4], key=lambda each: sum(map(bool, each[2])))
    raise _no_column(path, column, widest[2])


def _table_rows(path: Path, column: str | None, name: str) -> Iterator[Passage]:
    csv.field_size_limit(2**31 - 1)
    lines = read_lines(path)
    head = list(islice(lines, _HEADER_LINES))
    separator, skip, header, text_at = _find_header(path, head, column)
    id_at = header.index(found) if (found := _pick(header, "id")) else None
    reader = csv.reader(chain(head, lines), delimiter=separator, strict=True)
    row = line = 0
    try:
        for cells in islice(reader, skip, None):
            if any(cell.strip() for cell in cells):
                if len(header) == 1:
                    cells = [separator.join(cells)]
                if len(cells) <= text_at or any(cell.strip() for cell in cells[len(header) :]):
                    raise fault(
                        path,
                        reader.line_num,
                        f"the row has {len(cells)} cells and the header {len(header)}. "
                        f"Put text that holds {separator!r} in double quotes.",
                    )
                row += 1
                yield Passage(
                    cells[text_at],
                    name,
                    row,
                    cells[id_at] if id_at is not None and id_at < len(cells) else None,
                )
            line = reader.line_num
    except csv.Error as error:
        raise fault(
            path,
            max(line, skip) + 1,
            f'a quote is not closed or not doubled ({error}). Write a quote inside a cell as "".',
        ) from None


def _records(path: Path, column: str | None, name: str) -> Iterator[Passage]:
    for row, (line, record) in enumerate(read_json_lines(path, read_lines(path)), 1):
        if (field := _pick(record, column)) is None:
            raise _no_column(Path(f"{path}, line {line},"), column, list(record))
        column, text = field, "" if record[field] is None else record[field]
        if not isinstance(text, str):
            raise fault(path, line, f"{field} is {brief(text)}, not text. Set `column` to a field that holds text.")
        identifier = record[key] if (key := _pick(record, "id")) else None
        yield Passage(text, name, row, identifier if isinstance(identifier, str | int | None) else str(identifier))
