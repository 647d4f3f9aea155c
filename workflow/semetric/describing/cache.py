"""What was computed before, in one SQLite file that all of a user's processes share.

Whatever is wrong with the file, an entry is either the bytes that were put or absent.
"""

import hashlib
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_dir

from semetric.errors import InputError

GIGABYTES = 4.0
SECONDS_TO_WAIT = 5  # for another process's write
KEPT_SHARE = 0.9  # of the limit, when room has to be made
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
TABLES = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, day INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS by_day ON entries (day);
"""


class Cache:
    """`SEMETRIC_CACHE` names its folder or is "off", and `SEMETRIC_CACHE_GB` limits its size."""

    def __init__(self, is_on: bool = True) -> None:
        folder = os.environ.get("SEMETRIC_CACHE") or user_cache_dir("semetric", False)
        self.path = Path(folder, "vectors.sqlite").expanduser()
        self.can_read = self.can_write = is_on and folder.lower() != "off"
        try:
            self.most_bytes = int(1e9 * float(os.environ.get("SEMETRIC_CACHE_GB") or GIGABYTES))
        except (ValueError, OverflowError):
            raise InputError(
                "SEMETRIC_CACHE_GB must be a number of gigabytes, such as 10"
            ) from None

    def get(self, names: Sequence[str]) -> dict[str, bytes]:
        """Those that are there. They count as used today."""
        found, stale, today = {}, [], _today()
        if self.can_read and names:
            with self._trying("can_read"), closing(self._connection()) as database:
                for name in names:
                    query = "SELECT day, CAST(value AS BLOB) FROM entries WHERE key = ?"
                    day, value = database.execute(query, [key := _key(name)]).fetchone() or (0, b"")
                    if value and value[:4] == _check(key, value[4:]):
                        found[name] = value[4:]
                        stale += [(today, key)] * (day != today)
        self._write("UPDATE entries SET day = ? WHERE key = ?", stale)
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        keyed = ((_key(name), value) for name, value in values.items())
        rows = [(key, _today(), _check(key, value) + value) for key, value in keyed]
        self._write("REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _write(self, statement: str, rows: Sequence[tuple]) -> None:
        if self.can_write and rows:
            with self._trying("can_write"), closing(self._connection()) as database, database:
                database.executemany(statement, rows)
                self._make_room(database)

    def _make_room(self, database: sqlite3.Connection) -> None:
        """The entries that went unused longest go first, and their pages are used again."""

        def number(query: str) -> int:
            return database.execute(query).fetchone()[0]

        pages = number("PRAGMA page_count") - number("PRAGMA freelist_count")
        if (used := pages * number("PRAGMA page_size")) > self.most_bytes:
            share = 1 - KEPT_SHARE * self.most_bytes / used
            count = 1 + int(share * number("SELECT count(*) FROM entries"))
            oldest = "SELECT rowid FROM entries ORDER BY day, rowid LIMIT ?"
            database.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})", [count])

    def _connection(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, SECONDS_TO_WAIT)
        database.executescript(TABLES)
        return database

    @contextmanager
    def _trying(self, ability: str) -> Iterator[None]:
        """A damaged file is begun anew. After any other fault, the work goes on without."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGE):
                with suppress(OSError):
                    self.path.unlink()
                    return
            setattr(self, ability, False)
            if ability == "can_write":
                log = logging.getLogger("semetric")
                log.info("the cache %s remembers nothing of this run: %s", self.path, error)


def _key(name: str) -> bytes:
    return hashlib.sha256(name.encode(errors="surrogatepass")).digest()[:16]


def _check(key: bytes, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(4)


def _today() -> int:
    return int(time.time() // 86_400)
