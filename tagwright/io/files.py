"""Reading users' text files: UTF-8, with or without a byte-order mark, gzipped or not."""

import gzip
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError, brief

STANDARD_INPUT = Path("-")


def kind_of(path: Path) -> str:
    """The ending that names a file's format: "csv" for Reviews.CSV.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def fault(path: Path | str, line: int, cause: str) -> TagwrightError:
    return TagwrightError(f"{path}, line {line}: {cause}")


def read_lines(path: Path, longest: int = -1) -> Iterator[str]:
    """Each line with its own line end, so that offsets are the file's. One over `longest` comes in pieces."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Escaped, not refused, so that the line with the first bad byte can be named.
        with (
            open(sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=False)
            if path == STANDARD_INPUT
            else opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="")
        ) as file:
            for number, line in enumerate(iter(lambda: file.readline(longest), ""), 1):
                if not line.isascii():
                    try:
                        line.encode()
                    except UnicodeEncodeError:
                        raise fault(path, number, "this is not UTF-8 text. Save the file as UTF-8.") from None
                yield line
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TagwrightError(f"Cannot read {path}: {cause}. Check the path and the file.") from error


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
