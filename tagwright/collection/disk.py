"""Tags that outlast the process, in one SQLite file. Whatever goes wrong with it costs only time."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tagwright.collection.packing import holds_text

MOST_DISK_BYTES = 1_000_000_000
_WAIT_SECONDS = 2
_KEYS_IN_A_QUERY = 900
_CHECK_BYTES = 4


@contextmanager
def _forgiving(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError):  # locked, full or read-only
        pass
    except (sqlite3.Error, UnicodeError, TypeError):  # damaged, so it is begun again
        with suppress(OSError):
            file.unlink()


@contextmanager
def _database(file: Path) -> Iterator[sqlite3.Connection]:
    """A connection for each use is safe across threads and forks. There is no WAL, which fails on a shared disk."""
    if not file.exists():
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600)
    with closing(sqlite3.connect(file, _WAIT_SECONDS)) as database, database:
        database.execute("PRAGMA synchronous = OFF")  # each entry has a checksum
        database.execute("CREATE TABLE IF NOT EXISTS tags (key BLOB PRIMARY KEY, value BLOB)")
        yield database


def read(file: Path, keys: list[bytes]) -> dict[bytes, bytes]:
    found = {}
    with _forgiving(file), _database(file) as database:
        for first in range(0, len(keys), _KEYS_IN_A_QUERY):
            part = keys[first : first + _KEYS_IN_A_QUERY]
            query = f"SELECT key, value FROM tags WHERE key IN ({','.join('?' * len(part))})"
            for key, value in database.execute(query, part):
                packed = value[_CHECK_BYTES:]
                if value[:_CHECK_BYTES] == _checksum(key, packed):
                    found[key] = packed
    return found


def write(file: Path, tagged: dict[bytes, bytes]) -> None:
    rows = [(key, _checksum(key, packed) + packed) for key, packed in tagged.items() if not holds_text(packed)]
    with _forgiving(file), _database(file) as database:
        database.executemany("INSERT OR REPLACE INTO tags VALUES (?, ?)", rows)
        while _used_bytes(database) > MOST_DISK_BYTES:
            oldest_tenth = "SELECT rowid FROM tags ORDER BY rowid LIMIT (SELECT count(*) / 10 + 1 FROM tags)"
            if not database.execute(f"DELETE FROM tags WHERE rowid IN ({oldest_tenth})").rowcount:
                break


def _used_bytes(database: sqlite3.Connection) -> int:
    size, pages, free = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_size", "page_count", "freelist_count")
    )
    return int(size * (pages - free))


def _checksum(key: bytes, packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(key)).to_bytes(_CHECK_BYTES)
