"""HDF5 artifacts: nested dictionaries of arrays, written whole or not at all."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from semetric import __version__
from semetric.errors import InputError
from semetric.storage.whole import replacing

FORMAT_VERSION = 1


def write_artifact(
    path: str | Path,
    kind: str,
    content: Mapping[str, Any],
    parameters: Mapping[str, Any],
    compress: bool = False,
) -> None:
    """Arrays become datasets, mappings groups, and anything else a JSON attribute."""
    # Through a Python file, a full disk is an OSError. HDF5's own driver can crash on one.
    with (
        replacing(path) as temporary,
        open(temporary, "w+b") as stream,
        h5py.File(stream, "w", libver=("v110", "v110")) as file,
    ):
        file.attrs.update(
            kind=kind,
            format_version=FORMAT_VERSION,
            semetric_version=__version__,
            parameters=json.dumps(parameters),
        )
        _store(file.create_group("content", track_order=True), content, compress)


def read_artifact(path: str | Path, kind: str, *only: str) -> dict[str, Any]:
    """The artifact's content, or only the named entries of it."""
    with _opened(path) as file:
        if file.attrs["kind"] != kind:
            raise InputError(f"{path}: holds a semetric {file.attrs['kind']}, not a {kind}")
        return _fetch(file["content"], only)


def read_header(path: str | Path) -> tuple[str, dict[str, Any]]:
    """The artifact's kind and parameters."""
    with _opened(path) as file:
        return file.attrs["kind"], json.loads(file.attrs["parameters"])


def texts(values: Any) -> np.ndarray:
    """Strings as an array that can be stored."""
    return np.array(list(values), dtype=object)


@contextmanager
def _opened(path: str | Path) -> Iterator[h5py.File]:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    if not h5py.is_hdf5(path):
        raise InputError(f"{path}: not a semetric file (it is not HDF5)")
    try:
        with h5py.File(path, "r", locking=False) as file:
            if "semetric_version" not in file.attrs:
                raise InputError(f"{path}: an HDF5 file, but not one of semetric's")
            if file.attrs["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: written in the newer format {file.attrs['format_version']} by "
                    f"semetric {file.attrs['semetric_version']}; upgrade semetric to read it"
                )
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: cut short or damaged ({error})") from None


def _store(group: h5py.Group, content: Mapping[str, Any], compress: bool) -> None:
    for name, value in content.items():
        if isinstance(value, Mapping):
            _store(group.create_group(name, track_order=True), value, compress)
        elif not isinstance(value, np.ndarray):
            group.attrs[name] = json.dumps(value, default=lambda number: number.item())
        elif value.dtype.kind in "OU":
            group.create_dataset(name, data=value.astype(object), dtype=h5py.string_dtype())
        elif compress and value.size > 1:
            group.create_dataset(name, data=value, compression=1, fletcher32=True)
        else:
            group.create_dataset(name, data=value)


def _fetch(group: h5py.Group, only: tuple[str, ...] = ()) -> dict[str, Any]:
    content = {
        name: json.loads(group.attrs[name]) for name in group.attrs if name in only or not only
    }
    for name in (name for name in group if name in only or not only):
        item = group[name]
        if isinstance(item, h5py.Group):
            content[name] = _fetch(item)
        else:
            content[name] = item.asstr()[()] if h5py.check_string_dtype(item.dtype) else item[()]
    return content
