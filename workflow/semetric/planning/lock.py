"""A lock on the working folder that ends with its process, however that ends.

Snakemake's own outlives a killed run, so `semetric run` takes this one in its place, and alone.
Plain `snakemake` shares it, and leaves it to its own lock which of its runs may go side by side.
"""

import os
from pathlib import Path

from semetric.errors import InputError

_held: set[Path] = set()


def lock_folder(alone: bool) -> bool:
    """Whether this process holds the lock now. Some file systems have none."""
    import fcntl  # not on Windows, where the model commands must still load

    if (path := Path(".snakemake", "semetric.lock").absolute()) in _held:
        return True
    path.parent.mkdir(exist_ok=True)
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError):
            other = "`semetric run` or `snakemake`" if alone else "`semetric run`"
            raise InputError(f"another {other} is at work in this folder") from None
        return False
    _held.add(path)
    return True
