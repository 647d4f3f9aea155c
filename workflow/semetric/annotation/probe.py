"""A logistic regression per keyword: the baseline that users would pick, and part of `auto`."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from semetric.annotation.annotator import Annotator, Sample
from semetric.annotation.corpus import Corpus, Images
from semetric.annotation.settings import Setting
from semetric.annotation.standardising import fit_standardising, standardised
from semetric.blocks import with_progress
from semetric.learners.grid_walk import Point, walk_downhill
from semetric.learners.pca import fit_pca
from semetric.learners.preparation import MOST_COMPONENTS, WHITENINGS

STRENGTHS = 10 ** np.arange(-1, 4.1, 0.5)  # scikit-learn's C, for rows of unit length
FOLDS = 5
MAX_ITER = 300

Linear = tuple[np.ndarray, np.ndarray]  # weights and offsets


class Probe(Annotator):
    """Its features weigh alike."""

    heeds_look_alikes = True

    def learn(self, sample: Sample) -> None:
        self.state["centres"], self.state["spreads"] = fit_standardising(self.corpus)
        learn_probe(self, sample, np.ones(len(self.corpus.kinds)))

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        return iter([probe_probabilities(self, images)] * len(settings))

    def by_voters(self, chosen: Setting) -> dict[int, Setting]:
        return {}


def learn_probe(annotator: Annotator, sample: Sample, emphases: np.ndarray) -> None:
    """Into the annotator's state. Each feature's variance is in proportion to its emphasis.

    Whitening and C have the lowest log loss on the first fold, unless the state has them.
    """
    corpus, state, targets = annotator.corpus, annotator.state, annotator.corpus.indicators
    parts = standardised(corpus, state, corpus.images).features
    scale = np.concatenate(
        [
            np.full(part.shape[1], np.sqrt(emphasis / (part.var(axis=0).sum() + 1e-18)), np.float32)
            for part, emphasis in zip(parts, emphases, strict=True)
        ]
    )
    X = np.hstack([part for part, emphasis in zip(parts, emphases, strict=True) if emphasis])
    X *= scale[used := scale > 0]
    pca, variances = fit_pca(X, MOST_COMPONENTS)
    components = pca(X)

    def fit(whitening: float, C: float, rows: np.ndarray | slice) -> Linear:
        stretch = (variances / variances.mean() + 1) ** (-whitening / 2)
        stretch = (stretch / np.sqrt(np.sum(variances * stretch**2))).astype(np.float32)
        weights, offsets = fit_logistic(components[rows] * stretch, targets[rows], C)
        return stretch[:, None] * weights, offsets

    folds = [_folds(own, sample) for own in (corpus, corpus.apart)[: len(corpus.groupings)]]

    @cache
    def logits(whitening: float, C: float, grouping: int, fold: int) -> np.ndarray:
        weights, offsets = fit(whitening, C, folds[grouping] != fold)
        return components[folds[grouping] == fold] @ weights + offsets

    def log_loss(point: Point) -> float:
        found = logits(WHITENINGS[point[0]], STRENGTHS[point[1]], len(folds) - 1, 0)
        losses = np.logaddexp(0, found) - targets[folds[-1] == 0] * found
        return float(losses[corpus.apart.judges[folds[-1] == 0]].sum(axis=1).mean())

    if "probe_settings" not in state:
        best = walk_downhill(log_loss, (0, len(STRENGTHS) // 2), (len(WHITENINGS), len(STRENGTHS)))
        state["probe_settings"] = {"whitening": WHITENINGS[best[0]], "C": float(STRENGTHS[best[1]])}
    whitening, C = (state["probe_settings"][name] for name in ("whitening", "C"))
    for grouping, into in enumerate((state, annotator.left_out_apart)[: len(folds)]):
        into["probe_left_out"] = left_out = np.empty_like(targets)
        numbers = np.unique(folds[grouping]).tolist()
        for fold in with_progress(numbers, len(numbers), "folds of the probe"):
            left_out[folds[grouping] == fold] = logits(whitening, C, grouping, fold)
    weights, offsets = fit(whitening, C, slice(None))
    weights = pca.matrix @ weights
    state["probe_weights"] = np.zeros((len(scale), targets.shape[1]), np.float32)
    state["probe_weights"][used] = scale[used, None] * weights
    state["probe_offsets"] = offsets - pca.mean @ weights


def probe_probabilities(annotator: Annotator, images: Images) -> np.ndarray:
    """Images × labels. A training image has those of the fit without its fold."""
    state = annotator.state
    if "probe_weights" in state:
        fitted = state["probe_weights"], state["probe_offsets"], state["probe_left_out"]
    else:
        fitted = state["weights"], state["offsets"], state["left_out"]
    weights, offsets, left_out = fitted
    if images.rows is not None:
        return expit(left_out[images.rows])
    inputs = np.hstack(standardised(annotator.corpus, state, images).features)
    return expit(inputs @ weights + offsets)


def _folds(corpus: Corpus, sample: Sample) -> np.ndarray:
    """Whole groups, in folds of equal size. Images that can judge come first."""
    _, first, groups, sizes = np.unique(
        corpus.groups, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((sample.rng.random(len(sizes)), ~corpus.judges[first]))
    starts = np.empty_like(sizes)
    starts[order] = np.cumsum(sizes[order]) - sizes[order]
    return (FOLDS * starts // len(corpus))[groups]


def fit_logistic(X: np.ndarray, targets: np.ndarray, C: float) -> tuple[np.ndarray, np.ndarray]:
    """Weights and offsets of scikit-learn's `LogisticRegression`, for all columns at once."""
    rates = (targets.sum(axis=0) + 0.5) / (len(X) + 1)
    # Each unknown is measured by its curvature at the start, or rare keywords would take long.
    spread = np.outer(np.append(np.sum(X**2, axis=0), len(X)), rates * (1 - rates))
    spread[:-1] += 1 / C
    units = (spread**-0.5).astype(np.float32)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        unknowns = flat.reshape(units.shape).astype(np.float32) * units
        weights = unknowns[:-1]
        logits = X @ weights + unknowns[-1]
        small = np.exp(-np.minimum(np.abs(logits), 60))
        errors = np.where(logits > 0, 1, small) / (1 + small) - targets
        value = np.sum(np.maximum(logits, 0) + np.log1p(small) - targets * logits, dtype=float)
        gradient = np.vstack([X.T @ errors + weights / np.float32(C), errors.sum(axis=0)])
        return value + np.sum(weights**2, dtype=float) / (2 * C), (gradient * units).ravel()

    start = np.zeros(units.shape)
    start[-1] = np.log(rates / (1 - rates)) / units[-1]
    options = {"maxiter": MAX_ITER, "ftol": 1e-6, "maxcor": 5}
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options).x
    unknowns = found.reshape(units.shape).astype(np.float32) * units
    return unknowns[:-1], unknowns[-1]
