"""How many threads the work gets, and what a forked process does without its parent's."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

_Item = TypeVar("_Item")
_RENEWALS: WeakKeyDictionary[object, Callable[[Any], None]] = WeakKeyDictionary()


def usable_cores() -> int:
    """OMP_NUM_THREADS, or else those that this process may run on, within its container's quota. At least 1."""
    stated = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if stated.isdecimal() and int(stated):
        return int(stated)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_cpu_quotas()])


@cache
def _cpu_quotas(root: Path = Path("/")) -> list[int]:
    """In cores, rounded up: those of the process's control group and of each group above it."""
    groups = [Path()]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(name.lstrip("/"))
                groups += [own, *own.parents]
    quotas = []
    for group in dict.fromkeys(groups):
        version_2 = [root / "sys/fs/cgroup" / group / "cpu.max"]
        version_1 = [root / "sys/fs/cgroup/cpu" / group / f"cpu.cfs_{part}_us" for part in ("quota", "period")]
        for files in (version_2, version_1):
            with suppress(OSError):
                quota, period = " ".join(file.read_text() for file in files).split()
                if quota.isdecimal():  # with no limit it is "max" or -1
                    quotas.append(math.ceil(int(quota) / int(period)))
    return quotas


def on_all_cores(work: Callable[[_Item], None], items: Sequence[_Item]) -> None:
    """For work that releases the GIL. This thread does a share, and no other outlives the call."""
    waiting = iter(items)
    failures: list[BaseException] = []

    def take_turns() -> None:
        try:
            for item in waiting:
                work(item)
        except BaseException as error:  # after Ctrl-C too, the other threads stop at their next item
            deque(waiting, maxlen=0)
            failures.append(error)

    # A ThreadPoolExecutor would refuse work once the program's main thread has ended.
    others = [threading.Thread(target=take_turns) for _ in range(min(usable_cores(), len(items)) - 1)]
    for thread in others:
        thread.start()
    take_turns()
    for thread in others:
        thread.join()
    if failures:
        raise failures[0]


def renew_after_fork(method: Any) -> None:
    """A forked process calls this method of an object, which should replace the object's locks and threads.

    Only the forking thread lives on. A lock that another held is never released, and what it guarded is half changed.
    """
    _RENEWALS[method.__self__] = method.__func__


def _renew_all() -> None:
    for owner, renew in list(_RENEWALS.items()):
        renew(owner)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_all)


class ProcessLock:
    """A lock that a forked process finds free."""

    def __init__(self) -> None:
        self._renew()
        renew_after_fork(self._renew)

    def _renew(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


_LOCK = ProcessLock()
_LIMIT = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A tagger's matrices are too small to gain from BLAS's threads, which spin while they wait for more.

    The limit is the whole process's, so the last thread to leave puts back what the program had set.
    """
    global _users
    with _LOCK:
        if not _users:
            _LIMIT.enter_context(_blas().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _LIMIT.close()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
