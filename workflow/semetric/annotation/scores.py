"""Scores of predicted keywords in percent, from images × labels arrays.

Means run over the labels (or images) with some true keyword, since recall is undefined for the
rest. A label that is never predicted has precision 0.
"""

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
    """The paper's scores, which are means over labels, and those over images."""
    by_label, by_image = (label_means(*counts(truth, predicted, axis)) for axis in (0, 1))
    return {name: value.item() for name, value in by_label.items()} | {
        f"image_{name}": by_image[name].item() for name in ("precision", "recall")
    }


def keyword_set_scores(
    truth: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray
) -> dict[str, float]:
    """Of the keywords that hold, however many, and of how their chances rank the images."""
    right, true, given = counts(truth, predicted)
    tested, precisions = max(np.count_nonzero(true), 1), average_precisions(truth, probabilities)
    return {
        "micro_f1": float(micro_f1(right, true, given)),
        "macro_f1": float(set_f1(right, true, given).sum() / tested),
        "micro_precision": float(100 * right.sum() / max(given.sum(), 1)),
        "micro_recall": float(100 * right.sum() / max(true.sum(), 1)),
        "mean_average_precision": float(np.nansum(precisions) / tested),
        "keywords_per_image": float(given.sum() / len(truth)),
    }


def counts(truth: np.ndarray, predicted: np.ndarray, axis: int = 0) -> list[np.ndarray]:
    """Of the right, the true and the given keywords."""
    return [mask.sum(axis=axis) for mask in (truth & predicted, truth, predicted)]


def label_means(right: np.ndarray, true: np.ndarray, given: np.ndarray) -> dict[str, np.ndarray]:
    """Over the last axis. The F1 is that of the mean precision and the mean recall."""
    counted = np.maximum(np.count_nonzero(true, axis=-1), 1)
    precision, recall = (
        100 * np.sum(right / np.maximum(total, 1), axis=-1) / counted for total in (given, true)
    )
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / np.maximum(precision + recall, 1e-30),
        "n_plus": np.count_nonzero(right, axis=-1),
    }


def set_f1(right: np.ndarray, true: np.ndarray, given: np.ndarray) -> np.ndarray:
    return 200 * right / np.maximum(true + given, 1)


def micro_f1(right: np.ndarray, true: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Of all labels' counts together, which lie along the last axis."""
    return set_f1(*(count.sum(axis=-1) for count in (right, true, given)))


def average_precisions(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Of each label, or NaN without a true image. Equal chances share the last of their places."""
    found = np.full(truth.shape[1], np.nan)
    for label in np.flatnonzero(truth.any(axis=0)):
        every, own = (
            np.sort(-probabilities[:, label]),
            np.sort(-probabilities[truth[:, label], label]),
        )
        places = [np.searchsorted(ranked, own, "right") for ranked in (own, every)]
        found[label] = 100 * np.mean(places[0] / places[1])
    return found
