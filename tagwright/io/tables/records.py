"""The records of a JSONL file."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tagwright.errors import brief
from tagwright.io.files import UnreadableFile, fault, read_json_lines, read_lines
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, RowReader
from tagwright.io.tables.header import HEADER_ROWS


def record_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    lines = read_lines(path)
    head = list(islice(lines, HEADER_ROWS))
    reader, fields = None, []
    for row, (line, record) in enumerate(read_json_lines(path, chain(head, lines)), 1):
        if reader is None or list(record) != fields:
            fields = list(record)
            where = f"{path}, line {line},"
            if not columns.text:  # every record is read from the same field as the first
                first_rows = [list(map(each.get, fields)) for each in first_records(path, head)]
                columns = columns.settled(where, fields, first_rows, notes)
            reader = RowReader(where, fields, columns)
        values = list(record.values())
        for at in reader.text_at:
            if not isinstance(values[at], str | None):
                cause = f"{fields[at]} is {brief(values[at])}, not text. Set `column` to a field that holds text."
                raise fault(path, line, cause)
        yield from reader.passages(values, name, row)


def first_records(path: Path, head: list[str]) -> Iterator[dict[str, Any]]:
    """Up to the first fault, which is reported when the reading comes to it."""
    with suppress(UnreadableFile):
        for _, record in read_json_lines(path, head):
            yield record
