"""The text that a call is about: given inline, or read from under a root."""

import gzip
import zlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import kind_of
from tagwright.io.texts import READABLE, Passage, files_under, read_passages
from tagwright.text.normalise import encodable
from tagwright.tools.support.definition import Arguments
from tagwright.tools.support.workspace import Workspace

MOST_CHARACTERS = 2_000_000
MOST_FILE_BYTES = 100_000_000
MOST_FILES = 100_000
# Shorter text is tagged again sooner than it is looked up.
_WORTH_KEEPING = 2_000
_LONGEST_NAME = 256


class SourceArguments(Arguments):
    text: str | None = None
    path: str | None = Field(None, description="Only for a file or folder")
    column: str | None = Field(None, description="CSV or JSONL field")
    model: str = "default"
    lang: str = "en"
    offset: int = Field(0, ge=0)


def check_length(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise TagwrightError(
            f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "Send it in parts, or pass a file as `path`."
        )


@dataclass(frozen=True)
class Source:
    passages: Callable[[], Iterator[Passage]]
    size: int
    """In bytes, roughly."""
    notes: list[str]
    """What was passed over. The list grows while the passages are read."""
    key: Hashable | None
    """Equal for the same text. None where the text is too short to be worth keeping."""


def read_source(workspace: Workspace, call: SourceArguments) -> Source:
    text = _inline_text(workspace, call)
    files, size, notes = _files(workspace, call.path) if call.path else ({}, len(text), [])

    def passages() -> Iterator[Passage]:
        if not files:
            yield Passage(encodable(text))
        for name, path in files.items():
            try:
                yield from read_passages(path, call.column, name)
            except TagwrightError as error:
                raise TagwrightError(str(error).replace(str(path), name)) from None

    stamps = tuple(
        (name, path, (status := path.stat()).st_mtime_ns, status.st_ctime_ns, status.st_size)
        for name, path in files.items()
    )
    key = (call.column, text, stamps, tuple(notes)) if files or size >= _WORTH_KEEPING else None
    return Source(passages, size, notes, key)


def _inline_text(workspace: Workspace, call: SourceArguments) -> str:
    """Empty if the call is about a path."""
    # A model that fills every argument may write the file's name in both.
    if call.path and call.text in (None, "", call.path):
        return ""
    if call.text is None or call.path:
        raise TagwrightError("Give either `text`, the text itself, or `path`, a file or folder; not both.")
    check_length(call.text)
    if len(call.text) < _LONGEST_NAME and kind_of(Path(call.text)) in READABLE and workspace.holds(call.text):
        raise TagwrightError(f"{brief(call.text, 200)} is the name of a file. Pass it as `path`, not as `text`.")
    return call.text


def _files(workspace: Workspace, given: str) -> tuple[dict[str, Path], int, list[str]]:
    """Each file's real path by the name that results give it, their size, and notes on what was passed over."""
    real, root = workspace.locate(given)
    if not real.is_dir() and not (real.is_file() and kind_of(real) in READABLE):
        raise TagwrightError(
            f"{brief(given, 200)} is not a kind of file that is read. Give one that ends in .{', .'.join(READABLE)}."
        )
    found, passed_over = files_under(real) if real.is_dir() else ([real], [])
    if len(found) > MOST_FILES:
        raise TagwrightError(
            f"{brief(given, 200)} holds {len(found):,} files, and the limit is {MOST_FILES:,}. Give a folder inside it."
        )
    files, size = {}, 0
    for path in found:
        if not workspace.root_of(target := path.resolve()) or kind_of(target) != kind_of(path):
            passed_over.append(path)
            continue
        files[encodable(str(path.relative_to(root)))] = target
        size += _unpacked_size(target, MOST_FILE_BYTES - size)
        if size > MOST_FILE_BYTES:
            raise TagwrightError(
                f"{brief(given, 200)} holds more than the limit of {MOST_FILE_BYTES // 10**6} MB. "
                "Give a part of it, or use `tagwright tag`, which has no limit."
            )
    if not files:
        raise TagwrightError(
            f"Every file in {brief(given, 200)} is a link that leads outside the roots. Give another folder."
        )
    names = brief([encodable(str(path.relative_to(root))) for path in passed_over[:5]], 300)
    return (
        files,
        size,
        [f"{len(passed_over)} file(s) not read, being of other kinds or links that are not followed: {names}"]
        * bool(passed_over),
    )


def _unpacked_size(path: Path, limit: int) -> int:
    if path.suffix.lower() != ".gz":
        return path.stat().st_size
    try:
        with gzip.open(path) as file:
            return file.seek(limit + 1)
    except (OSError, EOFError, zlib.error):
        return 0  # reading it will say what is wrong
