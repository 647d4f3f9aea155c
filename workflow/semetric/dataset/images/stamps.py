"""Two cheap ways to tell whether a file changed: without reading it, and without decoding it."""

import hashlib
import os


def stamp(path: str | os.PathLike) -> str:
    """Changes with every write: also one that keeps the size and restores the date."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def checksum(path: str | os.PathLike) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except (OSError, ValueError):
        return ""
