"""Recent work, kept so that the next page of a result costs almost nothing."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

_MOST_BYTES = 100_000_000
_MOST_ENTRIES = 16


class Sized(Protocol):
    @property
    def size(self) -> int:
        """In bytes, roughly."""


_Entry = TypeVar("_Entry", bound=Sized)


class RecentResults:
    """Bounded in entries and bytes; the newest entry stays whatever its size."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], _Entry]) -> _Entry:
        """`make` must be quick: an entry does its work later, and may grow as it does."""
        with self._lock:
            entry: _Entry = self._entries.pop(key) if key in self._entries else make()
            self._entries[key] = entry
            while len(self._entries) > _MOST_ENTRIES or (
                len(self._entries) > 1 and sum(each.size for each in self._entries.values()) > _MOST_BYTES
            ):
                self._entries.popitem(last=False)
            return entry

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)
