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

    def means(axis: int) -> tuple[float, float]:
        right, true, given = (a.sum(axis=axis) for a in (hits, truth, predicted))
        if not true.any():
            return 0.0, 0.0
        right, given, true = right[true > 0], given[true > 0], true[true > 0]
        precision, recall = np.mean(right / np.maximum(given, 1)), np.mean(right / true)
        return 100 * float(precision), 100 * float(recall)

    (precision, recall), (image_precision, image_recall) = means(0), means(1)
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if precision else 0.0,
        "n_plus": int(hits.any(axis=0).sum()),
        "image_precision": image_precision,
        "image_recall": image_recall,
    }
