"""When a model's figures must rest on images that were left out with their look-alikes."""

import numpy as np

LARGE_GAP, SMALL_GAP = 0.05, 0.02
STANDARD_ERRORS = 2


def clear_gap(score: float, score_apart: float) -> bool:
    """Whether a share falls by much, or by a little that still doubles the errors."""
    return score - score_apart > min(LARGE_GAP, max(SMALL_GAP, 1 - score))


def differ_clearly(groups: np.ndarray, right: np.ndarray, right_apart: np.ndarray) -> bool:
    """Whether the gap is clear, and more than chance among these groups of look-alikes."""
    if not len(groups) or not clear_gap(right.mean(), right_apart.mean()):
        return False
    losses = right.astype(float) - right_apart
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A large group pulls the mean its way, so its residual looks smaller than it is.
    sums = np.bincount(group, losses - losses.mean()) / np.maximum(1 - sizes / len(group), 1e-9)
    return bool(losses.sum() > STANDARD_ERRORS * np.linalg.norm(sums))
