"""Dataset archives: fetched, checked against their checksum, and unpacked inside one folder."""

import hashlib
import http.client
import os
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from semetric.errors import InputError

TIMEOUT_SECONDS = 60
# A member that is missing, or whose name clashes with another's.
MEMBER_ERRORS = (
    KeyError,
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
)


def is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def unpack(source: str, checksum: str, target: Path, inner: str | None = None) -> None:
    """Unpack a local or remote tar or zip file, or the archive `inner` that it holds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        archive = (
            _download(source, Path(scratch, "archive")) if is_address(source) else Path(source)
        )
        algorithm, expected = checksum.lower().split(":")
        with open(archive, "rb") as file:
            found = hashlib.file_digest(file, algorithm).hexdigest()
        if found != expected:
            raise InputError(
                f"{source}: wrong checksum, so it is cut short or another file "
                f"({algorithm} is {found}, expected {expected})"
            )
        content = _extract(archive, Path(scratch, "outer"), source)
        if inner:
            content = _extract(content / inner, Path(scratch, "inner"), f"{inner} in {source}")
        shutil.rmtree(target, ignore_errors=True)
        content.rename(target)


def _download(address: str, file: Path) -> Path:
    try:
        with (
            urllib.request.urlopen(address, timeout=TIMEOUT_SECONDS) as response,
            open(file, "wb") as copy,
        ):
            shutil.copyfileobj(response, copy)
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"{address}: {error}. `source` may name a local copy instead") from None
    return file


def _extract(archive: Path, folder: Path, name: str) -> Path:
    def refuse_escapes(members: list[str]) -> None:
        for member in map(PurePosixPath, members):
            if member.is_absolute() or ".." in member.parts:
                raise InputError(f"{name}: refused, since {str(member)!r} lies outside its folder")

    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                refuse_escapes(tar.getnames())
                _extract_tar(tar, folder)
        else:
            with zipfile.ZipFile(archive) as zipped:
                refuse_escapes(zipped.namelist())
                zipped.extractall(folder)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, *MEMBER_ERRORS) as error:
        raise InputError(f"{name}: cut short, unsafe, or no tar or zip file ({error})") from None
    return folder


def _extract_tar(tar: tarfile.TarFile, folder: Path) -> None:
    """Content without owners or modes. tarfile's own filter came only with Python 3.11.4."""

    def refuse_outside(path: Path, member: tarfile.TarInfo) -> None:
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
            raise tarfile.TarError(f"the link {member.name!r} leads outside its folder")

    folder.mkdir()
    # Links come last, so that no file is written through one.
    for member in sorted(tar, key=tarfile.TarInfo.issym):
        path = folder / member.name
        if member.issym():
            refuse_outside(path.parent, member)
        (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
        if member.issym():
            path.symlink_to(member.linkname)
        elif content := tar.extractfile(member):
            with content, open(path, "wb") as file:
                shutil.copyfileobj(content, file)
            os.utime(path, (member.mtime, member.mtime))
        elif not member.isdir():
            raise tarfile.TarError(f"{member.name!r} is no file, folder or link")
    for link in filter(tarfile.TarInfo.issym, tar):
        refuse_outside(folder / link.name, link)
