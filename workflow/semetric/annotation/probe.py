"""The baseline that users would pick: a logistic regression for each keyword."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from semetric.annotation.annotator import Annotator, Sample
from semetric.annotation.corpus import Images
from semetric.annotation.settings import Setting
from semetric.annotation.standardising import fit_standardising, standardised
from semetric.learners.grid_walk import Point, walk_downhill
from semetric.learners.pca import fit_pca
from semetric.learners.preparation import MOST_COMPONENTS, WHITENINGS

STRENGTHS = 10 ** np.arange(-1, 4.1, 0.5)  # scikit-learn's C, for rows of unit length
FOLDS = 5
MAX_ITER = 300


class Probe(Annotator):
    """Whitening and C have the lowest log loss on the validation images. Then all images count."""

    def learn(self, sample: Sample) -> None:
        corpus, targets = self.corpus, self.corpus.indicators
        assert corpus.images.groups is not None and sample.corpus.images.rows is not None
        self.state["centres"], self.state["spreads"] = fit_standardising(corpus)
        parts = standardised(corpus, self.state, corpus.images).features
        sizes = [np.full(part.shape[1], part.var(axis=0).sum() ** 0.5 + 1e-9) for part in parts]
        scale = 1 / np.concatenate(sizes, dtype=np.float32)  # features weigh alike
        X = np.hstack(parts) * scale
        pca, variances = fit_pca(X, MOST_COMPONENTS)
        components, tuning = pca(X), np.isin(np.arange(len(X)), sample.corpus.images.rows)

        def stretch(point: Point) -> np.ndarray:
            factors = (variances / variances.mean() + 1) ** (-WHITENINGS[point[0]] / 2)
            return (factors / np.sqrt(np.sum(variances * factors**2))).astype(np.float32)

        def fit(point: Point, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
            inputs = components[rows] * stretch(point)
            weights, offsets = fit_logistic(inputs, targets[rows], STRENGTHS[point[1]])
            return stretch(point)[:, None] * weights, offsets

        def outputs(point: Point, rows: np.ndarray) -> np.ndarray:
            weights, offsets = fit(point, ~rows)
            return components[rows] @ weights + offsets

        @cache
        def log_loss(point: Point) -> float:
            logits = outputs(point, ~tuning)
            return float(np.sum(np.logaddexp(0, logits) - targets[~tuning] * logits)) / len(logits)

        best = walk_downhill(log_loss, (0, len(STRENGTHS) // 2), (len(WHITENINGS), len(STRENGTHS)))
        groups = np.unique(corpus.images.groups, return_inverse=True)[1]
        folds = sample.rng.permutation(groups.max() + 1)[groups] % FOLDS
        self.state["left_out"] = np.empty_like(targets)
        for fold in np.unique(folds):
            self.state["left_out"][folds == fold] = outputs(best, folds == fold)
        weights, offsets = fit(best, slice(None))
        weights = pca.matrix @ weights
        self.state["weights"] = scale[:, None] * weights
        self.state["offsets"] = offsets - pca.mean @ weights

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        if images.rows is None:
            inputs = np.hstack(standardised(self.corpus, self.state, images).features)
            logits = inputs @ self.state["weights"] + self.state["offsets"]
        else:
            logits = self.state["left_out"][images.rows]
        return (expit(logits) for _ in settings)

    def by_voters(self, chosen: Setting) -> dict[int, Setting]:
        return {}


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
