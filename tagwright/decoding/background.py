"""When loops are compiled. A server imports this as it starts, so it needs no heavy library."""

import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG = logging.getLogger("tagwright.server")
# Compiling holds the GIL, so the call that first asks for it gets a head start.
_HEAD_START_SECONDS = 2


class Compiler:
    """The process's choice of when to compile, and its thread for doing so."""

    def __init__(self) -> None:
        self.in_background = False
        """For a program that runs long. Otherwise a loop is compiled by the call that makes that worthwhile."""
        self.is_eager = False
        self._jobs: deque[Callable[[], object]] = deque()
        self._lock = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    @contextmanager
    def eagerly(self) -> Iterator[None]:
        """Every loop that runs meanwhile is compiled first, as before something is timed."""
        was_eager = self.is_eager
        self.is_eager = True
        try:
            yield
        finally:
            self.is_eager = was_eager

    def submit(self, job: Callable[[], object]) -> None:
        with self._lock:
            self._jobs.append(job)
            if len(self._jobs) == 1:
                atexit.register(_stop_llvm)
                threading.Thread(target=self._work, name="tagwright-compiler", daemon=True).start()

    def _work(self) -> None:
        time.sleep(_HEAD_START_SECONDS)
        while True:
            try:
                self._jobs[0]()
            except Exception:
                _LOG.exception("compiling failed")
            with self._lock:
                self._jobs.popleft()
                if not self._jobs:
                    atexit.unregister(_stop_llvm)
                    return


def _stop_llvm() -> None:
    """A thread that is still inside LLVM as the process ends can crash it. Taking this lock keeps that thread out."""
    from llvmlite.binding import ffi

    ffi.lib._lock.__enter__()


COMPILER = Compiler()
