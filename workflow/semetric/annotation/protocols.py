"""Making label scores comparable: within a batch, or for an image on its own."""

import numpy as np

from semetric.annotation.scores import annotation_scores, as_mask, top_tags

BATCH = 500  # the validation batch, as large as Corel 5K's test set
SHUFFLES = 3
EXPONENTS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25)
TINY = 1e-30


def batch_scores(scores: np.ndarray) -> np.ndarray:
    """Each label's scores over its highest in the batch, as the public 2PKNN code has it."""
    return scores / np.maximum(scores.max(axis=0), TINY)


def validate(scores: np.ndarray, truth: np.ndarray, batch: bool = True) -> dict[str, float]:
    """Mean scores over random batches of validation images."""
    rng, count = np.random.default_rng(0), max(1, round(len(scores) / BATCH))
    results = []
    for _ in range(SHUFFLES if count > 1 else 1):
        for rows in np.array_split(rng.permutation(len(scores)), count):
            tags = top_tags(batch_scores(scores[rows]) if batch else scores[rows])
            results.append(annotation_scores(truth[rows], as_mask(tags, truth.shape[1])))
    return {name: float(np.mean([result[name] for result in results])) for name in results[0]}


def fit_levels(
    training_scores: np.ndarray, training_truth: np.ndarray, scores: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """A divisor per label that stands in for the batch's maximum, so no batch is needed.

    It is a high quantile of the leave-one-out `training_scores`, to the power that does best on
    validation images. A learned metric inflates its own positives, so the negatives alone
    are tried too.
    """
    quantile = 1 - 1 / BATCH
    peaks = [
        np.quantile(values, quantile, axis=0)
        for values in (training_scores, np.where(training_truth, 0, training_scores))
    ]
    floor = max(1e-3 * float(np.median(peaks[0])), TINY**0.5)
    levels = [np.maximum(peak, floor) ** power for peak in peaks for power in EXPONENTS]
    return max(levels, key=lambda level: validate(scores / level, truth, batch=False)["f1"])


def fit_confidence(scores: np.ndarray, levels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Logistic weights that predict whether one of an image's five tags is right."""
    tags = top_tags(scores / levels)
    evidence = _evidence(scores, levels, tags).reshape(-1, 3)
    right = np.take_along_axis(truth, tags, axis=1).ravel()
    weights = np.zeros(3)
    for _ in range(25):  # Newton's method, with a unit ridge
        p = 1 / (1 + np.exp(-np.clip(evidence @ weights, -30, 30)))
        hessian = (evidence.T * (p * (1 - p))) @ evidence + np.eye(3)
        weights -= np.linalg.solve(hessian, evidence.T @ (p - right) + weights)
    return weights


def label_chances(scores: np.ndarray, levels: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Images × labels: the chance that each label holds."""
    logits = confidence[0] + confidence[1] * np.log(scores + 1e-9) + confidence[2] * np.log(levels)
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def independent_tags(
    scores: np.ndarray, levels: np.ndarray, confidence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each image's tags, surest first, and the chance that each is right."""
    tags = top_tags(scores / levels)
    chances = np.take_along_axis(label_chances(scores, levels, confidence), tags, axis=1)
    order = np.argsort(-chances, axis=1, kind="stable")
    return np.take_along_axis(tags, order, axis=1), np.take_along_axis(chances, order, axis=1)


def _evidence(scores: np.ndarray, levels: np.ndarray, tags: np.ndarray) -> np.ndarray:
    chosen = np.log(np.take_along_axis(scores, tags, axis=1) + 1e-9)
    return np.stack([np.ones_like(chosen), chosen, np.log(levels[tags])], axis=2, dtype=float)
