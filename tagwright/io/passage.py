"""A piece of a user's text, with the place that it came from."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

# Longer text is tagged a part at a time, which bounds memory.
LONGEST_PASSAGE = 500_000
# Where to cut, best first: a blank line, a sentence's end, a line end, a space.
_PAUSES = [re.compile(pause) for pause in (r"\n[^\S\n]*\n", r"[.!?]\r?\n", r"[a-z]{4}[.!?] (?=[A-Z])", r"\n", r"\s")]


@dataclass(slots=True)
class Passage:
    """A table's cell, a record's field, a document's paragraph, or a run of whole paragraphs of a text file."""

    text: str
    file: str = ""
    """Empty where there is only one input, which needs no name."""
    row: int | None = None
    """The number of a table's row, of a JSONL record or of a document's paragraph, from 1."""
    id: str | int | None = None
    """The row's own `id`, if it has one."""
    offset: int = 0
    """Where `text` starts within the cell, the paragraph, the page or the text file."""
    line: int = 1
    """The line on which `text` starts in a text file."""
    page: int | None = None
    sheet: str | None = None
    column: str | None = None
    """Set where several columns of a table may be read."""
    kept: dict[str, Any] = field(default_factory=dict)
    """The row's values in the columns that the user asked to keep."""
    in_prose: bool = False
    """Whether `row` counts the paragraphs of one document. Otherwise each row is a document of its own."""
    continues: bool = False
    """Whether an earlier passage began the same document."""
    header: Sequence[str] = field(default=(), compare=False, repr=False)
    """The names of a table's columns. The rows under one header share this object."""
    values: Sequence[Any] = field(default=(), compare=False, repr=False)
    """The whole row, in the order of `header`: text, or in a JSONL record any JSON value."""
    _ends: list[int] | None = field(default=None, init=False, compare=False, repr=False)

    @property
    def cells(self) -> dict[str, Any]:
        """The whole row, by the names of its columns."""
        return dict(zip(self.header, self.values, strict=False))

    @property
    def is_record(self) -> bool:
        return self.row is not None and not self.in_prose

    @property
    def is_paragraph(self) -> bool:
        """Whether it is a paragraph, heading or cell of a PDF, a Word file, a web page or a mail."""
        return self.in_prose or self.page is not None

    @property
    def document_key(self) -> tuple[str, str | None, int | None]:
        """Equal for the passages of one document: a row of a table, or else a whole file."""
        return self.file, self.sheet, self.row if self.is_record else None

    @property
    def doc(self) -> str | int:
        """The document's name in results: the row's own id, or else its file and number."""
        if self.id is not None and self.id != "":
            return self.id
        parts = [part for part in self.document_key if part]
        if len(parts) > 1:
            return ":".join(map(str, parts))
        return parts[0] if parts else 1

    def place(self) -> dict[str, str | int]:
        """Those of `file`, `sheet`, `page`, `row` and `column` that this passage has."""
        fields = {"file": self.file, "sheet": self.sheet, "page": self.page, "row": self.row, "column": self.column}
        return {name: value for name, value in fields.items() if value}

    def place_of(self, position: int) -> dict[str, str | int]:
        """As `place`, with the `id`, for one position in `text`. The rows of a text file are its lines."""
        place = self.place()
        if self.id is not None:
            place["id"] = self.id
        if self.file and self.row is None and self.page is None:
            place["row"] = self.line + bisect_left(self._line_ends(), position)
        return place

    def _line_ends(self) -> list[int]:
        if self._ends is None:
            self._ends = [match.start() for match in re.finditer("\n", self.text)]
        return self._ends

    def title(self) -> str:
        """For people: `doc`, and in brackets what it leaves unsaid. Empty for a lone text."""
        unsaid = self.place()
        if self.doc == self.id:
            unsaid.pop("row", None)
        else:
            unsaid.pop("file", None)
            unsaid.pop("sheet", None)
            if self.is_record:
                unsaid.pop("row")
        details = [str(value) if name == "file" else f"{name} {value}" for name, value in unsaid.items()]
        details += [f"{name}={value}" for name, value in self.kept.items()]
        if not self.file and not self.is_record:
            return ", ".join(details)
        return f"{self.doc} ({', '.join(details)})" if details else str(self.doc)

    def in_parts(self) -> Iterator["Passage"]:
        """This passage, or its parts if it is too long. They are cut between sentences where that can be done."""
        if len(self.text) <= LONGEST_PASSAGE:
            yield self
            return
        start, line = 0, self.line
        while start < len(self.text):
            text = self.text[start : start + LONGEST_PASSAGE]
            if start + len(text) < len(self.text):
                text = text[: last_pause(text)]
            yield replace(self, text=text, offset=self.offset + start, line=line, continues=self.continues or start > 0)
            start += len(text)
            line += text.count("\n")


def last_pause(text: str) -> int:
    """The best place in the second half of `text` at which to cut it."""
    for pause in _PAUSES:
        ends = [match.end() for match in pause.finditer(text, len(text) // 2)]
        if ends:
            return ends[-1]
    return len(text)
