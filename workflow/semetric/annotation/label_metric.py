"""One label's metric: weights u and v and a bias b, by logistic likelihood on pairs.

The likelihood is concave in (u, b) and in v but not in both, so they ascend in turn.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, softmax

from semetric.annotation.annotator import Sample
from semetric.annotation.pairs import NONE, TYPICAL_BANDWIDTH, PairDistances, neighbourhood_pairs

MOST_PAIRS = 6_000
MOST_POSITIVES = 200
FEWEST_NEGATIVES = 250
VOTE_TRUST = 0.8
ROUNDS = 2
STEPS = 8


@dataclass
class Pairs:
    rows: np.ndarray
    similar: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray  # added to each pair's logit


def fit_label_metric(
    sample: Sample, label: int, start: dict[str, np.ndarray], rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """A label without both kinds of pair keeps the global metric `start`."""
    settings = sample.recipe.lsdm
    pairs = (_paper_pairs if settings.pairs == "paper" else _label_pairs)(sample, label, rng)
    u, v, b = start["u"].astype(float), start["v"].astype(float), 0.0
    if pairs.similar.any() and not pairs.similar.all():
        distances = PairDistances(sample.corpus, pairs.rows)
        likelihood = Likelihood(distances, pairs, u, v, settings.shrink_u, settings.shrink_v)
        parts = distances(v)
        before = pairs.weights @ (u @ parts)
        for _ in range(ROUNDS):
            v = ascend(partial(likelihood.of_v, u=u), v)
            parts = distances(v)
            u = ascend(partial(likelihood.of_u, parts=parts), u)
        b = likelihood.best_bias(u @ parts)
        if settings.equal_scale:
            after = pairs.weights @ (u @ parts)
            u, v = (u * before / after, v) if after > 1e-3 * before else (start["u"], start["v"])
    return {"u": u.astype(np.float32), "v": v.astype(np.float32), "b": np.array(b)}


@dataclass
class Likelihood:
    """Equation 4 for p = σ(b − w·D + offset), less penalties for leaving the global metric."""

    distances: PairDistances
    pairs: Pairs
    global_u: np.ndarray
    global_v: np.ndarray
    shrink_u: float
    shrink_v: float

    def of_distances(self, fused: np.ndarray, b: float) -> tuple[float, np.ndarray]:
        """The log likelihood and its slope in each pair's distance, which is −w·(r − p).

        The paper's equation 5 lacks this minus sign.
        """
        logits, pairs = b - TYPICAL_BANDWIDTH * fused + self.pairs.offsets, self.pairs
        value = pairs.weights @ (pairs.similar * logits - np.logaddexp(0, logits))
        return value, -TYPICAL_BANDWIDTH * pairs.weights * (pairs.similar - expit(logits))

    def best_bias(self, fused: np.ndarray) -> float:
        """Where as many pairs are expected to be similar as are."""
        logits, pairs = self.pairs.offsets - TYPICAL_BANDWIDTH * fused, self.pairs
        bounds = -logits.max() - 40, -logits.min() + 40
        return brentq(lambda b: pairs.weights @ (pairs.similar - expit(b + logits)), *bounds)

    def of_u(self, u: np.ndarray, parts: np.ndarray) -> tuple[float, np.ndarray]:
        """With the bias at its best, where its own slope is zero."""
        value, slopes = self.of_distances(u @ parts, self.best_bias(u @ parts))
        change = u - self.global_u
        return value - self.shrink_u * change @ change / 2, parts @ slopes - self.shrink_u * change

    def of_v(self, v: np.ndarray, u: np.ndarray) -> tuple[float, np.ndarray]:
        parts = self.distances(v)
        value, slopes = self.of_distances(u @ parts, self.best_bias(u @ parts))
        gradient, change = self.distances.pull_back(np.outer(u, slopes), parts), v - self.global_v
        return value - self.shrink_v * change @ change / 2, gradient - self.shrink_v * change


def ascend(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], x: np.ndarray
) -> np.ndarray:
    """Gradient ascent projected onto x ≥ 0, with Barzilai and Borwein's step size."""
    value, gradient = objective(x)
    step = 0.1 / max(np.abs(gradient).max(), 1e-12)
    for _ in range(STEPS):
        trial = np.maximum(x + step * gradient, 0)
        trial_value, trial_gradient = objective(trial)
        if trial_value < value:
            step /= 4
            continue
        moved = trial - x
        if (curvature := moved @ (gradient - trial_gradient)) > 0:
            step = moved @ moved / curvature
        x, value, gradient = trial, trial_value, trial_gradient
    return x


def _paper_pairs(sample: Sample, label: int, rng: np.random.Generator) -> Pairs:
    corpus, found, ratio = sample.corpus, sample.neighbourhoods, sample.recipe.ratio
    anchors = rng.permutation(corpus.clusters[label])
    sizes = corpus.labels[anchors].sum(axis=1) * found.nearest.shape[2] * (1 + ratio)
    anchors = anchors[np.cumsum(sizes) - sizes < MOST_PAIRS]
    rows, similar = neighbourhood_pairs(corpus, found, anchors, ratio, rng)
    return Pairs(rows, similar, np.ones(len(rows)), np.zeros(len(rows)))


def _label_pairs(sample: Sample, label: int, rng: np.random.Generator) -> Pairs:
    """The pairs that tagging will meet: an image, and its nearest images that carry the label.

    They are similar if the image carries it too. Images that are easily mistaken are drawn more
    often and weighted less. The offset makes a distance count relative to the image's other
    neighbours, as it does in a vote.
    """
    found, carries = sample.neighbourhoods, sample.corpus.labels[:, label]
    positives = min(carries.sum(), MOST_POSITIVES)
    appeal = np.where(carries, 0, np.exp(found.log_shares[:, label] / 2) + 1e-9)
    appeal = appeal / max(appeal.sum(), 1e-30) + 0.25 / len(appeal)
    negatives = max(FEWEST_NEGATIVES, sample.recipe.ratio * positives)
    probabilities = np.where(
        carries, positives / max(carries.sum(), 1), np.minimum(negatives * appeal, 1)
    )
    anchors = np.flatnonzero(rng.random(len(probabilities)) < probabilities)

    nearest = found.nearest[anchors, label]
    real = nearest != NONE
    anchor, _ = np.nonzero(real)
    rows = np.column_stack([anchors[anchor], nearest[real]])
    shares = softmax(
        np.where(real, -TYPICAL_BANDWIDTH * found.distances[anchors, label], -1e9), axis=1
    )
    weights = shares[real] / probabilities[rows[:, 0]]
    # Under the global metric, every pair of an anchor has the logit of its whole vote.
    own = TYPICAL_BANDWIDTH * found.distances[anchors, label][real]
    vote = found.log_shares[:, label][rows[:, 0]]
    return Pairs(rows, carries[rows[:, 0]], weights, own + VOTE_TRUST * vote)
