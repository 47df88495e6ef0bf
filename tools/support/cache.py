"""Recent work, kept so that the next page of a result costs almost nothing."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from cachetools import LRUCache

_MOST_BYTES = 200_000_000
# However large an entry is, it is kept, and leaves room for another and for small calls between their pages.
_MOST_CHARGED = 80_000_000
_LEAST_CHARGED = 100_000


class Sized(Protocol):
    @property
    def size(self) -> int:
        """In bytes, roughly."""


_Entry = TypeVar("_Entry", bound=Sized)


class RecentResults:
    """Bounded in bytes. Safe to share between threads."""

    def __init__(self) -> None:
        self._entries: LRUCache[Hashable, Any] = LRUCache(_MOST_BYTES, getsizeof=_charge)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], _Entry], is_good: Callable[[_Entry], bool] = bool) -> _Entry:
        """Calls that miss at the same time share one entry."""
        with self._lock:
            entry: _Entry | None = self._entries.get(key)
            if entry is not None and is_good(entry):
                return entry
            self._entries.pop(key, None)
        made = make()
        with self._lock:
            shared: _Entry = self._entries.setdefault(key, made)
        return shared


def _charge(entry: Sized) -> int:
    return min(max(entry.size, _LEAST_CHARGED), _MOST_CHARGED)
