"""What a classification method is given, and what it returns."""

from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace

import numpy as np

from semetric.classification.recipe import Optimiser
from semetric.learners.grid_walk import Settings
from semetric.learners.projection import Projection


@dataclass
class Notes:
    """What a method chose, and how its descent went."""

    settings: Settings = field(default_factory=dict)
    stop_reason: str = ""
    solver: str = ""
    objective_trace: list[float] = field(default_factory=list)
    validation_trace: list[float] = field(default_factory=list)


@dataclass
class Problem:
    """Training images only. Classes are numbered from 0, and each has a row or a `text`."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    validation: np.ndarray  # mask of the rows to validate on
    similarity: np.ndarray | None
    rng: np.random.Generator
    training: Optimiser = field(default_factory=Optimiser)
    checkpoint: MutableMapping[str, np.ndarray] | None = None
    kept: Settings = field(default_factory=dict)  # an earlier fit's choices, not to be made again
    prepared: bool = False  # X is a fused feature, whose weights must stay
    text: np.ndarray | None = None  # rows × classes: each image's score for each class's name

    def __getitem__(self, rows: np.ndarray) -> "Problem":
        X, y, groups, validation = (v[rows] for v in (self.X, self.y, self.groups, self.validation))
        text = None if self.text is None else self.text[rows]
        return replace(self, X=X, y=y, groups=groups, validation=validation, text=text)


@dataclass
class Space:
    projection: Projection
    reference: np.ndarray  # the training images in this space
    prototypes: np.ndarray  # a point per class
    validation_reference: (
        np.ndarray
    )  # the training images, placed by a fit that never saw the `left_out` ones
    left_out: np.ndarray
    validation_prototypes: np.ndarray
    notes: Notes = field(default_factory=Notes)
    by_outputs: bool = False  # a dimension is a class's ridge output, and needs no neighbours

    def left_out_places(self, rows: np.ndarray) -> np.ndarray:
        """Of these `left_out` rows. A large space `by_outputs` places no others."""
        if len(self.validation_reference) < len(self.left_out):
            return self.validation_reference[(self.left_out.cumsum() - 1)[rows]]
        return self.validation_reference[rows]


def class_means(Z: np.ndarray, y: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    own, count = y[rows], y.max() + 1
    sums = np.column_stack([np.bincount(own, column[rows], count) for column in Z.T])
    return (sums / np.bincount(own, minlength=count)[:, None]).astype(np.float32)
