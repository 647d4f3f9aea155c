"""Precision and recall of predicted tags, per label as in the paper, and per image."""

import numpy as np

TAGS = 5


def top_tags(scores: np.ndarray) -> np.ndarray:
    """Each row's five best labels, best first."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :TAGS]


def as_mask(tags: np.ndarray, labels: int) -> np.ndarray:
    mask = np.zeros((len(tags), labels), bool)
    np.put_along_axis(mask, tags, True, axis=1)
    return mask


def annotation_scores(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Scores in percent, from boolean images × labels arrays.

    Means run over the labels (or images) with some true tag, since recall is undefined for the
    rest. A label that is never predicted has precision 0.
    """
    hits = truth & predicted

    by_label, by_image = (
        _means(*(mask.sum(axis=axis) for mask in (hits, truth, predicted))) for axis in (0, 1)
    )
    (precision, recall), (image_precision, image_recall) = (
        map(float, by_label),
        map(float, by_image),
    )
    return {
        "precision": precision,
        "recall": recall,
        "f1": float(_f1(*by_label)),
        "n_plus": int(hits.any(axis=0).sum()),
        "image_precision": image_precision,
        "image_recall": image_recall,
    }


def weighted_f1(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The F1 for each row of `weights`, which says how often each image counts."""
    return _f1(*_means(*(weights @ mask for mask in (truth & predicted, truth, predicted))))


def _means(right: np.ndarray, true: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall, over the last axis."""
    counted = np.maximum(np.count_nonzero(true, axis=-1), 1)
    precision, recall = (np.sum(right / np.maximum(total, 1), axis=-1) for total in (given, true))
    return 100 * precision / counted, 100 * recall / counted


def _f1(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-30)
