"""The text that a call is about: given inline, or read from under a root."""

import gzip
import hashlib
import math
import os
import time
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import Field, field_validator

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import kind_of
from tagwright.io.inputs import Inputs
from tagwright.io.passage import Passage
from tagwright.io.texts import DOCUMENTS, READABLE, entries_under, files_under
from tagwright.text.normalise import encodable
from tagwright.tools.support.definition import Arguments
from tagwright.tools.support.workspace import Workspace

MOST_CHARACTERS = 2_000_000
MOST_FILE_BYTES = 100_000_000
MOST_FILES = 100_000
# Shorter text is tagged again sooner than it is looked up.
_WORTH_KEEPING = 2_000
_LONGEST_NAME = 256
_MOST_NOTES = 8
_LONGEST_NOTE = 400
_BYTES_PER_LISTED_FILE = 500
# A first guess, since much of a document is pictures, fonts or markup. Its text is counted as it is read.
_DOCUMENT_BYTES_PER_CHARACTER = 20
_BETWEEN_COLUMNS = "|"


class SourceArguments(Arguments):
    text: str | None = None
    path: str | None = Field(None, description="Only for a file or folder")
    column: str | None = Field(None, description="Table columns: a|b")
    model: str = "default"
    lang: str = "en"
    offset: int = Field(0, ge=0)

    @field_validator("column", mode="before")
    @classmethod
    def _join_columns(cls, column: object) -> object:
        return _BETWEEN_COLUMNS.join(map(str, column)) if isinstance(column, list) else column


@dataclass(frozen=True)
class Source:
    passages: Callable[[], Iterator[Passage]]
    size: int
    """In bytes, roughly."""
    notes: list[str]
    """What was passed over. The list grows while the passages are read."""
    key: Hashable | None
    """Equal for the same text. None where the text is too short to be worth keeping."""
    deadline: float
    """When the call must stop work on it, by `time.monotonic`."""


@dataclass(frozen=True)
class _Listing:
    files: dict[str, Path]
    """Each file's real path, by the name that results give it."""
    text_bytes: int
    notes: list[str]

    @property
    def size(self) -> int:
        return _BYTES_PER_LISTED_FILE * len(self.files)


def check_length(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise TagwrightError(
            f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "Send it in parts, or pass a file as `path`."
        )


def read_source(workspace: Workspace, call: SourceArguments) -> Source:
    deadline = time.monotonic() + workspace.call_seconds
    # A model that fills every argument may write the file's name in both.
    if call.path and call.text in (None, "", call.path):
        return _path_source(workspace, call, call.path, deadline)
    if call.text is None or call.path:
        raise TagwrightError("Give either `text`, the text itself, or `path`, a file or folder; not both.")
    text = call.text
    check_length(text)
    if len(text) < _LONGEST_NAME and kind_of(Path(text)) in READABLE and workspace.holds(text):
        raise TagwrightError(f"{brief(text, 200)} is the name of a file. Pass it as `path`, not as `text`.")
    is_kept = len(text) >= _WORTH_KEEPING
    passages = Passage(encodable(text)).in_parts
    return Source(passages, len(text), [], text if is_kept else None, deadline if is_kept else math.inf)


def _path_source(workspace: Workspace, call: SourceArguments, given: str, deadline: float) -> Source:
    real, root = workspace.locate(given)
    version = _version(real, given)
    query = hash((type(call), real, repr(call.model_dump(exclude={"offset", "limit", "path", "text"}))))
    if not workspace.recent.continues(query, version, first_page=call.offset == 0):
        raise TagwrightError(
            f"{brief(given, 200)} has changed since the first page, so the offset {call.offset} would skip or repeat "
            "results. Start again with offset 0."
        )
    listing = workspace.recent.get(("listing", real, version), lambda: _list_files(workspace, given, real, root))
    notes = list(listing.notes)
    columns = call.column.split(_BETWEEN_COLUMNS) if call.column else []

    def from_root(message: str) -> str:
        return encodable(message.replace(f"{root}{os.sep}", ""))

    def passages() -> Iterator[Passage]:
        inputs = Inputs(listing.files, columns)
        characters = 0
        try:
            for passage in inputs:
                characters += len(passage.text)
                _check_size(given, characters)
                yield passage
        except TagwrightError as error:
            raise TagwrightError(from_root(str(error))) from None
        notes.extend(_few(list(map(from_root, inputs.notes))))

    return Source(passages, listing.text_bytes, notes, (real, version, call.column), deadline)


def _version(real: Path, given: str) -> bytes:
    """Changes when a file that is read does. Every page costs this, so it does little more than `stat`."""
    entries = list(islice(entries_under(real), MOST_FILES + 1)) if real.is_dir() else [real]
    if len(entries) > MOST_FILES:
        raise TagwrightError(
            f"{brief(given, 200)} holds more than the limit of {MOST_FILES:,} files. Give a folder inside it."
        )
    stamps = []
    for entry in entries:
        stamps.append(os.fspath(entry))
        if entry.name.lower().removesuffix(".gz").rpartition(".")[2] in READABLE:
            with suppress(OSError):  # as for a broken link, which the listing reports
                status = entry.stat()
                stamps.append(f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return hashlib.sha256(os.fsencode("\0".join(stamps))).digest()


def _list_files(workspace: Workspace, given: str, real: Path, root: Path) -> _Listing:
    if not real.is_dir() and not (real.is_file() and kind_of(real) in READABLE):
        raise TagwrightError(
            f"{brief(given, 200)} is not a kind of file that is read. Give one that ends in .{', .'.join(READABLE)}."
        )
    found, passed_over = files_under(real) if real.is_dir() else ([real], [])
    files = {}
    text_bytes = 0
    for path in found:
        target = path.resolve() if path.is_symlink() else path
        if target != path and (not workspace.root_of(target) or kind_of(target) != kind_of(path)):
            passed_over.append(path)
            continue
        files[encodable(str(path.relative_to(root)))] = target
        text_bytes += _text_bytes(target, MOST_FILE_BYTES - text_bytes)
        _check_size(given, text_bytes)
    if not files:
        raise TagwrightError(
            f"Every file in {brief(given, 200)} is a link that leads outside the roots. Give another folder."
        )
    notes = []
    if passed_over:
        names = brief([encodable(str(path.relative_to(root))) for path in passed_over[:5]], 300)
        causes = "being of other kinds or links that are not followed"
        notes.append(f"{len(passed_over)} file(s) not read, {causes}: {names}")
    return _Listing(files, text_bytes, notes)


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
