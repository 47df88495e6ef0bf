"""Documents are read in a child process, which ends itself when one takes too much memory or time.

A file of a few kilobytes can fill the memory inside a C library, where nothing but the end of a process stops it.
The child is a plain subprocess: multiprocessing would import the user's script again, and refuses in a Dask worker.
"""

import atexit
import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from tagwright.errors import brief
from tagwright.io.files import UnreadableFile

MOST_MEMORY = 350_000_000
# Of processor time, for each batch. A busy machine therefore refuses nothing more than an idle one.
MOST_SECONDS = 15.0
MOST_TEXT = 200_000_000  # bytes; a small file can show one text any number of times
_SECONDS_FOR_EACH_BYTE = 2e-6
_BATCH_BYTES = 500_000
_OUT_OF_MEMORY, _OUT_OF_TIME = 71, 72
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Refusal(Exception):
    """Why a reader cannot read its file. The file's name will be put before the message."""


class _Batch(NamedTuple):
    items: list[bytes]
    notes: list[str]
    is_last: bool
    refusal: str | None
    memory: int


def read_bounded(path: Path, notes: list[str], reader: str, source: Path | bytes, *more: object) -> Iterator[Any]:
    """What `reader(source, notes, *more)` yields. It is named as "module:function", so only the child imports it."""
    request: object = (f"{__package__}.{reader}", source.absolute() if isinstance(source, Path) else source, more)
    child = None
    size = 0
    try:
        while True:
            with _children.turn:
                child = child or _children.take()
                batch = _ask(child, request, path)
                if batch.is_last and batch.memory < MOST_MEMORY / 3 and not _children.idle:
                    _children.idle, child = child, None
                elif batch.is_last:
                    _stop(child)
            if batch.refusal:
                raise UnreadableFile(f"{path} {batch.refusal}")
            size += sum(map(len, batch.items))
            if size > MOST_TEXT:
                raise UnreadableFile(f"{path} holds more than the limit of {MOST_TEXT // 10**6} MB of text. Split it.")
            notes += [f"{path}: {note}" for note in batch.notes]
            yield from map(pickle.loads, batch.items)
            if batch.is_last:
                return
            request = None
    finally:
        _stop(child)


class _Children:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.turn = threading.Lock()  # one child works at a time, so that threads do not multiply the limit
        self.idle: subprocess.Popen[bytes] | None = None

    def take(self) -> subprocess.Popen[bytes]:
        child, self.idle = self.idle, None
        if child and child.poll() is None:
            return child
        _stop(child)
        return subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


_children = _Children()
atexit.register(lambda: _stop(_children.idle))
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_children.reset)


def _stop(child: subprocess.Popen[bytes] | None) -> None:
    if child:
        with suppress(OSError), child:  # closes its pipes, and waits for it
            child.kill()


def _send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pickle.dump(message, pipe)
    pipe.flush()


def _ask(child: subprocess.Popen[bytes], request: object, path: Path) -> _Batch:
    try:
        _send((request, MOST_MEMORY, MOST_SECONDS), child.stdin)
        return cast(_Batch, pickle.load(cast(IO[bytes], child.stdout)))
    except (OSError, EOFError, pickle.UnpicklingError):
        code = child.wait()
    causes = {
        _OUT_OF_MEMORY: f"needs more than the limit of {MOST_MEMORY // 10**6} MB of memory to read",
        _OUT_OF_TIME: "takes too long to read",
    }
    cause = causes.get(code, f"stopped the process that was reading it (exit code {code})")
    raise UnreadableFile(f"{path} {cause}. Split it, or save it as text.")


def serve() -> None:
    """The child's life. It ends with its parent, whose pipe then closes."""
    import psutil

    process = psutil.Process()
    working = threading.Event()

    def watch() -> None:
        while working.wait():
            if process.memory_info().rss > most_memory:
                os._exit(_OUT_OF_MEMORY)
            if time.process_time() > deadline:
                os._exit(_OUT_OF_TIME)
            time.sleep(0.01)

    threading.Thread(target=watch, daemon=True).start()
    while True:
        request, most_memory, seconds = pickle.load(sys.stdin.buffer)
        if request:
            notes: list[str] = []
            items = _read(notes, *request)
            size = _size(request[1])
        seconds += _SECONDS_FOR_EACH_BYTE * size
        deadline = time.process_time() + seconds
        # `watch` cannot run during a call that keeps the interpreter's lock. This needs no lock.
        faulthandler.dump_traceback_later(20 * seconds, exit=True)
        working.set()
        pickled, is_last, refusal = _next_batch(items)
        working.clear()
        faulthandler.cancel_dump_traceback_later()
        _send(_Batch(pickled, notes if is_last else [], is_last, refusal, process.memory_info().rss), sys.stdout.buffer)


def _size(source: Path | bytes) -> int:
    with suppress(OSError):  # the reader will say what is wrong
        return source.stat().st_size if isinstance(source, Path) else len(source)
    return 0


def _read(notes: list[str], reader: str, source: Path | bytes, more: tuple[object, ...]) -> Iterator[Any]:
    yield from pkgutil.resolve_name(reader)(source, notes, *more)


def _next_batch(items: Iterator[Any]) -> tuple[list[bytes], bool, str | None]:
    """Some items, whether they are the last, and why the file is refused, if it is."""
    pickled = []
    size = 0
    try:
        for item in items:
            pickled.append(pickle.dumps(item))
            size += len(pickled[-1])
            if size > _BATCH_BYTES:
                return pickled, False, None
    except Refusal as refusal:
        return [], True, str(refusal)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    except Exception as error:  # the libraries raise errors of every type for a damaged file
        if isinstance(error, ImportError) or (isinstance(error, OSError) and error.strerror):
            return [], True, f"cannot be read: {getattr(error, 'strerror', error)}. Check the path and the file."
        cause = brief(str(error), 100)
        return [], True, f"is damaged, or is not what its ending says ({cause}). Save or fetch it again."
    return pickled, True, None
