"""Vectors that are handed over in memory."""

from collections.abc import Sequence

import numpy as np

from semetric.dataset.items import notice
from semetric.errors import InputError, counted, warn

LARGEST = 1e15  # beyond it, sums of squares overflow 32 bits
OUTLYING = 1_000  # times the largest value of a typical row


def checked_vectors(feature: str, value: object, rows: int | None = None) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(value, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{feature}: expected an array of numbers ({error})") from None
    if vectors.ndim != 2 or rows not in (None, len(vectors)):
        wanted = "a row per image" if rows is None else counted(rows, "row")
        raise InputError(f"{feature}: expected {wanted}, got shape {vectors.shape}")
    peaks = row_peaks(vectors)
    if len(broken := np.flatnonzero(~(peaks <= LARGEST))):
        raise InputError(
            f"{feature}: NaN or infinity, or a value beyond {LARGEST:.0e}, first in row {broken[0]}"
        )
    warn(*(f"{feature}: {text}" for text in outlier_notices(peaks, range(len(peaks)))))
    return vectors


def row_peaks(vectors: np.ndarray) -> np.ndarray:
    """Each row's largest absolute value, or NaN. It takes no copy of the vectors."""
    return np.maximum(vectors.max(axis=1, initial=0), -vectors.min(axis=1, initial=0))


def outlier_notices(peaks: np.ndarray, names: Sequence[object]) -> list[str]:
    """A stand-in for a missing value, such as -99999, outweighs all the real ones."""
    typical = np.median(peaks[peaks > 0]) if peaks.any() else 0
    outliers = [str(names[row]) for row in np.flatnonzero(peaks > OUTLYING * typical).tolist()]
    return notice(outliers, "row", f"with a value over {OUTLYING} times those of most rows")
