"""Which of a table's columns are read, and the passages that a row gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tagwright.errors import brief
from tagwright.io.files import UnreadableFile
from tagwright.io.passage import Passage

TEXT_COLUMNS = ("text", "review", "review_text", "content", "body", "comment", "message", "sentence")
_SCORE = re.compile(r"[\W\d_]*(?:(?:out )?of \d+ ?)?(?:stars?)?|n/?a", re.IGNORECASE)
# Three words, or as much in a script that has no spaces.
_PROSE = re.compile(r"[^\W\d]\S*\s+\S+\s+\S|[\u0e00-\u0eff\u3040-\u9fff]{5}")

Rows = Sequence[Sequence[Any]]


class MissingColumn(UnreadableFile):
    pass


def folded(name: str) -> str:
    return name.strip().casefold()


@dataclass(frozen=True)
class Columns:
    """The names that the user gave. Letter case does not matter."""

    text: tuple[str, ...] = ()
    """With none, the text is in the first of `TEXT_COLUMNS` that a table has."""
    kept: tuple[str, ...] = ()

    def text_names(self, header: Sequence[str]) -> list[str]:
        """The folded names of the columns to read, of those in `header`."""
        present = set(map(folded, header))
        found = [name for name in dict.fromkeys(map(folded, self.text or TEXT_COLUMNS)) if name in present]
        return found if self.text else found[:1]

    def settled(self, where: str, header: Sequence[str], first_rows: Rows, notes: list[str]) -> "Columns":
        """With the text's column chosen, if the user named none."""
        return self if self.text else Columns((_text_column(where, header, first_rows, notes),), self.kept)

    def missing_from(self, where: str, header: Sequence[str]) -> MissingColumn:
        wanted = " or ".join(map(brief, self.text)) if self.text else "called text"
        return MissingColumn(f"{where} has no column {wanted}. Set `column` to one of: {brief(list(header), 400)}.")


def _text_column(where: str, header: Sequence[str], rows: Rows, notes: list[str]) -> str:
    """The first usual column, unless `rows` show that it holds ratings and not text."""
    names = list(map(folded, header))
    cells = {
        name: [str(row[at]).strip() for row in rows if at < len(row) and row[at] not in (None, "")]
        for at, name in enumerate(names)
    }
    usual = [name for name in TEXT_COLUMNS if name in names]
    if not usual:
        raise Columns().missing_from(where, header)
    first = usual[0]
    worded = {name: [cell for cell in its if not _SCORE.fullmatch(cell)] for name, its in cells.items()}
    prose = [name for name in names if any(map(_PROSE.search, worded[name]))]
    if first in prose or (first == "text" and worded[first]):
        return first
    only_scores = bool(cells[first]) and not worded[first]
    for name in usual[1:]:
        if name in prose or (only_scores and worded[name]):
            notes.append(f"{where} has no sentences in the column {first}, so {name} was read. `column` can choose.")
            return name
    is_graded = 0 < 2 * len(set(cells[first])) <= len(cells[first])  # as "good" and "bad" are
    if (only_scores and first != "text" and len(names) > 1) or (prose and (only_scores or is_graded)):
        raise MissingColumn(
            f"{where} has ratings or codes in the column {first}, such as {brief(cells[first][0])}. "
            f"Set `column` to the one that holds the text: {brief(list(header), 400)}."
        )
    return first


class RowReader:
    """Makes passages of the rows under one header."""

    def __init__(self, where: str, header: Sequence[str], columns: Columns) -> None:
        names = list(map(folded, header))
        wanted = columns.text_names(header)
        if not wanted:
            raise columns.missing_from(where, header)
        for name in wanted:
            if names.count(name) > 1:
                raise UnreadableFile(f"{where} has {names.count(name)} columns called {brief(name)}. Rename one.")
        self.text_at = sorted(map(names.index, wanted))
        self._header = tuple(name.strip() for name in header)
        self._labels = [name if len(columns.text) > 1 else None for name in self._header]
        self._id_at = names.index("id") if "id" in names else None
        self._kept_at = {name: names.index(folded(name)) for name in columns.kept if folded(name) in names}

    def passages(self, cells: Sequence[Any], file: str, row: int, sheet: str | None = None) -> Iterator[Passage]:
        """`cells` is as long as the header. A row with no text gives one empty passage, so that it can be counted."""
        row_id = None if self._id_at is None else cells[self._id_at]
        if not isinstance(row_id, str | int | None):
            row_id = str(row_id)
        kept = {name: cells[at] for name, at in self._kept_at.items()}
        filled = [at for at in self.text_at if cells[at] and not cells[at].isspace()] or self.text_at[:1]
        for at in filled:
            yield Passage(
                cells[at] or "",
                file,
                row,
                row_id,
                sheet=sheet,
                column=self._labels[at],
                kept=kept,
                continues=at != filled[0],
                header=self._header,
                values=cells,
            )
