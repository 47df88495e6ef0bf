"""Recent work, kept so that the next page of a result costs almost nothing."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from cachetools import LRUCache, TTLCache

_MOST_BYTES = 100_000_000
# However large an entry is, it is kept, and leaves room for small calls between its pages.
_MOST_CHARGED = 60_000_000
_LEAST_CHARGED = 50_000
_MAY_STILL_GROW = 16
_MOST_QUERIES = 10_000
_MOST_HELD = 4
_HELD_SECONDS = 3600


class Sized(Protocol):
    @property
    def size(self) -> int:
        """In bytes, roughly."""


_Entry = TypeVar("_Entry", bound=Sized)


class RecentResults:
    """Bounded in bytes. Safe to share between threads."""

    def __init__(self) -> None:
        self._entries: LRUCache[Hashable, Any] = LRUCache(_MOST_BYTES, getsizeof=_charge)
        self._held: TTLCache[Hashable, Any] = TTLCache(_MOST_HELD, _HELD_SECONDS)
        self._latest: deque[Hashable] = deque(maxlen=_MAY_STILL_GROW)
        self._versions: LRUCache[Hashable, Hashable] = LRUCache(_MOST_QUERIES)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], _Entry]) -> _Entry:
        """An entry may do its work later, and grow as it does. Calls that miss at the same time share one entry."""
        with self._lock:
            entry: _Entry | None = self._entries.get(key, self._held.get(key))
        if entry is None:
            entry = make()
        with self._lock:
            shared: _Entry = self._entries.get(key, entry)
            for recent in self._latest:
                if recent in self._entries:
                    self._entries[recent] = self._entries[recent]  # which measures it again
            self._entries[key] = shared
            self._latest.append(key)
        return shared

    def hold(self, key: Hashable, entry: Sized) -> None:
        """Keeps unfinished work whatever its size. Were it pushed out between calls, it could never be finished."""
        with self._lock:
            self._held[key] = entry

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)
            self._held.pop(key, None)

    def continues(self, query: Hashable, version: Hashable, first_page: bool) -> bool:
        """Whether a page of a query's result comes from the same version of the text as its first page did."""
        with self._lock:
            if first_page:
                self._versions[query] = version
            return self._versions.setdefault(query, version) == version


def _charge(entry: Sized) -> int:
    return min(max(entry.size, _LEAST_CHARGED), _MOST_CHARGED)
