"""What a classification method is given, and what it returns."""

from collections.abc import MutableMapping
from dataclasses import dataclass, field

import numpy as np

from semetric.classification.recipe import Training
from semetric.learners.projection import Projection

Settings = dict[str, str | int | float]


@dataclass
class Notes:
    """What a method chose, and how its descent went."""

    settings: Settings = field(default_factory=dict)
    stop_reason: str = ""
    solver: str = ""
    objective_trace: list[float] = field(default_factory=list)
    held_out_trace: list[float] = field(default_factory=list)


@dataclass
class Problem:
    """Training images only. Classes are numbered from 0, and each has a row or a `text`."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    held_out: np.ndarray  # mask of the rows to validate on
    similarity: np.ndarray | None
    rng: np.random.Generator
    training: Training = field(default_factory=Training)
    checkpoint: MutableMapping[str, np.ndarray] | None = None
    kept: Settings = field(default_factory=dict)  # an earlier fit's choices, not to be made again
    prepared: bool = False  # X is a fused feature, whose weights must stay
    text: np.ndarray | None = None  # rows × classes: each image's score for each class's name


@dataclass
class Space:
    projection: Projection
    reference: np.ndarray  # the training images in this space
    prototypes: np.ndarray  # a point per class
    trial: np.ndarray  # the training images, placed by a fit that never saw the `unseen` ones
    unseen: np.ndarray
    trial_prototypes: np.ndarray
    notes: Notes = field(default_factory=Notes)
    by_outputs: bool = False  # a dimension is a class's ridge output, and needs no neighbours


def class_means(Z: np.ndarray, y: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    sums = np.zeros((y.max() + 1, Z.shape[1]))
    np.add.at(sums, y[rows], Z[rows])
    return (sums / np.bincount(y[rows], minlength=len(sums))[:, None]).astype(np.float32)
