"""The records of a JSONL file."""

from collections.abc import Iterator
from pathlib import Path

from tagwright.errors import brief
from tagwright.io.files import fault, read_json_lines, read_lines
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, RowReader


def record_passages(path: Path, name: str, columns: Columns, notes: list[str]) -> Iterator[Passage]:
    reader, fields = None, []
    for row, (line, record) in enumerate(read_json_lines(path, read_lines(path)), 1):
        if reader is None or list(record) != fields:
            fields = list(record)
            reader = RowReader(f"{path}, line {line},", fields, columns)
            if not columns.text:  # every record is read from the same field as the first
                columns = Columns(tuple(columns.text_names(fields)), columns.kept)
        values = list(record.values())
        for at in reader.text_at:
            if not isinstance(values[at], str | None):
                cause = f"{fields[at]} is {brief(values[at])}, not text. Set `column` to a field that holds text."
                raise fault(path, line, cause)
        yield from reader.passages(values, name, row)
