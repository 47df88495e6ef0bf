"""When loops are compiled. A server imports this as it starts, so it needs no heavy library."""

import atexit
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tagwright.decoding.threads import renew_after_fork

_LOG = logging.getLogger("tagwright.server")
# Compiling holds the GIL, so the call that first asks for it gets a head start.
_HEAD_START_SECONDS = 2
# About what it costs to import numba and load kept code. With no background thread, a loop that would have cost
# this much in Python is also compiled, since its code is then kept.
_PATIENCE_SECONDS = 0.25
# With a background thread, a call waits for the compiler only if it would take longer than that does.
_LONGEST_UNCOMPILED_SECONDS = 3


class Compiler:
    """The process's choice of when to compile, and its thread for doing so."""

    def __init__(self) -> None:
        self.in_background = False
        """For a program that runs long. Otherwise a loop is compiled by the call that makes that worthwhile."""
        self.may_end_soon = False
        """For a command. Even kept code is not loaded until there has been enough work to repay that."""
        self.is_eager = False
        self.lock = threading.RLock()
        """Held while numba works."""
        self._seconds_without_numba = 0.0
        self._forget_jobs()
        renew_after_fork(self._forget_jobs)

    def _forget_jobs(self) -> None:
        self._jobs: deque[Callable[[], object]] = deque()
        self._jobs_lock = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def can_do_without_numba(self, seconds: float) -> bool:
        """Asked before each call that would take these seconds in Python."""
        self._seconds_without_numba += seconds
        return self.may_end_soon and not self.in_background and self._seconds_without_numba < _PATIENCE_SECONDS

    def expect(self, seconds: float) -> None:
        """Loops are about to take this long in Python. If numba will be needed anyway, none should start without it."""
        if seconds > 2 * _PATIENCE_SECONDS:
            self._seconds_without_numba += seconds

    def is_worthwhile(self, seconds: float, seconds_in_all: float) -> bool:
        """Whether to wait for the compiler, given what this call and all calls of its loop take in Python."""
        return seconds > _LONGEST_UNCOMPILED_SECONDS if self.in_background else seconds_in_all > _PATIENCE_SECONDS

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
        with self._jobs_lock:
            self._jobs.append(job)
            if len(self._jobs) == 1:
                # A thread that is still inside LLVM as the process ends can crash it.
                atexit.register(self._stop)
                threading.Thread(target=self._work, name="tagwright-compiler", daemon=True).start()

    def _work(self) -> None:
        time.sleep(_HEAD_START_SECONDS)
        while True:
            try:
                self._jobs[0]()
            except Exception:
                _LOG.exception("compiling failed")
            with self._jobs_lock:
                self._jobs.popleft()
                if not self._jobs:
                    atexit.unregister(self._stop)
                    return
            time.sleep(0.01)  # lets in a thread that is waiting for the lock

    def _stop(self) -> None:
        self.lock.acquire()


COMPILER = Compiler()
if hasattr(os, "register_at_fork"):
    # A fork waits for the loop that is being compiled, or numba's own locks would stay taken in the child.
    os.register_at_fork(
        before=COMPILER.lock.acquire, after_in_parent=COMPILER.lock.release, after_in_child=COMPILER.lock.release
    )
