"""The text that a call is about: given inline, or read from under a root."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from tagwright.collection.source import Source, version_of
from tagwright.errors import TagwrightError, brief
from tagwright.io.files import kind_of
from tagwright.io.inputs import Inputs
from tagwright.io.passage import Passage
from tagwright.io.texts import DOCUMENTS, READABLE, entries_under, files_under
from tagwright.text.normalise import encodable
from tagwright.tools.support.definition import Arguments
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.collection.collection import Collection

MOST_CHARACTERS = 2_000_000
MOST_FILE_BYTES = 100_000_000
MOST_FILES = 100_000
_MOST_NOTES = 8
_LONGEST_NOTE = 400
# A first guess, since much of a document is pictures, fonts or markup. Its text is counted as it is read.
_DOCUMENT_BYTES_PER_CHARACTER = 20
_BETWEEN_COLUMNS = "|"


class SourceArguments(Arguments):
    text: str | None = None
    path: str | None = Field(None, description="File or folder")
    column: str | None = None
    model: str = "default"
    lang: str = "en"
    offset: int = Field(0, ge=0)

    @field_validator("column", mode="before")
    @classmethod
    def _join_columns(cls, column: object) -> object:
        return _BETWEEN_COLUMNS.join(map(str, column)) if isinstance(column, list) else column


class TableArguments(SourceArguments):
    where: list[str] = Field([], description="Rows: stars<=2")


class CountingArguments(TableArguments):
    by: str | None = Field(None, description="document, column or date:year")


def check_length(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise TagwrightError(
            f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "Send it in parts, or pass a file as `path`."
        )


@dataclass(frozen=True)
class Opened:
    """A call's text, as a collection."""

    collection: "Collection"
    size: int
    """In bytes, roughly."""
    files: "_Files | None" = None


def open_source(workspace: Workspace, call: SourceArguments) -> Opened:
    from tagwright.collection.collection import Collection

    def opened(source: Source, files: _Files | None = None) -> Opened:
        collection = Collection(source, model=call.model, lang=call.lang, engine=workspace.engine)
        return Opened(collection, 3 * source.size + 1000 * len(files.paths if files else ()), files)

    # A model that fills every argument may write the file's name in both.
    if call.path and call.text in (None, "", call.path):
        files = _Files(workspace, call.path)
        key = (files.real, files.version, call.column, call.model, call.lang)
        return workspace.recent.get(
            key, lambda: opened(files.source(call.column), files), lambda kept: not kept.collection.is_spent
        )
    if call.text is None or call.path:
        holdings = f" {workspace.roots.holdings()}" if workspace.roots and not call.path else ""
        raise TagwrightError(f"Give either `text`, the text itself, or `path`, a file or folder; not both.{holdings}")
    check_length(call.text)
    if kind := workspace.roots.named_by(call.text):
        raise TagwrightError(
            f"{brief(call.text, 200)} is the name of a {kind}. Pass it as `path`, not as `text`. "
            "To tag the name itself, put it in quotation marks."
        )
    source = Source.of_text(encodable(call.text))
    return (
        workspace.recent.get((call.text, call.model, call.lang), lambda: opened(source))
        if source.on_disk
        else opened(source)
    )


class _Files:
    """Those of a path, as they are now."""

    def __init__(self, workspace: Workspace, given: str) -> None:
        self.real, self._root = workspace.roots.locate(given)
        self._workspace = workspace
        self._given = given
        self.version = self._version()
        self.paths: dict[str, Path] = {}
        """Each file's real path, by the name that results give it."""

    def _version(self) -> bytes:
        entries = list(islice(entries_under(self.real), MOST_FILES + 1)) if self.real.is_dir() else [self.real]
        if len(entries) > MOST_FILES:
            raise TagwrightError(
                f"{brief(self._given, 200)} holds more than the limit of {MOST_FILES:,} files. Give a folder inside it."
            )
        return version_of(entries)

    @cached_property
    def digest(self) -> bytes:
        """Of their names and contents, and so the same on any machine that has a copy."""
        digest = hashlib.sha256()
        for name, path in self.paths.items():
            with suppress(OSError), path.open("rb") as file:
                digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        return digest.digest() if self._version() == self.version else self.version

    def source(self, column: str | None) -> Source:
        size, notes = self._list()
        inputs = Inputs(self.paths, column.split(_BETWEEN_COLUMNS) if column else [])

        def from_root(message: str) -> str:
            return encodable(message.replace(f"{self._root}{os.sep}", ""))

        def passages() -> Iterator[Passage]:
            characters = 0
            try:
                for passage in inputs:
                    characters += len(passage.text)
                    _check_size(self._given, characters)
                    yield passage
            except TagwrightError as error:
                raise TagwrightError(from_root(str(error))) from None
            notes.extend(_few(list(map(from_root, inputs.notes))))

        rewrite = self._workspace.rewrite
        return Source(rewrite(passages()) if rewrite else passages(), size, notes)

    def _list(self) -> tuple[int, list[str]]:
        """Fills in `paths`. Gives a guess at the size of their text, and a note on the other files."""
        given, real = brief(self._given, 200), self.real
        if not real.is_dir() and not (real.is_file() and kind_of(real) in READABLE):
            raise TagwrightError(
                f"{given} is not a kind of file that is read. Give one that ends in .{', .'.join(READABLE)}."
            )
        found, passed_over = files_under(real) if real.is_dir() else ([real], [])
        size = 0
        for path in found:
            target = path.resolve() if path.is_symlink() else path
            if target != path and (not self._workspace.roots.root_of(target) or kind_of(target) != kind_of(path)):
                passed_over.append(path)
                continue
            self.paths[encodable(str(path.relative_to(self._root)))] = target
            size += _text_bytes(target, MOST_FILE_BYTES - size)
            _check_size(self._given, size)
        if not self.paths:
            raise TagwrightError(f"Every file in {given} is a link that leads outside the roots. Give another folder.")
        names = brief([encodable(str(path.relative_to(self._root))) for path in passed_over[:5]], 300)
        note = f"{len(passed_over)} file(s) not read, being of other kinds or links that are not followed: {names}"
        return size, [note] if passed_over else []


def _check_size(given: str, size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise TagwrightError(
            f"{brief(given, 200)} holds more than the limit of {MOST_FILE_BYTES // 10**6} MB. "
            "Give a part of it, or use `tagwright tag`, which has no limit."
        )


def _text_bytes(path: Path, limit: int) -> int:
    try:
        if kind_of(path) in DOCUMENTS:
            return path.stat().st_size // _DOCUMENT_BYTES_PER_CHARACTER
        if path.suffix.lower() != ".gz":
            return path.stat().st_size
        with gzip.open(path) as file:
            return file.seek(limit + 1)
    except (OSError, EOFError, zlib.error):
        return 0  # reading it will say what is wrong


def _few(notes: list[str]) -> list[str]:
    """Those about lost text come first, and all together leave room for results."""
    notes = sorted(notes, key=lambda note: not note.startswith(("Skipped", "Read only in part")))
    shown = [note if len(note) <= _LONGEST_NOTE else f"{note[:_LONGEST_NOTE]}…" for note in notes[:_MOST_NOTES]]
    if len(notes) > _MOST_NOTES:
        shown.append(f"And {len(notes) - _MOST_NOTES:,} more such notes. `tagwright tag` lists them all.")
    return shown
