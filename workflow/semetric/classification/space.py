"""What a classification method is given, and what it returns."""

from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace

import numpy as np

from semetric.classification.recipe import Optimiser
from semetric.learners.grid_walk import Settings
from semetric.learners.projection import Projection
from semetric.splits import draw_validation, in_proportion

_PER_ROW = ("X", "y", "groups", "validation", "text", "alike", "seen")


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
    alike: np.ndarray | None = None  # the groups, joined where images look alike
    seen: np.ndarray | None = None  # mask of the rows that a descriptor learned from

    @property
    def look_alikes(self) -> np.ndarray:
        return self.groups if self.alike is None else self.alike

    def judges(self, groups: np.ndarray) -> np.ndarray:
        """A mask of the rows that a fit may be judged on, when these groups are left out."""
        return unseen_groups(groups, self.seen)

    def tuning_rows(self) -> np.ndarray:
        """A mask of rows to choose settings on, whose look-alikes are all inside it."""
        alike, validation = self.look_alikes, self.validation
        if not np.isin(alike[validation], alike[~validation]).any():
            return validation
        priority = in_proportion(alike, validation.mean(), self.rng.random(len(alike)))
        drawn = draw_validation(self.y, alike, validation.mean(), priority)
        return drawn if self.judges(alike).all() else validation

    def __getitem__(self, rows: np.ndarray) -> "Problem":
        per_row = {n: v[rows] for n in _PER_ROW if (v := getattr(self, n)) is not None}
        return replace(self, **per_row)


def unseen_groups(groups: np.ndarray, seen: np.ndarray | None) -> np.ndarray:
    """A mask of the rows whose whole group is new to the descriptors, which flatter the others."""
    return np.ones(len(groups), bool) if seen is None else ~np.isin(groups, groups[seen])


@dataclass
class Space:
    projection: Projection
    reference: np.ndarray  # the training images in this space
    prototypes: np.ndarray  # a point per class
    validation_reference: np.ndarray  # the same, by a fit that never saw the `left_out` ones
    left_out: np.ndarray
    validation_prototypes: np.ndarray
    notes: Notes = field(default_factory=Notes)
    by_outputs: bool = False  # a dimension is a class's ridge output, and needs no neighbours
    places: np.ndarray | None = None  # of the `left_out` rows, if not in `validation_reference`
    places_apart: np.ndarray | None = None  # the same, by fits without their look-alikes
    lone_places: np.ndarray | None = None  # of a left-out image of each class that has no other

    def apart(self, judges: np.ndarray) -> "Space":
        """The space with look-alikes left out together, judged on the rows of this mask alone."""
        rows = np.flatnonzero(self.left_out)
        places = self.left_out_places(rows) if self.places_apart is None else self.places_apart
        return replace(self, left_out=self.left_out & judges, places=places[judges[rows]])

    def left_out_places(self, rows: np.ndarray) -> np.ndarray:
        """Of these `left_out` rows. A large space `by_outputs` places no others."""
        if self.places is None and len(self.validation_reference) == len(self.left_out):
            return self.validation_reference[rows]
        places = self.validation_reference if self.places is None else self.places
        return places[(self.left_out.cumsum() - 1)[rows]]


def class_means(Z: np.ndarray, y: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    own, count = y[rows], y.max() + 1
    sums = np.column_stack([np.bincount(own, column[rows], count) for column in Z.T])
    return (sums / np.bincount(own, minlength=count)[:, None]).astype(np.float32)
