"""A space where each class has a code, related classes have close codes, and images go to theirs.

The map is ridge regression, linear or through an RBF kernel. Training images are placed by their
leave-one-out outputs, so they scatter around the codes as new images will.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import sparse

from semetric.learners.calibration import fit_sharpness, output_evidence, softmax
from semetric.learners.grid_walk import Point, Settings, walk_downhill
from semetric.learners.label_text import text_weights
from semetric.learners.preparation import preparations, usual_whitening
from semetric.learners.projection import Projection, rbf
from semetric.learners.ridge import fit_ridge, left_out_by_penalty
from semetric.splits import has_classmates, stratified_sample

LANDMARKS = 5_000
TUNING_ROWS = 2_000
MOST_COPIED_ROWS = 50_000
FEWEST_TO_TUNE_ON = 10
USUAL_PENALTY = 0.1
PULL_TO_USUAL = 0.3  # what a tenfold penalty must gain, in one image's Brier score
MOST_SEMANTIC_SHARE = 0.9
GAMMAS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)


@dataclass
class Embedding:
    projection: Projection
    reference: np.ndarray
    apart: np.ndarray  # the same rows, each placed without its look-alikes too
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
    prepared: bool = False,
    text: np.ndarray | None = None,
    placed: np.ndarray | None = None,
    alike: np.ndarray | None = None,
    judges: np.ndarray | None = None,
) -> Embedding:
    """Every setting is chosen by its leave-one-out loss on the training rows, unless `kept`.

    `text` has each row's score for each class's name, and may know classes that y lacks. With the
    mask `placed`, all rows are learned from, but the reference holds those alone. Settings are
    chosen on the rows in the mask `judges`, each left out with its group in `alike`.
    """
    alike = groups if alike is None else alike
    judges = np.ones(len(y), bool) if judges is None else judges
    groupings = np.array([groups] if np.array_equal(groups, alike) else [groups, alike])
    classes = y.max() + 1 if text is None else text.shape[1]
    ones = np.ones(len(y), np.float32)
    targets = sparse.csr_array((ones, y, np.arange(len(y) + 1)), (len(y), classes))
    targets = targets if text is None else np.hstack([targets.toarray(), text])
    choices, rows = preparations(X, prepared), stratified_sample(y, TUNING_ROWS, rng)
    if kept and "penalty" in kept:
        whitening, gamma, penalty = (
            float(kept.get(n, 1)) for n in ("whitening", "gamma", "penalty")
        )
    else:
        sample = X[rows], y[rows], alike[rows], judges[rows]
        whitening, gamma, penalty = _tune(choices, *sample, kernel)

    projection = prepare = choices[whitening]
    # A prepared copy of many rows would be large.
    inputs = prepare(X).__getitem__ if len(X) <= MOST_COPIED_ROWS else lambda r: prepare(X[r])
    if kernel:
        chosen = inputs(np.sort(rng.permutation(len(X))[:landmarks]))
        projection = replace(projection, landmarks=chosen, gamma=gamma)
        weights, outputs = fit_ridge(
            lambda rows: rbf(inputs(rows), chosen, gamma),
            penalty * rbf(chosen, chosen, gamma),
            targets,
            groupings,
            placed,
        )
    else:
        ridge = penalty * np.eye(prepare(X[:1]).shape[1])
        weights, outputs = fit_ridge(inputs, ridge, targets, groupings, placed)

    settings: Settings = {"whitening": whitening, "penalty": penalty}
    rows = np.arange(len(y)) if placed is None else np.flatnonzero(placed)
    if text is not None:
        text, judged = text[rows], (has_classmates(y, alike) & judges)[rows]
        outputs, unexplained = outputs[..., :classes], text - outputs[..., classes:]
        sizes = np.bincount(y)
        corrected, plain = text_weights(text, outputs[-1], unexplained[-1], y[rows], judged, sizes)
        weights = weights[:, :classes] - corrected * weights[:, classes:]
        outputs = outputs + corrected * unexplained + plain * text
        settings["text_weight"] = round(corrected + plain, 4)
    share, codes = _codes(outputs[-1, judges[rows]], y[rows][judges[rows]], similarity)
    settings["semantic_share"] = round(share, 3)
    settings |= {"gamma": gamma} if kernel else {}
    projection, places = replace(projection, readout=weights @ codes), outputs @ codes
    return Embedding(projection, places[0], places[-1], codes, settings)


def left_out_loss(
    gram: np.ndarray, y: np.ndarray, groups: np.ndarray, judged: np.ndarray
) -> tuple[float, float]:
    """Kernel ridge's least Brier score on the `judged` rows, and the penalty that gives it.

    Log loss is ruled by the unlikely classes, and would choose a smoother fit than accuracy does.
    Classes without a second image are judged as one, so that large classes must keep clear of them.
    """
    is_known, sizes = has_classmates(y, groups), np.bincount(y)
    if np.sum(judged & is_known) < FEWEST_TO_TUNE_ON:
        return 0.0, USUAL_PENALTY
    pool, truth = np.bincount(y, is_known) == 0, y[judged]
    size = np.broadcast_to(np.log(np.maximum(sizes, 1)), (len(truth), len(sizes)))
    targets, losses = np.eye(len(sizes), dtype=np.float32)[y], []
    for penalty, outputs in zip(
        PENALTIES, left_out_by_penalty(gram, targets, groups, PENALTIES), strict=True
    ):
        evidence = np.array([size, *output_evidence(outputs[judged])])
        sharpness, _ = fit_sharpness(evidence, truth, 0, pool)
        errors = softmax(np.tensordot(sharpness, evidence, 1)) - targets[judged]
        squares = np.sum(errors[:, ~pool] ** 2) + np.sum(errors[:, pool].sum(axis=1) ** 2)
        # Where every fit is right, a needless penalty would still weaken the smallest classes.
        losses.append(
            float(squares + PULL_TO_USUAL * np.log10(penalty / USUAL_PENALTY) ** 2) / len(truth)
        )
    return min(losses), PENALTIES[int(np.argmin(losses))]


def _tune(
    choices: dict[float, Projection],
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    judges: np.ndarray,
    kernel: bool,
) -> tuple[float, float, float]:
    """Whitening and kernel width, with the best penalty for each."""
    powers, gammas = list(choices), GAMMAS if kernel else (1.0,)

    @cache
    def best_at(point: Point) -> tuple[float, float]:
        inputs = choices[powers[point[0]]](X)
        gram = rbf(inputs, inputs, gammas[point[1]]) if kernel else inputs @ inputs.T
        return left_out_loss(gram, y, groups, judges)

    start = usual_whitening(X, len(powers)), gammas.index(0.5 if kernel else 1.0)
    best = walk_downhill(lambda point: best_at(point)[0], start, (len(powers), len(gammas)))
    return powers[best[0]], gammas[best[1]], best_at(best)[1]


def _codes(
    outputs: np.ndarray, y: np.ndarray, similarity: np.ndarray | None
) -> tuple[float, np.ndarray]:
    """Unit codes whose inner products are (1 − share)·I + share·similarity."""
    identity = np.eye(outputs.shape[1], dtype=np.float32)
    if similarity is None or not len(y):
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
