"""Vectors computed elsewhere, with the id of each row's image."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from semetric.dataset.dimensions import NO_DIMENSION, counter_notices, dimensions, is_text
from semetric.dataset.items import image_id, notice
from semetric.dataset.spreadsheets import read_sheet, read_text
from semetric.errors import InputError, named


@dataclass(frozen=True)
class Embeddings:
    ids: list[str]
    vectors: np.ndarray  # float32, a row per id
    notices: list[str] = field(default_factory=list)  # columns left out, or kept in doubt


def ids_file(path: str) -> Path:
    """Where a .npy file's ids are: clip.npy has them in clip.ids.txt, one a line."""
    return Path(path).with_suffix(".ids.txt")


def read_embeddings(path: str) -> Embeddings:
    suffix = Path(path).suffix.lower()
    reader = {".npy": _from_npy, ".h5": _from_hdf5, ".hdf5": _from_hdf5}.get(suffix, _from_csv)
    if suffix in (".npz", ".pt", ".pth", ".pkl", ".parquet", ".safetensors", ".xlsx", ".mat"):
        raise InputError(f"{path}: embeddings are read from .npy, .h5 and .csv files only")
    found = reader(path)
    ids, vectors = found.ids, found.vectors
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiub" or not vectors.size:
        raise InputError(
            f"{path}: expected numbers with a row per image, got {vectors.dtype} {vectors.shape}"
        )
    if len(ids) != len(vectors):
        raise InputError(f"{path}: {len(vectors)} rows but {len(ids)} ids")
    if "" in ids:
        raise InputError(f"{path}: row {ids.index('') + 1} of the vectors has no id")
    ids = [image_id(name) for name in ids]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise InputError(f"{path}: repeated ids {named(repeated)}")
    with np.errstate(over="ignore"):
        vectors = vectors.astype(np.float32, copy=False)
    if broken := [ids[row] for row in np.flatnonzero(~np.isfinite(vectors).all(axis=1))]:
        raise InputError(f"{path}: NaN or infinite values for {named(broken)}")
    notices = found.notices if reader is _from_csv else counter_notices(vectors)
    return Embeddings(ids, vectors, [f"{path}: {sentence}" for sentence in notices])


def rows_for(wanted: Sequence[str], ids: Sequence[str], source: str) -> np.ndarray:
    """The row of each wanted id."""
    row_of = {name: row for row, name in enumerate(ids)}
    if missing := [name for name in wanted if name not in row_of]:
        raise InputError(f"{source}: no row for {named(missing, 5)}. Its ids look like {ids[0]!r}")
    return np.array([row_of[name] for name in wanted], int)


def _from_npy(path: str) -> Embeddings:
    if not ids_file(path).is_file():
        raise InputError(f"{path}: list its rows' ids, one a line, in {ids_file(path)}")
    ids = [line.strip() for line in read_text(ids_file(path)).split("\n") if line.strip()]
    try:
        return Embeddings(ids, np.asarray(np.load(path, allow_pickle=False)))
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path}: not a .npy array of numbers ({error})") from None


def _from_hdf5(path: str) -> Embeddings:
    try:
        with h5py.File(path, "r", locking=False) as file:
            if not {"ids", "embeddings"} <= file.keys():
                raise InputError(f"{path}: needs 'ids' and 'embeddings', has {named(list(file))}")
            names = np.ravel(file["ids"][()])
            ids = [name.decode() if isinstance(name, bytes) else str(name) for name in names]
            return Embeddings(ids, np.asarray(file["embeddings"][()]))
    except (OSError, UnicodeDecodeError, TypeError) as error:
        raise InputError(f"{path}: not a readable HDF5 file ({error})") from None


def _from_csv(path: str) -> Embeddings:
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
        return Embeddings(ids[:-1], vectors[:-1], [*notices, f"left out the row {ids[-1]!r}"])
    return Embeddings(ids, vectors, notices)
