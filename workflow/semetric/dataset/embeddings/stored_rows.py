"""Arrays that stay in their file, of which only the rows asked for come into memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import h5py
import numpy as np

from semetric.errors import InputError

Rows = slice | np.ndarray


class NpyRows:
    def __init__(self, path: str) -> None:
        self.path = path
        mapped = self._load("r")
        self.shape, self.dtype = mapped.shape, mapped.dtype

    def __getitem__(self, rows: Rows) -> np.ndarray:
        """Mapped anew each time, since a map holds on to every page that it has touched."""
        is_all = isinstance(rows, slice) and rows == slice(None)
        return self._load(None) if is_all else np.array(self._load("r")[rows])

    def _load(self, mode: Literal["r"] | None) -> np.ndarray:
        try:
            return np.asarray(np.load(self.path, mode, allow_pickle=False))
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"{self.path}: not a .npy array of numbers ({error})") from None


class Hdf5Rows:
    def __init__(self, path: str, name: str) -> None:
        self.path, self.name = path, name
        with hdf5_file(path) as file:
            self.shape, self.dtype = file[name].shape, file[name].dtype

    def __getitem__(self, rows: Rows) -> np.ndarray:
        with hdf5_file(self.path) as file:
            if isinstance(rows, slice):
                return file[self.name][rows]
            ascending, order = np.unique(rows, return_inverse=True)
            return file[self.name][ascending][order]


@contextmanager
def hdf5_file(path: str) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, UnicodeDecodeError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a readable HDF5 file ({error})") from None
