"""HDF5 files: a header, and nested dictionaries of arrays. They are written whole or not at all."""

import io
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from semetric import __version__
from semetric.errors import InputError
from semetric.storage.checksums import append_checksum, has_right_checksum
from semetric.storage.whole import replacing

FORMAT_VERSION = 4
FIRST_WITH_CHECKSUM = 4
LAYOUT = ("v110", "v110")  # the first that gives HDF5's own structures checksums
LARGE_BYTES = 2**24
TRIAL_VALUES = 2**16
LEAST_SAVING = 0.2

Content = dict[str, Any]  # a file's entries, before `records` or a model's format gives them types


@dataclass(frozen=True)
class Header:
    kind: str
    parameters: str = "{}"  # JSON, of the job that made the file
    origin: str = ""  # a digest of those, and of the origins of the job's inputs
    format_version: int = FORMAT_VERSION
    semetric_version: str = __version__


def write_content(
    path: str | Path, header: Header, content: Content, compress: bool = False
) -> None:
    """Arrays become datasets, mappings groups, and anything else a JSON attribute."""
    with replacing(path) as temporary:
        with _Uninterrupted(temporary) as stream, h5py.File(stream, "w", libver=LAYOUT) as file:
            file.attrs.update(vars(header))
            _store(file.create_group("content", track_order=True), content, compress)
        append_checksum(temporary)


def read_content(path: str | Path, kind: str) -> Content:
    with _opened(path, verified=True) as file:
        if file.attrs["kind"] != kind:
            raise InputError(f"{path}: holds a semetric {file.attrs['kind']}, not a {kind}")
        return _fetch(file["content"])


def read_header(path: str | Path) -> Header:
    with _opened(path) as file:
        found = file.attrs
        versions = int(found["format_version"]), found["semetric_version"]
        return Header(found["kind"], found["parameters"], found.get("origin", ""), *versions)


def texts(values: Any) -> np.ndarray:
    """Strings as an array that can be stored."""
    return np.array(list(values), dtype=object)


class _Uninterrupted(io.FileIO):
    """A file that keeps its first failure until it is closed, since HDF5 can crash on one."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "w+")
        self.failure: BaseException | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        except BaseException as failure:  # a full disk, or Ctrl-C
            self.failure = failure
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as failure:
            self.failure = self.failure or failure
            return size or 0

    def __exit__(self, *_: object) -> None:
        self.close()
        if self.failure:
            raise self.failure from None


@contextmanager
def _opened(path: str | Path, verified: bool = False) -> Iterator[h5py.File]:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    # A Python file takes no lock, which would fail on NFS and clash with other readers' locks.
    with open(path, "rb") as stream:
        if stream.read(8) != b"\x89HDF\r\n\x1a\n":
            raise InputError(f"{path}: not a semetric file (it is not HDF5)")
        try:
            with h5py.File(stream, "r") as file:
                if "semetric_version" not in file.attrs:
                    raise InputError(f"{path}: an HDF5 file, but not one of semetric's")
                if file.attrs["format_version"] > FORMAT_VERSION:
                    raise InputError(
                        f"{path}: written in the newer format {file.attrs['format_version']} by "
                        f"semetric {file.attrs['semetric_version']}; upgrade semetric to read it"
                    )
                has_checksum = file.attrs["format_version"] >= FIRST_WITH_CHECKSUM
                if verified and has_checksum and not has_right_checksum(stream):
                    raise InputError(f"{path}: cut short or damaged (its checksum is wrong)")
                yield file
        except (OSError, KeyError, RuntimeError, UnicodeError, json.JSONDecodeError) as error:
            raise InputError(f"{path}: cut short or damaged ({error})") from None


def _store(group: h5py.Group, content: Mapping[str, Any], compress: bool) -> None:
    for name, value in content.items():
        # Users' labels can be keys too, and HDF5 does not take every text as a name.
        if isinstance(value, Mapping) and all(key.replace("_", "").isalnum() for key in value):
            _store(group.create_group(name, track_order=True), value, compress)
        elif not isinstance(value, np.ndarray):
            group.attrs[name] = json.dumps(value, default=lambda number: number.item())
        elif value.dtype.kind in "OU":
            group.create_dataset(name, data=value.astype(object), dtype=h5py.string_dtype())
        elif compress and value.size > 1:
            level = 1 if value.nbytes < LARGE_BYTES or _shrinks(value) else None
            group.create_dataset(name, data=value, compression=level)
        else:
            group.create_dataset(name, data=value)


def _shrinks(array: np.ndarray) -> bool:
    """Histograms do. Embeddings hardly do, and a million would take a minute to write."""
    trial = array.flat[:TRIAL_VALUES].tobytes()
    return len(zlib.compress(trial, 1)) < (1 - LEAST_SAVING) * len(trial)


def _fetch(group: h5py.Group) -> Content:
    content = {name: json.loads(value) for name, value in group.attrs.items()}
    for name, item in group.items():
        if isinstance(item, h5py.Group):
            content[name] = _fetch(item)
        else:
            content[name] = item.asstr()[()] if h5py.check_string_dtype(item.dtype) else item[()]
    return content
