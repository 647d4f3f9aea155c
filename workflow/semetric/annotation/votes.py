"""How much a neighbour counts."""

import numpy as np


def shares(votes: np.ndarray) -> np.ndarray:
    return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-30)


def decay(distances: np.ndarray, bandwidth: float | np.ndarray) -> np.ndarray:
    """exp(−bandwidth·distance), kept clear of denormal numbers."""
    return np.exp(np.maximum(-bandwidth * distances, np.float32(-60)))
