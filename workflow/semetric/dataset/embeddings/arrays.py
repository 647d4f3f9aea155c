"""Vectors that are handed over in memory."""

import numpy as np

from semetric.errors import InputError, counted


def checked_vectors(feature: str, value: object, rows: int | None = None) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(value, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{feature}: expected an array of numbers ({error})") from None
    if vectors.ndim != 2 or rows not in (None, len(vectors)):
        wanted = "a row per image" if rows is None else counted(rows, "row")
        raise InputError(f"{feature}: expected {wanted}, got shape {vectors.shape}")
    if not np.isfinite(vectors).all():
        row = np.flatnonzero(~np.isfinite(vectors).all(axis=1))[0]
        raise InputError(f"{feature}: NaN or infinity, first in row {row}")
    return vectors
