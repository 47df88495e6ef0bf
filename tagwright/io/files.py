"""Reading users' text files: UTF-8, with or without a byte-order mark, gzipped or not."""

import gzip
import io
import json
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from tagwright.errors import TagwrightError, brief

STANDARD_INPUT = Path("-")


class UnreadableFile(TagwrightError):
    """A fault of one file, after which the others of a folder can still be read."""


def kind_of(path: Path) -> str:
    """The ending that names a file's format: "csv" for Reviews.CSV.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def fault(path: Path | str, line: int, cause: str) -> UnreadableFile:
    return UnreadableFile(f"{path}, line {line}: {cause}")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """A file or standard input, unpacked if its name ends in .gz."""
    try:
        if path == STANDARD_INPUT:
            with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                yield stream
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableFile(f"Cannot read {path}: {cause}. Check the path and the file.") from error


def read_lines(path: Path, longest: int = -1) -> Iterator[str]:
    """Each line with its own line end, so that offsets are the file's. One over `longest` comes in pieces."""
    return _lines(path, path, longest)


@contextmanager
def rereadable_lines(path: Path) -> Iterator[Callable[[], Iterator[str]]]:
    """Gives a function that reads the lines from the start. A pipe is first copied to a temporary file."""
    if path != STANDARD_INPUT and (path.is_file() or not path.exists()):
        yield lambda: read_lines(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with open_bytes(path) as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield lambda: _lines(copy, path, -1)


def _lines(path: Path, shown_as: Path, longest: int) -> Iterator[str]:
    # Bad bytes are escaped, not refused, so that the line with the first can be named.
    with open_bytes(path) as raw, io.TextIOWrapper(raw, "utf-8-sig", "surrogateescape", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(longest), ""), 1):
            if "\0" in line and _is_full_of_nuls(line, number):
                cause = "the file is full of NUL bytes, so it is probably UTF-16, or not text. Save it as UTF-8."
                raise fault(shown_as, number, cause)
            if not line.isascii():
                try:
                    line.encode()
                except UnicodeEncodeError:
                    raise fault(shown_as, number, "this is not UTF-8 text. Save the file as UTF-8.") from None
            yield line


def _is_full_of_nuls(line: str, number: int) -> bool:
    """A stray NUL is let through. In UTF-16 every ASCII character has one, and so has every line end."""
    nuls = line.count("\0")
    return (nuls > 1 and nuls > len(line) // 10) or (number == 2 and line.startswith("\0"))


def read_json_lines(path: Path, lines: Iterator[str] | list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deeply nested or too large")
            raise fault(path, number, f"not JSON ({cause}). Write one JSON object on each line.") from None
        if not isinstance(record, dict):
            raise fault(path, number, f"{brief(record)} is not an object. Write one JSON object on each line.")
        yield number, record
