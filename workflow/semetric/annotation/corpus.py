"""Tagged training images under several features, and weighted metrics over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from semetric.annotation.distances import Queries, Reference, distances
from semetric.blocks import own_threads, row_blocks, with_progress

FAR = 1e4  # the distance to oneself, when an image is left out; the mean distance is 1
SCALE_SAMPLE = 1_000


@dataclass
class Images:
    """Images to find neighbours for. Training images name their `groups`, which are left out."""

    features: list[np.ndarray]
    groups: np.ndarray | None = None
    rows: np.ndarray | None = None  # their places among all training images

    def __len__(self) -> int:
        return len(self.features[0])

    def __getitem__(self, rows: slice | np.ndarray) -> "Images":
        known = (None if values is None else values[rows] for values in (self.groups, self.rows))
        return Images([feature[rows] for feature in self.features], *known)

    @cached_property
    def queries(self) -> list[Queries]:
        return [Queries(feature) for feature in self.features]


@dataclass
class Corpus:
    images: Images
    labels: np.ndarray  # images × labels, boolean
    kinds: list[str]
    scales: np.ndarray  # divided by these, features weigh alike and sum to 1 on average
    alike: np.ndarray | None = None  # the groups, joined by look-alikes
    seen: np.ndarray | None = None  # a mask of the images that a descriptor learned from

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Corpus":
        alike, seen = (None if known is None else known[rows] for known in (self.alike, self.seen))
        return replace(
            self, images=self.images[rows], labels=self.labels[rows], alike=alike, seen=seen
        )

    @property
    def groups(self) -> np.ndarray:
        assert self.images.groups is not None
        return self.images.groups

    @cached_property
    def apart(self) -> "Corpus":
        """The same images, each of which is left out together with its look-alikes."""
        if self.alike is None:
            return self
        return replace(self, images=replace(self.images, groups=self.alike), alike=None)

    @property
    def groupings(self) -> np.ndarray:
        """A row with the groups and, if there are look-alikes, a row with those of `apart`."""
        return np.array([self.groups] if self.alike is None else [self.groups, self.alike])

    @cached_property
    def judges(self) -> np.ndarray:
        """A mask of the images that can stand for new ones: no descriptor saw their group."""
        if self.seen is None:
            return np.ones(len(self), bool)
        return ~np.isin(self.groups, self.groups[self.seen])

    @cached_property
    def clusters(self) -> list[np.ndarray]:
        """The paper's semantic clusters: each label's images."""
        return [np.flatnonzero(column) for column in self.labels.T]

    @cached_property
    def uses(self) -> tuple[np.ndarray, np.ndarray]:
        """The label and the image of every use of a label: the `clusters`, one after another."""
        labels, images = np.nonzero(self.labels.T)
        return labels.copy(), images.copy()

    @cached_property
    def indicators(self) -> np.ndarray:
        return self.labels.astype(np.float32)

    @property
    def width(self) -> int:
        return sum(feature.shape[1] for feature in self.images.features)

    def split_weights(self, v: np.ndarray) -> list[np.ndarray]:
        return np.split(v, np.cumsum([f.shape[1] for f in self.images.features])[:-1])


def scale_sample(images: int) -> np.ndarray:
    return np.unique(np.linspace(0, images - 1, SCALE_SAMPLE).astype(int))


def feature_scales(features: Sequence[np.ndarray], kinds: Sequence[str]) -> np.ndarray:
    samples = (feature[scale_sample(len(feature))] for feature in features)
    means = np.array([distances(s, s, kind).mean() for s, kind in zip(samples, kinds, strict=True)])
    return np.where(means > 1e-6, means, 1).astype(np.float32) * len(means)


class WeightedMetric:
    """Σ_f u[f]·(feature f's base distance, its dimensions weighted by v), to some corpus rows."""

    def __init__(
        self,
        corpus: Corpus,
        u: np.ndarray | None = None,
        v: np.ndarray | None = None,
        rows: np.ndarray | slice = slice(None),
    ) -> None:
        reference = corpus.images[rows]
        weights = [None] * len(corpus.kinds) if v is None else corpus.split_weights(v)
        self.groups = reference.groups
        self.factors = ((1 if u is None else u) / corpus.scales).astype(np.float32)
        self.references = list(map(Reference, reference.features, corpus.kinds, weights))

    def by_feature(self, images: Images) -> Iterator[np.ndarray]:
        for factor, reference, queries in zip(
            self.factors, self.references, images.queries, strict=True
        ):
            part = reference.distances(queries)
            part *= factor
            yield part

    def fuse(self, parts: Iterator[np.ndarray], images: Images) -> np.ndarray:
        total = next(parts).copy()
        for part in parts:
            total += part
        if images.groups is not None:
            total[images.groups[:, None] == self.groups] = FAR
        return total

    @own_threads()
    def __call__(self, images: Images) -> np.ndarray:
        return self.fuse(self.by_feature(images), images)

    def blocks(self, images: Images) -> Iterator[Images]:
        """The images, in blocks whose distances fit the memory budget."""
        widest = max(self.references[0].count, sum(f.shape[1] for f in images.features))
        blocks = row_blocks(len(images), 4 * widest)
        return (images[rows] for rows in with_progress(blocks, len(blocks), "distance blocks"))


def prepared(vectors: np.ndarray, root: bool) -> np.ndarray:
    """Square roots keep a histogram's few large bins from deciding every distance."""
    return np.sqrt(np.maximum(vectors, 0)) if root else vectors
