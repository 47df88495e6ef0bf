"""The one safe way to write: a file or a folder takes its name only when it is whole."""

import glob
import os
import shutil
import stat
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, cast

# Of the target's name, in its draft's. Even at four bytes each, they leave the draft within a file name's 255.
_NAME_CHARACTERS = 50
_SECONDS_OF_A_LIVE_DRAFT = 600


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
    # The system deletes a temporary file however its process ends, so a run that is killed leaves nothing.
    with tempfile.TemporaryFile(dir=target.parent) as file:
        yield cast(BinaryIO, file)
        file.seek(0)
        _put_in_place(file, target)


def _put_in_place(content: IO[bytes], target: Path) -> None:
    draft = target.with_name(f".{target.name[:_NAME_CHARACTERS]}.{_unique()}.partial")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def remove_old_drafts(path: Path) -> None:
    """Those of runs that were killed in the moment between filling a draft and naming it."""
    for draft in path.parent.glob(f".{glob.escape(path.name[:_NAME_CHARACTERS])}.{'[0-9a-f]' * 8}.partial"):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _SECONDS_OF_A_LIVE_DRAFT:
                draft.unlink()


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
