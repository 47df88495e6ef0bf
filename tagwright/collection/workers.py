"""Other processes that take units of work: on this machine, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from tagwright.decoding.threads import ProcessLock
from tagwright.errors import TagwrightError, needs_extra

_Result = TypeVar("_Result")
_CONNECT_SECONDS = 15


class Workers:
    """They start when work first comes, and again after `close`. Safe to share between threads."""

    def __init__(self, count: int, scheduler: str | None = None) -> None:
        self.count = count
        self.scheduler = scheduler
        self._executor: Executor | None = None
        self._client: Any = None
        self._lock = ProcessLock()

    def start(self) -> Executor:
        with self._lock:
            if self._executor is None and self.scheduler:
                self._client = _connect(self.scheduler)
                self.count = max(1, sum(self._client.nthreads().values()))
                self._executor = self._client.get_executor(pure=False)
            if self._executor is None:
                self._executor = ProcessPoolExecutor(self.count, multiprocessing.get_context("spawn"), _prepare_worker)
            return self._executor

    def submit(self, work: Callable[..., _Result], *arguments: object) -> "Future[_Result]":
        try:
            return self.start().submit(work, *arguments)
        except BrokenProcessPool:
            raise self._died() from None

    def finishes(self, future: "Future[Any]", seconds: float) -> bool:
        return bool(wait([future], seconds).done)

    def result(self, future: "Future[_Result]") -> _Result:
        error = future.exception()
        if isinstance(error, BrokenProcessPool) or type(error).__name__ == "KilledWorker":
            raise self._died()
        return future.result()

    def map(self, work: Callable[[Any], _Result], items: Iterable[object]) -> Iterator[_Result]:
        """In order, with only a few items read ahead."""
        waiting: deque[Future[_Result]] = deque()
        for item in items:
            waiting.append(self.submit(work, item))
            if len(waiting) > 4 * self.count:
                yield self.result(waiting.popleft())
        yield from map(self.result, waiting)

    def close(self) -> None:
        with self._lock:
            if self._client:
                self._client.close()
            elif self._executor:
                self._executor.shutdown(cancel_futures=True)
            self._executor = self._client = None

    def _died(self) -> TagwrightError:
        self.close()
        return TagwrightError(
            "A worker process died, perhaps for lack of memory. Finished work is kept: run again, with fewer jobs."
        )


def _connect(address: str) -> Any:
    with needs_extra("cluster", "--scheduler"):
        from distributed import Client
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise TagwrightError(
            f"Cannot reach a Dask scheduler at {address}. Check --scheduler, such as tcp://127.0.0.1:8786."
        ) from None


def _prepare_worker() -> None:
    """A parent that is killed cannot stop its workers, so each watches for that itself."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends the run
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
