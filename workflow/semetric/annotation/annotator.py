"""What all annotators share: learning, choosing settings on validation images, and tagging."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np

from semetric.annotation import protocols
from semetric.annotation.corpus import Corpus, Images, Metric
from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.settings import State, TaggerRecipe, Validation
from semetric.neighbours import smallest

MOST_LEVEL_IMAGES = 4_000

Setting = tuple[int, float]  # a neighbourhood size and a bandwidth


@dataclass
class Sample:
    """What metrics are learned from: the training images outside the validation part."""

    corpus: Corpus
    found: Neighbourhoods | None  # for the methods that learn from pairs
    rng: np.random.Generator
    recipe: TaggerRecipe

    @property
    def neighbourhoods(self) -> Neighbourhoods:
        assert self.found, "a method that learns from pairs needs on_pairs in the registry"
        return self.found


@dataclass
class Annotator:
    corpus: Corpus
    state: State = field(default_factory=lambda: State())

    sizes: ClassVar[tuple[int, ...]]
    bandwidths: ClassVar[tuple[float, ...]] = (0.0,)

    def learn(self, sample: Sample) -> None:
        """Fit weights into `state`. Methods on the base metric have none."""

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        """For each setting, non-negative scores of every label for a block of images."""
        raise NotImplementedError

    @cached_property
    def metric(self) -> Metric:
        return Metric(self.corpus, self.state.get("u"), self.state.get("v"))

    def blocks(self, images: Images) -> Iterator[Images]:
        return self.metric.blocks(images)

    def sweep(self, images: Images, settings: Sequence[Setting]) -> list[np.ndarray]:
        blocks = [list(self.block_scores(block, settings)) for block in self.blocks(images)]
        return [np.concatenate(parts, dtype=np.float32) for parts in zip(*blocks, strict=True)]

    def scores(self, images: Images) -> np.ndarray:
        return self.sweep(images, [(self.state["size"], self.state["bandwidth"])])[0]

    def tags(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Tags and their confidence under the `independent` protocol."""
        return protocols.independent_tags(scores, self.state["levels"], self.state["confidence"])

    def neighbours(self, images: Images, count: int) -> np.ndarray:
        return np.concatenate(
            [smallest(self.metric(b), count)[0] for b in self.metric.blocks(images)]
        )

    def label_distances(self, image: Images, row: int) -> np.ndarray:
        """One image's distance to a training image, under each of that one's labels."""
        return np.repeat(self.metric(image)[0, row], self.corpus.labels[row].sum())

    def train(self, sample: Sample, held_out: np.ndarray) -> Validation:
        """Learn, then choose settings on the `held_out` images. Returns their validation scores."""
        self.learn(sample)
        images, truth = self.corpus.images[held_out], self.corpus.labels[held_out]
        settings = list(product(self.sizes, self.bandwidths))
        swept = self.sweep(images, settings)
        results = [protocols.validate(scores, truth) for scores in swept]
        f1 = np.reshape([result["f1"] for result in results], (len(self.sizes), -1))
        best = int(_smoothed(f1).argmax())
        self.state["size"], self.state["bandwidth"] = settings[best]

        rest = np.sort(sample.rng.permutation(np.flatnonzero(~held_out))[:MOST_LEVEL_IMAGES])
        rest_scores, scores = self.scores(self.corpus.images[rest]), swept[best]
        levels = protocols.fit_levels(rest_scores, self.corpus.labels[rest], scores, truth)
        self.state["levels"] = levels
        self.state["confidence"] = protocols.fit_confidence(scores, levels, truth)
        by_size = results[best % len(self.bandwidths) :: len(self.bandwidths)]
        independent = protocols.validate(scores / levels, truth, batch=False)["f1"]
        return Validation(
            {"batch": results[best]["f1"], "independent": independent},
            [{"size": s, **r} for s, r in zip(self.sizes, by_size, strict=True)],
        )


def _smoothed(grid: np.ndarray) -> np.ndarray:
    """Each cell blended with those beside it: a lone peak on so few images is mostly luck."""
    padded = np.pad(grid, 1, mode="edge")
    return 4 * grid + padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
