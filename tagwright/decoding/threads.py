"""How many threads the work gets."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_LOCK = threading.Lock()
_LIMIT = ExitStack()
_users = 0


def usable_cores() -> int:
    """OMP_NUM_THREADS, or else those that this process may run on. 0 where the system does not say."""
    stated = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if stated.isdecimal():
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0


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
