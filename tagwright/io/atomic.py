"""The one safe way to write: a file or a folder takes its name only when it is whole."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# Of the target's name, in its draft's. Even at four bytes each, they leave the draft within a file name's 255.
_NAME_CHARACTERS = 50


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file to fill, which takes the place of `path` only if the block ends well.

    Missing folders are made. A link is written through, and a file that is replaced keeps its permissions.
    """
    if path.exists() and not path.is_file():  # a pipe or a device must be written to, never replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:_NAME_CHARACTERS]}.{_unique()}.partial")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Text is written as UTF-8, in which a lone surrogate can only be a question mark."""
    with atomic_file(path) as file:
        file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A folder to fill, which takes the place of `folder` only if the block ends well."""
    folder = folder.resolve()
    stage = folder.with_name(f".{folder.name}.{_unique()}.new")
    old = stage.with_suffix(".old")
    stage.mkdir(parents=True)
    try:
        yield stage
        if folder.exists():
            folder.rename(old)
        stage.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        if old.exists() and not folder.exists():  # stopped between the two renames
            old.rename(folder)
        shutil.rmtree(stage, ignore_errors=True)


def _unique() -> str:
    """Several threads or workers may write to one name at once."""
    return uuid.uuid4().hex[:8]
