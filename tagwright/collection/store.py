"""The kept tags: recent ones in memory, and the rest on disk."""

import os
from pathlib import Path

from tagwright.tagging.repeats import Repeats

_ENTRY_BYTES = 150  # what Python spends on each entry in memory


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("TAGWRIGHT_CACHE") or user_cache_path("tagwright")).absolute() / "tags"


class TagStore:
    """Packed tags by key. Threads and processes may share one folder."""

    def __init__(self, on_disk: bool, memory_bytes: int = 100_000_000) -> None:
        self._file = default_folder() / "tags.sqlite" if on_disk else None
        self._memory_bytes = memory_bytes
        self._recent: dict[bytes, bytes] = {}
        self._recent_bytes = 0
        self.repeats = Repeats()
        """Of sentences, in passages that are otherwise new. These stay in memory."""

    def get(self, keys: list[bytes], on_disk: bool) -> dict[bytes, bytes]:
        found = {key: packed for key in keys if (packed := self._recent.get(key))}
        missing = [key for key in keys if key not in found]
        if missing and on_disk and self._file:
            from tagwright.collection import disk

            stored = disk.read(self._file, missing)
            self._remember(stored)
            found |= stored
        return found

    def put(self, tagged: dict[bytes, bytes], on_disk: bool) -> None:
        self._remember(tagged)
        if tagged and on_disk and self._file:
            from tagwright.collection import disk

            disk.write(self._file, tagged)

    def _remember(self, tagged: dict[bytes, bytes]) -> None:
        if self._recent_bytes > self._memory_bytes:
            self._recent, self._recent_bytes = {}, 0
        self._recent |= tagged
        self._recent_bytes += sum(map(len, tagged.values())) + _ENTRY_BYTES * len(tagged)
