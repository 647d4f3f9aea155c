"""The images that a model learns from, as it keeps them: ids, labels and descriptors, no pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.classification.novelty import Novelty
from semetric.dataset.columns import Columns
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError
from semetric.learners.look import Look
from semetric.neighbours import Index

RETUNE_GROWTH = 1.5  # an update chooses settings again once the images have grown by this factor
MOST_NOVELTY_IMAGES = 5_000


@dataclass(frozen=True)
class TrainingSet:
    items: Columns
    validation: np.ndarray  # the images that settings are chosen on; the last fit sees them too
    descriptors: list[Descriptor] = field(default_factory=list)
    vectors: list[np.ndarray] = field(default_factory=list)  # for each descriptor, a row per image
    complete: bool = True  # not so from format 1, which kept only what its answers need

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: np.ndarray) -> "TrainingSet":
        vectors = [part[rows] for part in self.vectors]
        return replace(
            self, items=self.items[rows], validation=self.validation[rows], vectors=vectors
        )

    @property
    def feature(self) -> str:
        return "+".join(descriptor.name for descriptor in self.descriptors)

    @cached_property
    def seen(self) -> np.ndarray:
        """A mask of the images whose labels a descriptor learned from, and which it flatters."""
        known = {digest for d in self.descriptors if d.seen is not None for digest in d.seen}
        return np.array([digest in known for digest in self.items.digests], bool)

    def position(self, feature: str) -> int:
        return [descriptor.name for descriptor in self.descriptors].index(feature)

    @cached_property
    def look(self) -> Look:
        """By the descriptors that show the whole picture, and never learned from labels."""
        unfit = [
            number
            for number, own in enumerate(self.descriptors)
            if own.seen is not None or own.name == "size" or own.is_centre
        ]
        return Look.of(self.vectors, unfit if len(unfit) < len(self.descriptors) else ())

    @cached_property
    def looks(self) -> np.ndarray:
        return self.look(self.vectors)

    @cached_property
    def index(self) -> Index:
        return Index(self.looks)

    def look_alikes(
        self, vectors: Sequence[np.ndarray], count: int, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and squared distances of the images that look most alike, outside the `groups`."""
        if not len(self):
            return np.zeros((len(vectors[0]), 0), int), np.zeros((len(vectors[0]), 0))
        apart = None if groups is None else (groups, self.items.groups)
        return self.index.nearest(self.look(vectors), count, apart)

    def look_alike_groups(self, labels: np.ndarray) -> np.ndarray:
        """The groups, joined by look and capture time. Those that the user named stay as they are.

        `labels` has a class for each image, or is a mask of images × keywords.
        """
        from semetric.learners.look_alikes import look_alike_groups  # answers need no scipy

        items = self.items
        if not self.vectors or not len(self):
            return items.groups
        is_named = items.group_names != ""
        return look_alike_groups(self.looks, labels, items.groups, items.shots, is_named)

    def novelty(self, rows: np.ndarray, doubts: np.ndarray) -> Novelty:
        """Calibrated on these left-out rows, each against the images outside its group."""
        some = np.random.default_rng(0).permutation(len(rows))[:MOST_NOVELTY_IMAGES]
        vectors, groups = [v[rows[some]] for v in self.vectors], self.items.groups[rows[some]]
        return Novelty.of(np.hstack([self.look_alikes(vectors, 1, groups)[1], doubts[some]]))

    def require_complete(self, to: str) -> None:
        if not self.complete:
            raise InputError(
                f"this model comes from format 1, which lacks the training data to {to}. "
                "Make it again with `semetric fit` or `semetric run`"
            )
