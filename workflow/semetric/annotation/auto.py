"""Two-pass votes, kernel ridge votes, or a blend: whichever does best on validation images.

In kernel ridge every training image votes too, but with a weight that discounts its near-copies.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

import numpy as np

from semetric.annotation.annotator import Annotator, Sample
from semetric.annotation.corpus import Corpus, Images, WeightedMetric
from semetric.annotation.pairs import TYPICAL_BANDWIDTH
from semetric.annotation.settings import Setting
from semetric.annotation.standardising import fit_standardising, standardised, standardised_corpus
from semetric.annotation.votes import decay, neighbourhood_votes, shares
from semetric.learners.ridge import fit_ridge, left_out_by_penalty

LANDMARKS = 5_000
TUNING_IMAGES = 1_500
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0)
SWEEPS = 3


class Auto(Annotator):
    sizes = (2, 4, 8)
    bandwidths = (0.0, 0.15, 0.3, 0.5, 1.0)  # here, the two-pass votes' share in the blend

    def learn(self, sample: Sample) -> None:
        self.state["centres"], self.state["spreads"] = fit_standardising(self.corpus)
        some = np.sort(sample.rng.permutation(len(sample.corpus))[:TUNING_IMAGES])
        if "penalty" not in self.state:  # an update keeps them
            tuning = standardised_corpus(sample.corpus[some], self.state)
            self.state["gammas"], self.state["penalty"] = _tune(tuning)
        gammas, penalty = self.state["gammas"], self.state["penalty"]
        landmarks = np.sort(sample.rng.permutation(len(self.corpus))[:LANDMARKS])
        self.state["u"], self.state["landmarks"] = gammas / gammas.mean(), landmarks
        images = self.corpus.images
        assert images.groups is not None
        gram = np.concatenate(
            [self._kernel(b) for b in self.to_landmarks.blocks(images[landmarks])]
        )

        def kernel_rows(rows: np.ndarray) -> np.ndarray:
            return gram[rows] if len(gram) == len(images) else self._kernel(images[rows])

        self.state["weights"], self.state["left_out"] = fit_ridge(
            kernel_rows, penalty * gram, self.corpus.indicators, images.groups
        )

    @cached_property
    def to_landmarks(self) -> WeightedMetric:
        return WeightedMetric(
            standardised_corpus(self.corpus, self.state), rows=self.state["landmarks"]
        )

    def _kernel(self, images: Images) -> np.ndarray:
        images = standardised(self.corpus, self.state, images)
        terms = _exponents(self.to_landmarks, self.corpus.kinds, images)
        return decay(reduce(np.add, map(np.multiply, self.state["gammas"], terms)), 1.0)

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        if images.rows is None:
            ridge = self._kernel(images) @ self.state["weights"]
        else:
            ridge = self.state["left_out"][images.rows]
        ridge = np.maximum(ridge, 1e-6)
        sizes = sorted({size for size, share, _ in settings if share})
        votes = {}
        if sizes:
            two_pass = [Setting(size, TYPICAL_BANDWIDTH) for size in sizes]
            found = neighbourhood_votes(self.corpus, self.metric(images), two_pass, relative=True)
            votes = dict(zip(sizes, found, strict=True))
        for size, share, _ in settings:
            yield ridge ** (1 - share) * votes[size] ** share if share else ridge

    def for_tags(self, scores: np.ndarray) -> np.ndarray:
        return shares(scores)

    def by_voters(self, chosen: Setting) -> dict[int, Setting]:
        return {}


def _exponents(metric: WeightedMetric, kinds: list[str], images: Images) -> Iterator[np.ndarray]:
    """Each feature's distance with a mean near 1, squared if Euclidean, for a Gaussian kernel."""
    for kind, part in zip(kinds, metric.by_feature(images), strict=True):
        part *= len(kinds)
        yield np.square(part, out=part) if kind == "l2" else part


def _tune(corpus: Corpus) -> tuple[np.ndarray, float]:
    """Kernel widths and the penalty, by leave-one-out error. Rare labels count more."""
    terms = np.array(list(_exponents(WeightedMetric(corpus), corpus.kinds, corpus.images)))
    targets, groups = corpus.indicators, corpus.images.groups
    assert groups is not None
    emphasis = 1 / np.sqrt(1 + targets.sum(axis=0))

    def error(gammas: np.ndarray) -> tuple[float, float]:
        gram = decay(np.tensordot(gammas, terms, 1), 1.0)
        outputs = left_out_by_penalty(gram, targets, groups, PENALTIES)
        errors = [((np.maximum(o, 0) - targets) ** 2).sum(axis=0) @ emphasis for o in outputs]
        return float(min(errors)), PENALTIES[int(np.argmin(errors))]

    gammas = np.full(len(terms), 1.5 / len(terms), np.float32)
    best = error(gammas)
    for _ in range(SWEEPS):
        before = best
        for feature in np.eye(len(terms), dtype=np.float32):
            for factor in (2.5, 0.4):
                if (trial := error(gammas * factor**feature))[0] < best[0]:
                    gammas, best = gammas * factor**feature, trial
                    break
        if best == before:
            break
    return gammas, best[1]
