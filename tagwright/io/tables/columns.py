"""Which of a table's columns are read, and the passages that a row gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tagwright.errors import brief
from tagwright.io.files import UnreadableFile
from tagwright.io.passage import Passage

TEXT_COLUMNS = ("text", "review", "review_text", "content", "body", "comment", "message", "sentence")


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

    def missing_from(self, where: str, header: Sequence[str]) -> MissingColumn:
        wanted = " or ".join(map(brief, self.text)) if self.text else "called text"
        return MissingColumn(f"{where} has no column {wanted}. Set `column` to one of: {brief(list(header), 400)}.")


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
        self._labels = [name.strip() if len(columns.text) > 1 else None for name in header]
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
            passage = Passage(cells[at] or "", file, row, row_id, sheet=sheet, column=self._labels[at], kept=kept)
            yield passage if at == filled[0] else replace(passage, continues=True)
