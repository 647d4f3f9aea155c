"""NCA's softmax over a row of logits, compiled so that the row is finished while it is in cache."""

import math

import numpy as np

from semetric.compiling import compiled

NEVER = -1e30  # a row's logit with itself. Compiled code assumes finite numbers
LOWEST_LOGIT = np.float32(-50)  # lower ones add nothing, and would make slow denormal numbers
LANES = 64
LOG2_E, LN_2, HALF = map(np.float32, [1 / math.log(2), math.log(2), 0.5])
TAYLOR = tuple(np.float32(1 / math.factorial(power)) for power in range(6, -1, -1))


@compiled(nogil=True, fastmath=True)
def contrast(
    logits: np.ndarray, offsets: np.ndarray, start: int, stop: int, factors: np.ndarray
) -> float:
    """Σ over rows of the log share that columns start:stop have in softmax(row + offsets).

    Each row, times its factor, becomes that softmax less the one over those columns alone.
    """
    likelihood, own = 0.0, np.empty(stop - start, logits.dtype)
    for number in range(len(logits)):
        row = logits[number]
        members = row[start:stop]
        for j in range(len(own)):
            own[j] = members[j]
        # Shifted by their own peak, far classmates cannot underflow.
        own_peak, own_sum = _exponentiate(own, offsets[start:stop])
        peak, total = _exponentiate(row, offsets)
        likelihood += own_peak - peak + math.log(own_sum / total)
        ratio = total / own_sum
        for j in range(len(own)):
            members[j] -= own[j] * ratio
        factors[number] = 1 / total
    return likelihood


@compiled(nogil=True, fastmath=True)
def _exponentiate(row: np.ndarray, offsets: np.ndarray) -> tuple[float, float]:
    """Replace the row by exp(row + offsets − their peak); return the peak and the sum."""
    # LLVM vectorises many running maxima, but not a single one.
    peaks = np.full(LANES, row[0] + offsets[0])
    for first in range(0, len(row), LANES):
        part, shifts = row[first : first + LANES], offsets[first : first + LANES]
        for j in range(len(part)):
            peaks[j] = max(peaks[j], part[j] + shifts[j])
    peak, total = peaks.max(), row.dtype.type(0)
    for j in range(len(row)):
        logit = max(row[j] + offsets[j] - peak, LOWEST_LOGIT)
        row[j] = exp32(logit) if row.itemsize == 4 else math.exp(logit)
        total += row[j]
    return peak, total


@compiled(fastmath=True)
def exp32(x: np.float32) -> np.float32:
    """2ᵏ·eʳ for |x| < 87, to single precision. A call to libm's exp would not be vectorised."""
    k = np.int32(np.ceil(x * LOG2_E - HALF))
    rest, series = x - np.float32(k) * LN_2, np.float32(0)
    for coefficient in TAYLOR:
        series = series * rest + coefficient
    return series * np.int32((k + 127) << 23).view(np.float32)
