"""Where a collection's passages come from."""

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any

from tagwright.collection.tagging import in_batches
from tagwright.errors import TagwrightError, brief
from tagwright.io.inputs import Inputs
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import Columns, RowReader

BATCH_CHARACTERS = 50_000


@dataclass(frozen=True)
class Source:
    passages: Iterable[Passage]
    size: int = 0
    """In characters, roughly."""
    notes: list[str] = field(default_factory=list)
    """What was passed over. This list and the next grow while the passages are read."""
    failed: list[Path] = field(default_factory=list)
    name: str = ""
    """Of a lone file, whose passages do not carry one."""
    on_disk: bool = True
    """Whether its tags are worth keeping there."""

    @classmethod
    def of_files(cls, inputs: Inputs) -> "Source":
        size = sum(path.stat().st_size for path in inputs.files.values() if path.is_file())
        return cls(inputs, size, inputs.notes, inputs.failed, str(inputs.files.get("", "")))

    @classmethod
    def of_text(cls, text: str) -> "Source":
        """A short text is tagged again sooner than it is looked up."""
        return cls(Passage(text).in_parts(), len(text), on_disk=len(text) >= 2000)


def passages_of(texts: Any, columns: tuple[str, ...], keep_columns: tuple[str, ...]) -> Iterator[Passage]:
    """Of texts by name, of texts or passages in turn, or of a pandas DataFrame. None and NaN are empty texts."""
    if hasattr(texts, "itertuples"):
        reader = RowReader("The DataFrame", list(map(str, texts.columns)), Columns(columns, keep_columns))
        rows = texts.astype(object).where(texts.notna(), None).itertuples(index=False, name=None)
        for number, row in enumerate(rows, 1):
            for at in reader.text_at:
                _as_text(row[at])
            yield from reader.passages(row, "", number)
    elif columns:
        raise TagwrightError("column chooses among a table's columns, and these are plain texts. Leave it out.")
    elif isinstance(texts, Mapping):
        yield from (Passage(_as_text(text), str(name)) for name, text in texts.items())
    else:
        for number, text in enumerate(texts, 1):
            yield text if isinstance(text, Passage) else Passage(_as_text(text), row=number)


def _as_text(value: object) -> str:
    if not isinstance(value, str) and str(value) not in ("None", "nan", "<NA>"):
        raise TagwrightError(f"A text must be a string, and this is {brief(value)}. Convert or leave it out first.")
    return value if isinstance(value, str) else ""


def version_of(files: Iterable[Path | os.DirEntry[str]]) -> bytes:
    """Changes when one of the files does. Every question costs this, so it does no more than `stat`."""
    stamps = []
    for file in files:
        stamps.append(os.fspath(file))
        with suppress(OSError):  # as for a broken link, which reading reports
            status = file.stat()
            stamps.append(f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return hashlib.sha256(os.fsencode("\0".join(stamps))).digest()


class Reading:
    """A source's passages in batches. They are read once, by whichever question needs them first."""

    def __init__(self, source: Source, remember: bool) -> None:
        self.source = source
        self.failure: BaseException | None = None
        self._unread = in_batches(source.passages, BATCH_CHARACTERS)
        self._remember = remember
        self._read: list[list[Passage]] = []
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[list[Passage]]:
        if not self._remember:
            yield from self._unread
            return
        for number in count():
            with self._lock:
                if number == len(self._read):
                    self._read_more()
            if number == len(self._read):
                return
            yield self._read[number]

    def _read_more(self) -> None:
        if self.failure:
            raise self.failure
        try:
            self._read += islice(self._unread, 1)
        except BaseException as error:  # after Ctrl-C too, the reader is spent
            self.failure = error
            raise
