"""Dataset archives: fetched, checked against their checksum, and unpacked inside one folder."""

import hashlib
import http.client
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from semetric.errors import InputError

TIMEOUT_SECONDS = 60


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
                tar.extractall(folder, filter="data")
        else:
            with zipfile.ZipFile(archive) as zipped:
                refuse_escapes(zipped.namelist())
                zipped.extractall(folder)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, FileNotFoundError) as error:
        raise InputError(f"{name}: cut short, unsafe, or no tar or zip file ({error})") from None
    return folder
