"""TagProp (Guillaumin et al.): neighbour weights from learned feature weights, by likelihood."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from semetric.annotation.annotator import Annotator, Sample
from semetric.annotation.corpus import FAR, Images, WeightedMetric
from semetric.annotation.settings import Setting
from semetric.neighbours import smallest

NEIGHBOURS = 200
MOST_ANCHORS = 4_000
EPSILON = 1e-3
START = 15.0
ROUNDS = 3
SIGMOID_RIDGE = 1e-7


class TagProp(Annotator):
    sizes = (10, 25, 50, 100, NEIGHBOURS)

    def learn(self, sample: Sample) -> None:
        self._fit_weights(Likelihood.of(sample))

    def _fit_weights(self, likelihood: "Likelihood") -> None:
        start = self.state.get("weights", np.full(len(self.corpus.kinds), START))
        sigmoids = self.state.get("sigmoids")
        self.state["weights"] = _minimise(lambda w: likelihood.of_weights(w, sigmoids), start, 15)

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        found, parts = _nearest_by_feature(self.metric, images)
        for size, *_ in settings:
            weights = softmax(-parts[:, :size] @ self.state["weights"], axis=1)
            votes = _votes(found[:, :size], weights, self.corpus.indicators)
            # Less the chance at no vote, or a label without votes would peak on every image.
            sigmoids = self.state.get("sigmoids")
            floor = _probabilities(np.zeros(votes.shape[1]), sigmoids)
            yield np.maximum(_probabilities(votes, sigmoids) - floor, 0)


class SigmaTagProp(TagProp):
    """Adds a sigmoid per label, fitted in alternation with the weights."""

    def learn(self, sample: Sample) -> None:
        likelihood = Likelihood.of(sample)
        labels = self.corpus.labels.shape[1]
        for _ in range(ROUNDS):
            self._fit_weights(likelihood)
            votes = likelihood.votes(self.state["weights"])[1]
            start = self.state.get("sigmoids", np.repeat([5.0, -1.0], labels))
            self.state["sigmoids"] = likelihood.best_sigmoids(votes, start)


class Likelihood:
    """Leave-one-out log loss, with positives weighted 1/n⁺ and negatives 1/n⁻."""

    def __init__(
        self, found: np.ndarray, parts: np.ndarray, truth: np.ndarray, labels: np.ndarray
    ) -> None:
        self.found, self.parts, self.truth, self.labels = found, parts, truth, labels
        self.costs = np.where(truth, 1 / max(truth.sum(), 1), 1 / max((~truth).sum(), 1))
        self.neighbour_of, self.label_of = sparse.csr_array(labels)[found.ravel()].nonzero()

    @classmethod
    def of(cls, sample: Sample) -> "Likelihood":
        corpus, metric = sample.corpus, WeightedMetric(sample.corpus)
        anchors = corpus[np.sort(sample.rng.permutation(len(corpus))[:MOST_ANCHORS])]
        blocks = [_nearest_by_feature(metric, block) for block in metric.blocks(anchors.images)]
        found, parts = map(np.concatenate, zip(*blocks, strict=True))
        return cls(found, parts.astype(float), anchors.labels, corpus.indicators)

    def votes(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = softmax(-self.parts @ weights, axis=1)
        return shares, _votes(self.found, shares, self.labels)

    def of_weights(
        self, weights: np.ndarray, sigmoids: np.ndarray | None
    ) -> tuple[float, np.ndarray]:
        shares, votes = self.votes(weights)
        p = np.clip(_probabilities(votes, sigmoids), 1e-12, 1 - 1e-12)
        slope = (1 - EPSILON) / (p * (1 - p)) if sigmoids is None else np.split(sigmoids, 2)[0]
        by_vote = self.costs * (p - self.truth) * slope
        carried = by_vote[self.neighbour_of // shares.shape[1], self.label_of]
        by_share = np.bincount(self.neighbour_of, carried, shares.size).reshape(shares.shape)
        by_logit = shares * (by_share - (shares * by_share).sum(axis=1, keepdims=True))
        loss = -np.sum(self.costs * np.log(np.where(self.truth, p, 1 - p)))
        return float(loss), -np.tensordot(by_logit, self.parts, 2)

    def of_sigmoids(self, votes: np.ndarray, sigmoids: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, offsets = np.split(sigmoids, 2)
        logits = slopes * votes + offsets
        errors = self.costs * (expit(logits) - self.truth)
        loss = np.sum(self.costs * (np.logaddexp(0, logits) - self.truth * logits))
        gradient = np.concatenate([(errors * votes).sum(axis=0), errors.sum(axis=0)])
        penalty = SIGMOID_RIDGE * sigmoids
        return float(loss + penalty @ sigmoids / 2), gradient + penalty

    def best_sigmoids(self, votes: np.ndarray, sigmoids: np.ndarray) -> np.ndarray:
        """Damped Newton steps: labels are independent, so each has its own 2 × 2 system."""
        loss, gradient = self.of_sigmoids(votes, sigmoids)
        for _ in range(12):
            p = _probabilities(votes, sigmoids)
            aa, ab, bb = ((self.costs * p * (1 - p) * votes**n).sum(axis=0) for n in (2, 1, 0))
            aa, bb, (a, b) = aa + SIGMOID_RIDGE, bb + SIGMOID_RIDGE, np.split(gradient, 2)
            step = np.ravel(np.array([bb * a - ab * b, aa * b - ab * a]) / (aa * bb - ab**2))
            for trial in (sigmoids - step / 2**halvings for halvings in range(8)):
                if (result := self.of_sigmoids(votes, trial))[0] < loss:
                    sigmoids, (loss, gradient) = trial, result
                    break
        return sigmoids


def _nearest_by_feature(metric: WeightedMetric, images: Images) -> tuple[np.ndarray, np.ndarray]:
    """The nearest images under the base metric, and their distance by each feature."""
    parts = list(metric.by_feature(images))
    found, near = smallest(metric.fuse(iter(parts), images), NEIGHBOURS)
    chosen = np.stack([np.take_along_axis(part, found, axis=1) for part in parts], axis=2)
    chosen[near >= FAR] = FAR
    return found, chosen


def _votes(found: np.ndarray, shares: np.ndarray, labels: np.ndarray) -> np.ndarray:
    starts = np.arange(0, found.size + 1, found.shape[1])
    shape = (len(found), len(labels))
    return sparse.csr_array((shares.ravel(), found.ravel(), starts), shape) @ labels


def _probabilities(votes: np.ndarray, sigmoids: np.ndarray | None) -> np.ndarray:
    if sigmoids is None:
        return EPSILON / 2 + (1 - EPSILON) * votes
    slopes, offsets = np.split(sigmoids, 2)
    return expit(slopes * votes + offsets)


def _minimise(loss: Callable, start: np.ndarray, steps: int) -> np.ndarray:
    bounds = [(1e-3, None)] * len(start)
    options = {"maxiter": steps, "gtol": 1e-7}
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
