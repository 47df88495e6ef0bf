"""Where results go. A file's name picks its format and compression, and no input is ever written over."""

import bz2
import gzip
import lzma
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tagwright.errors import TagwrightError
from tagwright.io.atomic import atomic_file, remove_old_drafts
from tagwright.io.files import STANDARD_INPUT
from tagwright.io.writers import FORMATS

_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    # With no name and no time in it, so that the same results give the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}
_OTHER_BINARY_ENDINGS = (".zip", ".zst", ".7z", ".tar", ".tgz", ".xlsx", ".xls", ".docx", ".pdf", ".parquet")
_OTHER_TEXT_ENDINGS = (".json", ".tsv", ".xml", ".conll")
_STDIN, _STDOUT = 0, 1


def format_for(out: Path, chosen: str | None) -> str:
    """The format that was chosen, or else the one that the file's name asks for."""
    name = Path(out.name.lower())
    ending = name.with_suffix("").suffix if name.suffix in _COMPRESSORS else name.suffix
    if ending in _OTHER_BINARY_ENDINGS or (ending in _OTHER_TEXT_ENDINGS and not chosen):
        raise TagwrightError(
            f"Cannot write a {ending} file such as {out}. "
            "End its name in .txt, .jsonl, .conllu, .csv or .html, and add .gz, .bz2 or .xz to compress it."
        )
    return chosen or next((key for key, each in FORMATS.items() if ending[1:] in each.file_endings), "text")


def check_apart(out: Path | None, given: Iterable[Path], files: Iterable[Path]) -> None:
    """Refuses an output that is an input under any name. `given` is what the user named, and None is stdout."""
    if out and any(path != STANDARD_INPUT and out.resolve().is_relative_to(path.resolve()) for path in given):
        raise TagwrightError(f"--out {out} is the input, or inside it. Write somewhere else.")
    target = _regular_file(out or _STDOUT)
    for path in files if target else ():
        if _regular_file(_STDIN if path == STANDARD_INPUT else path) == target:
            subject = f"--out {out}" if out else "Standard output"
            source = "standard input" if path == STANDARD_INPUT else path
            raise TagwrightError(f"{subject} is the input ({source}). Write somewhere else.")


def _regular_file(file: Path | int) -> tuple[int, int] | None:
    """Its device and inode, which every link to it shares."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) and status.st_ino else None


@contextmanager
def open_output(out: Path | None) -> Iterator[BinaryIO]:
    """Standard output for None. A file takes its name only when it is whole."""
    if out is None or out in (Path("/dev/stdout"), Path("/dev/fd/1")):  # these must be added to, never replaced
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if out.is_dir():
        raise TagwrightError(f"--out {out} is a folder. Name a file; a folder is for --scheduler.")
    if out.exists() and not os.access(out, os.W_OK):
        raise TagwrightError(f"--out {out} is read-only. Name another file, or change its permissions.")
    compress = _COMPRESSORS.get(out.suffix.lower())
    remove_old_drafts(out)
    with atomic_file(out) as file:
        if compress is None:
            yield file
        else:
            with compress(file) as packed:
                yield packed
