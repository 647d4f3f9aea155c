"""Vectors computed elsewhere, with the id of each row's image."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from semetric.blocks import row_blocks
from semetric.dataset.embeddings.arrays import LARGEST, outlier_notices, row_peaks
from semetric.dataset.embeddings.dimensions import (
    NO_DIMENSION,
    counter_notices,
    dimensions,
    is_text,
)
from semetric.dataset.embeddings.stored_rows import Hdf5Rows, NpyRows, Rows, hdf5_file
from semetric.dataset.items import image_id, notice
from semetric.dataset.spreadsheets import read_sheet, read_text
from semetric.errors import InputError, named

SCANNED_BYTES = 4 * 2**20

# Ids, vectors and, where the columns have names to go by, notices.
Found = tuple[list[str], np.ndarray | NpyRows | Hdf5Rows, list[str] | None]


@dataclass(frozen=True)
class Embeddings:
    ids: list[str]
    vectors: np.ndarray  # float32, a row per id
    notices: list[str] = field(default_factory=list)  # columns left out, or kept in doubt


def ids_file(path: str) -> Path:
    """Where a .npy file's ids are: clip.npy has them in clip.ids.txt, one a line."""
    return Path(path).with_suffix(".ids.txt")


class EmbeddingFile:
    """Vectors by id. Those of a .npy or .h5 file stay on disk until they are asked for."""

    def __init__(self, path: str) -> None:
        suffix = Path(path).suffix.lower()
        reader = {".npy": _from_npy, ".h5": _from_hdf5, ".hdf5": _from_hdf5}.get(suffix, _from_csv)
        if suffix in (".npz", ".pt", ".pth", ".pkl", ".parquet", ".safetensors", ".xlsx", ".mat"):
            raise InputError(f"{path}: embeddings are read from .npy, .h5 and .csv files only")
        ids, stored, self._notices = reader(path)
        if len(stored.shape or ()) != 2 or stored.dtype.kind not in "fiub" or 0 in stored.shape:
            raise InputError(
                f"{path}: expected numbers with a row per image, got {stored.dtype} {stored.shape}"
            )
        if len(ids) != stored.shape[0]:
            raise InputError(f"{path}: {stored.shape[0]} rows but {len(ids)} ids")
        if "" in ids:
            raise InputError(f"{path}: row {ids.index('') + 1} of the vectors has no id")
        self.path, self._stored, self.width = path, stored, stored.shape[1]
        self._outliers: list[str] = []
        self.ids = [image_id(name) for name in ids]
        if repeated := [name for name, count in Counter(self.ids).items() if count > 1]:
            raise InputError(f"{path}: repeated ids {named(repeated)}")

    def __getitem__(self, rows: Rows) -> np.ndarray:
        with np.errstate(over="ignore"):
            return self._stored[rows].astype(np.float32, copy=False)

    def require_finite(self, vectors: "np.ndarray | EmbeddingFile") -> None:
        """Of the file itself, or of its rows where they are in memory already."""
        blocks = row_blocks(len(self.ids), 4 * self.width, SCANNED_BYTES)
        peaks = np.concatenate([row_peaks(vectors[block]) for block in blocks])
        for what, is_broken in (
            ("NaN or infinite values", ~np.isfinite(peaks)),
            (f"values beyond {LARGEST:.0e}", peaks > LARGEST),
        ):
            if broken := [self.ids[row] for row in np.flatnonzero(is_broken)]:
                raise InputError(f"{self.path}: {what} for {named(broken)}")
        self._outliers = outlier_notices(peaks, self.ids)

    def notices(self, vectors: np.ndarray) -> list[str]:
        """Columns left out or, by these of its rows, kept in doubt, and any outliers found."""
        found = counter_notices(vectors) if self._notices is None else self._notices
        return [f"{self.path}: {sentence}" for sentence in found + self._outliers]


def read_embeddings(path: str) -> Embeddings:
    file = EmbeddingFile(path)
    file.require_finite(vectors := file[:])
    return Embeddings(file.ids, vectors, file.notices(vectors))


def rows_for(wanted: Sequence[str], ids: Sequence[str], source: str) -> np.ndarray:
    """The row of each wanted id."""
    return row_finder(ids, source)(wanted)


def row_finder(ids: Sequence[str], source: str) -> Callable[[Sequence[str]], np.ndarray]:
    """`rows_for`, for asking many times."""
    row_of = {name: row for row, name in enumerate(ids)}

    def find(wanted: Sequence[str]) -> np.ndarray:
        if missing := [name for name in wanted if name not in row_of]:
            raise InputError(
                f"{source}: no row for {named(missing, 5)}. Its ids look like {ids[0]!r}"
            )
        return np.array([row_of[name] for name in wanted], int)

    return find


def _from_npy(path: str) -> Found:
    if not ids_file(path).is_file():
        raise InputError(f"{path}: list its rows' ids, one a line, in {ids_file(path)}")
    ids = [line.strip() for line in read_text(ids_file(path)).split("\n") if line.strip()]
    return ids, NpyRows(path), None


def _from_hdf5(path: str) -> Found:
    with hdf5_file(path) as file:
        if not {"ids", "embeddings"} <= file.keys():
            raise InputError(f"{path}: needs 'ids' and 'embeddings', has {named(list(file))}")
        names = np.ravel(file["ids"][()])
        ids = [name.decode() if isinstance(name, bytes) else str(name) for name in names]
    return ids, Hdf5Rows(path, "embeddings"), None


def _from_csv(path: str) -> Found:
    sheet = read_sheet(
        path,
        lambda header: len(header) > 1 and bool({"id", "path"} & {*header}),
        "an id (or path) column and a column per dimension",
    )
    key = "path" if "path" in sheet.header else "id"
    columns = [
        column
        for column, name in enumerate(sheet.header)
        if not NO_DIMENSION.fullmatch(name) and not is_text(name, (r[column] for r in sheet.rows))
    ]
    values = np.empty((len(sheet.rows), len(columns)))
    for vector, line, row in zip(values, sheet.lines, sheet.rows, strict=True):
        for dimension, column in enumerate(columns):
            try:
                vector[dimension] = float(row[column] or "nan")
            except ValueError:
                raise InputError(
                    f"{path}, line {line}, column {sheet.header[column]!r}: {row[column]!r} is no "
                    "number. Write numbers like 0.25, and remove columns that are no dimension"
                ) from None
    names = [sheet.header[column] for column in columns]
    kept, doubts = dimensions(names, values)
    used = {key, *(names[column] for column in kept)}
    dropped = [name or "(unnamed)" for name in sheet.header if name not in used]
    if not kept:
        raise InputError(f"{path}: none of the columns {named(dropped)} is a dimension")
    notices = notice(dropped, "column", "left out as no dimension") + doubts
    ids, vectors = sheet.column(key), np.ascontiguousarray(values[:, kept])
    if ids[-1].lower() in ("total", "sum") and np.allclose(vectors[-1], vectors[:-1].sum(axis=0)):
        return ids[:-1], vectors[:-1], [*notices, f"left out the row {ids[-1]!r}"]
    return ids, vectors, notices
