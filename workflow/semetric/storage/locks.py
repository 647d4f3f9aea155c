"""One writer at a time for a file that is read, changed and written again."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from semetric.storage.whole import hidden_beside


@contextmanager
def locked(path: str, on_waiting: Callable[[], object]) -> Iterator[None]:
    """The lock is on a hidden file beside the real one, and ends with its process at the latest."""
    # Colleagues who share the folder must be able to take it too.
    lock = FileLock(hidden_beside(Path(os.path.realpath(path)), ".lock"), mode=0o666)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_waiting()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
