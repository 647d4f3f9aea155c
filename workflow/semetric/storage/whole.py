"""Files and folders that are written whole or not at all."""

import errno
import glob
import os
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LETTERS_KEPT = 40  # of a name in its hidden companion's, which must fit into 255 bytes


def hidden_beside(path: Path, suffix: str) -> Path:
    """A hidden name that belongs to this file alone, and is short however long the file's is."""
    name = path.name
    if len(name) > LETTERS_KEPT:
        name = f"{name[:LETTERS_KEPT]}{zlib.crc32(os.fsencode(name)):08x}"
    return path.with_name(f".{name}{suffix}")


@contextmanager
def replacing(path: str | Path, sweep: bool = True) -> Iterator[Path]:
    """A temporary name to write to, which becomes `path` once the writing has succeeded.

    A link stays a link. A file keeps its mode, its extended attributes and, as far as the user may
    give it away, its owner. `sweep` lists the folder, to remove what a killed writer has left.
    """
    real = Path(os.path.realpath(path))
    if os.path.exists(path) and not real.is_file():
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    stem = glob.escape(hidden_beside(real, "").name)
    for left_by_a_kill in real.parent.glob(f"{stem}.{'?' * 8}.part") if sweep else ():
        with suppress(OSError):
            left_by_a_kill.unlink()
    temporary = hidden_beside(real, f".{uuid.uuid4().hex[:8]}.part")
    try:
        if real.exists():
            temporary.touch(0o600)  # the old file may be private
        yield temporary
        with open(temporary, "r+b") as written:  # Windows syncs only what is open for writing
            os.fsync(written.fileno())
        if real.exists():
            _inherit(real, temporary)
        temporary.replace(real)
    except OSError as error:
        if error.errno and error.filename in (None, temporary, str(temporary)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _inherit(old: Path, new: Path) -> None:
    """Only root may give a file away, and a memory card has neither owners nor modes."""
    if sys.platform != "win32":
        status = old.stat()
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
    with suppress(OSError):
        shutil.copystat(old, new)
    os.utime(new)  # copystat took the old date too


@contextmanager
def replacing_folder(path: str | Path) -> Iterator[Path]:
    """Like `replacing`, for a folder."""
    path = Path(path)
    temporary = path.with_name(f".{path.name}.part")
    shutil.rmtree(temporary, ignore_errors=True)
    temporary.mkdir(parents=True)
    try:
        yield temporary
        shutil.rmtree(path, ignore_errors=True)
        temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def try_writing(path: str | Path) -> None:
    """Raise the OSError that writing there would."""
    folder = Path(os.path.realpath(path)).parent
    folder.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
