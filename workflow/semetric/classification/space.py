"""What a classification method is given, and what it returns."""

from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from semetric.learners.projection import Projection


@dataclass
class Problem:
    """Training images only. Classes are numbered from 0, and each has at least one row."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    held_out: np.ndarray  # mask of the rows to validate on
    similarity: np.ndarray | None
    rng: np.random.Generator
    settings: dict[str, Any] = field(default_factory=dict)
    checkpoint: MutableMapping[str, np.ndarray] | None = None


@dataclass
class Space:
    projection: Projection
    reference: np.ndarray  # the training images in this space
    prototypes: np.ndarray  # a point per class
    trial: np.ndarray  # the training images, placed by a fit that never saw the `unseen` ones
    unseen: np.ndarray
    trial_prototypes: np.ndarray
    notes: dict[str, Any] = field(default_factory=dict)


def class_means(Z: np.ndarray, y: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    sums = np.zeros((y.max() + 1, Z.shape[1]))
    np.add.at(sums, y[rows], Z[rows])
    return (sums / np.bincount(y[rows], minlength=len(sums))[:, None]).astype(np.float32)
