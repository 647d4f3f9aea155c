"""What each result was made from: a digest of its job's parameters and of its inputs' origins.

An HDF5 file has it in its header. Any other output has it in a hidden file beside it.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from semetric.errors import InputError
from semetric.storage.hdf5 import read_header


def origin(parameters: str, input_origins: Iterable[str]) -> str:
    parts = [parameters, *sorted(set(input_origins))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:24]


def origin_file(path: str | Path) -> Path:
    return Path(path).with_name(f".{Path(path).name}.origin")


def origin_of(path: str | Path) -> str:
    """Empty for a result that does not say, or cannot be read."""
    try:
        if Path(path).suffix == ".h5" and Path(path).is_file():
            return read_header(path).origin
        return origin_file(path).read_text(encoding="ascii")
    except (InputError, OSError):
        return ""
