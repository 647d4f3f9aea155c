"""A space where each class has a code, related classes have close codes, and images go to theirs.

The map is ridge regression, linear or through an RBF kernel. Training images are placed by their
leave-one-out outputs, so they scatter around the codes as new images will.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from semetric.learners.calibration import fit_sharpness
from semetric.learners.pca import fit_pca
from semetric.learners.projection import Projection, rbf, signed_root
from semetric.learners.ridge import fit_ridge, left_out_by_penalty
from semetric.splits import stratified_sample

LANDMARKS = 5_000
TUNING_ROWS = 2_000
MOST_COMPONENTS = 1_024
MOST_SEMANTIC_SHARE = 0.9
WHITENINGS = (0.0, 0.5, 1.0)
GAMMAS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)

Settings = dict[str, str | int | float]


@dataclass
class Embedding:
    projection: Projection
    reference: np.ndarray
    codes: np.ndarray
    settings: Settings


def fit_embedding(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    similarity: np.ndarray | None,
    rng: np.random.Generator,
    kernel: bool = True,
    landmarks: int = LANDMARKS,
    kept: Settings | None = None,
) -> Embedding:
    """Every setting is chosen by leave-one-out log loss on the training rows, unless `kept`."""
    targets = np.eye(y.max() + 1, dtype=np.float32)[y]
    preparations = _preparations(X)
    rows = stratified_sample(y, TUNING_ROWS, rng)
    if kept and "penalty" in kept:
        whitening, gamma, penalty = (
            float(kept.get(n, 1)) for n in ("whitening", "gamma", "penalty")
        )
    else:
        whitening, gamma, penalty = _tune(preparations, X[rows], y[rows], groups[rows], kernel)

    projection = preparations[whitening]
    prepared = projection(X)
    if kernel:
        chosen = prepared[np.sort(rng.permutation(len(X))[:landmarks])]
        projection = replace(projection, landmarks=chosen, gamma=gamma)
        weights, outputs = fit_ridge(
            lambda rows: rbf(prepared[rows], chosen, gamma),
            penalty * rbf(chosen, chosen, gamma),
            targets,
            groups,
        )
    else:
        ridge = penalty * np.eye(prepared.shape[1])
        weights, outputs = fit_ridge(prepared.__getitem__, ridge, targets, groups)

    share, codes = _codes(outputs, y, similarity)
    settings: Settings = {"whitening": whitening, "penalty": penalty}
    settings["semantic_share"] = round(share, 3)
    settings |= {"gamma": gamma} if kernel else {}
    return Embedding(replace(projection, readout=weights @ codes), outputs @ codes, codes, settings)


def _preparations(X: np.ndarray) -> dict[float, Projection]:
    """Root (if nothing is negative), standardise, whiten to each degree, and take unit length."""
    root = bool(X.min() >= 0)
    values = signed_root(X) if root else X.copy()
    variance = values.var(axis=0)
    # Damped, or a histogram's rarest bins would outweigh the rest.
    scale = 1 / np.sqrt(variance + 0.1 * variance.mean() + 1e-30)
    values *= scale
    pca, variances = fit_pca(values, MOST_COMPONENTS)
    damped = (variances / variances.mean() + 1).astype(X.dtype)
    # In few dimensions an image's distance from the mean is too large a part of what is known.
    unit = len(variances) >= 32
    preparations = {}
    for power in WHITENINGS:
        stretch = damped ** (-power / 2)
        stretch /= np.sqrt(np.sum(variances * stretch**2))
        matrix = scale[:, None] * pca.matrix * stretch
        preparations[power] = Projection(pca.mean / scale, matrix, root, unit)
    return preparations


def _tune(
    preparations: dict[float, Projection],
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    kernel: bool,
) -> tuple[float, float, float]:
    """Walk downhill on the grid of whitening and kernel width, with the best penalty for each."""
    targets = np.eye(y.max() + 1, dtype=np.float32)[y]

    @cache
    def best_at(point: tuple[int, int]) -> tuple[float, float]:
        prepared = preparations[WHITENINGS[point[0]]](X)
        gram = rbf(prepared, prepared, GAMMAS[point[1]]) if kernel else prepared @ prepared.T
        outputs = left_out_by_penalty(gram, targets, groups, PENALTIES)
        losses = [fit_sharpness(output[None], y)[1] for output in outputs]
        return min(losses), PENALTIES[int(np.argmin(losses))]

    moves = [(1, 0), (-1, 0), (0, 1), (0, -1)] if kernel else [(1, 0), (-1, 0)]
    point, previous = (1, GAMMAS.index(1.0)), None
    while point != previous:
        previous = point
        for move in moves:
            trial = (point[0] + move[0], point[1] + move[1])
            on_grid = 0 <= trial[0] < len(WHITENINGS) and 0 <= trial[1] < len(GAMMAS)
            if on_grid and best_at(trial)[0] < best_at(point)[0] - 1e-4:
                point = trial
    return WHITENINGS[point[0]], GAMMAS[point[1]], best_at(point)[1]


def _codes(
    outputs: np.ndarray, y: np.ndarray, similarity: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """Unit codes whose inner products are (1 − share)·I + share·similarity."""
    identity = np.eye(outputs.shape[1], dtype=np.float32)
    if similarity is None:
        return 0.0, identity
    own = np.sqrt(np.maximum(similarity.diagonal(), 1e-12))
    related = np.clip((similarity + similarity.T) / 2 / np.outer(own, own), 0, 1)
    np.fill_diagonal(related, 1)
    if np.ptp(related[identity == 0]) < 1e-9:
        return 0.0, identity
    (alone, shared), _ = fit_sharpness(np.array([outputs, outputs @ related]), y)
    share = min(float(shared / (alone + shared)), MOST_SEMANTIC_SHARE)
    values, vectors = np.linalg.eigh((1 - share) * identity + share * related)
    codes = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    return share, (codes / np.linalg.norm(codes, axis=1, keepdims=True)).astype(np.float32)
