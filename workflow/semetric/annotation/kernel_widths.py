"""A kernel width for each feature, and ridge's penalty, by the error on left-out images."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from semetric.annotation.corpus import Corpus, Images, WeightedMetric
from semetric.annotation.votes import decay
from semetric.learners.grid_walk import Point, walk_downhill
from semetric.learners.kernel_trial import LeftOutRidge

TUNING_IMAGES = 1_500
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0)
USUAL_WIDTH = 1.5  # of all features together
FACTORS = 2.0 ** np.arange(-5, 5)
LEAST_GAIN = 1e-3  # of the error. A feature that gains less is dropped


def exponents(metric: WeightedMetric, kinds: list[str], images: Images) -> Iterator[np.ndarray]:
    """Each feature's distance with a mean near 1, squared if Euclidean, for a Gaussian kernel."""
    for kind, part in zip(kinds, metric.by_feature(images), strict=True):
        part *= len(kinds)
        yield np.square(part, out=part) if kind == "l2" else part


def tuning_rows(corpus: Corpus, usable: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Of the `usable` rows or, where a descriptor saw some, half of them from those it did not."""
    if corpus.judges.all():
        return np.sort(rng.permutation(usable)[:TUNING_IMAGES])
    judges, others = (rng.permutation(np.flatnonzero(m)) for m in (corpus.judges, ~corpus.judges))
    return np.sort(np.concatenate([judges[: TUNING_IMAGES // 2], others])[:TUNING_IMAGES])


@dataclass
class KernelTrial:
    """Exact kernel ridge on a few images, whose features are standardised."""

    corpus: Corpus

    @cached_property
    def terms(self) -> np.ndarray:
        corpus = self.corpus
        return np.array(list(exponents(WeightedMetric(corpus), corpus.kinds, corpus.images)))

    @cached_property
    def ridge(self) -> LeftOutRidge:
        return LeftOutRidge(self.corpus.indicators, self.corpus.groups)

    def left_out(self, gammas: np.ndarray, penalty: float) -> np.ndarray:
        """Each image's outputs from a fit without its group."""
        exponent = np.tensordot(gammas.astype(self.terms.dtype), self.terms, 1)
        return self.ridge(decay(exponent, 1.0), penalty)

    def error(self, gammas: np.ndarray, penalty: float) -> float:
        """The logarithm of the squared error, in which rare labels count more."""
        targets, judges = self.corpus.indicators, self.corpus.judges
        misses = (np.maximum(self.left_out(gammas, penalty), 0) - targets)[judges]
        return float(np.log((misses**2).sum(axis=0) @ (1 + targets.sum(axis=0)) ** -0.5 + 1e-9))

    def best(self) -> tuple[np.ndarray, float]:
        """The widths, which are 0 for features that do not help, and the penalty."""
        count, usual = len(self.terms), FACTORS.tolist().index(1)
        kept = np.ones(count, bool)

        def settings(point: Point, kept: np.ndarray) -> tuple[np.ndarray, float]:
            """A point has the penalty, a factor for all widths, and one for each."""
            gammas = kept * USUAL_WIDTH / count * FACTORS[point[1]] * FACTORS[list(point[2:])]
            return gammas.astype(np.float32), PENALTIES[point[0]]

        @cache
        def remembered(gammas: tuple[float, ...], penalty: float) -> float:
            return self.error(np.array(gammas), penalty)

        def error(point: Point, kept: np.ndarray = kept) -> float:
            gammas, penalty = settings(point, kept)
            return remembered(tuple(gammas), penalty)

        sizes = len(PENALTIES), *[len(FACTORS)] * (count + 1)
        point = walk_downhill(error, (len(PENALTIES) // 2, *[usual] * (count + 1)), sizes)
        for feature in np.argsort(point[2:], kind="stable")[:-1]:
            without = kept & (np.arange(count) != feature)
            kept[feature] = error(point) < error(point, without) - LEAST_GAIN
        return settings(point, kept)
