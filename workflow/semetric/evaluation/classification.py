"""How right the answers are, and how bad the mistakes."""

from dataclasses import dataclass

import numpy as np

from semetric.classification.space import Notes
from semetric.classification.voting import TOP
from semetric.evaluation.retrieval import Retrieval
from semetric.taxonomy.graph import Taxonomy


@dataclass(frozen=True)
class Predictions:
    """A classifier's answers on a set of images. Classes are positions among its labels."""

    ids: np.ndarray
    groups: np.ndarray
    truth: np.ndarray
    ranking: np.ndarray  # the five best answers
    confidence: np.ndarray
    costs: np.ndarray
    backoff_curve: np.ndarray  # in the grid: accuracy and specificity at each penalty
    scores: dict[str, float]
    notes: Notes
    retrieval: dict[str, Retrieval]  # in the grid: by "space" and by "meaning"

    @property
    def right(self) -> np.ndarray:
        return self.ranking[:, 0] == self.truth


def classification_scores(
    truth: np.ndarray, ranking: np.ndarray, likeliest: np.ndarray, taxonomy: Taxonomy
) -> dict[str, float]:
    """Scores of `ranking` (rows × classes, best first). Accuracies are in percent.

    Top-5 accuracy asks for the five `likeliest`, where a ranking by cost favours close relatives.
    """
    top = ranking[:, :TOP]
    right = top[:, 0] == truth
    costs = 1 - taxonomy.similarity("lcs")[truth, top[:, 0]]
    ancestor_heights = -taxonomy.best_shared(-taxonomy.heights)
    np.fill_diagonal(ancestor_heights, 0)
    heights = ancestor_heights[truth[:, None], top]
    sizes = np.bincount(truth)
    scores = {
        "accuracy": 100 * right.mean(),
        "hierarchical_cost": costs.mean(),
        "mistake_severity": costs[~right].mean() if not right.all() else 0,
        "macro_accuracy": 100 * np.mean(np.bincount(truth, right)[sizes > 0] / sizes[sizes > 0]),
        "top5_accuracy": 100 * (likeliest[:, :TOP] == truth[:, None]).any(axis=1).mean(),
        "ancestor_height": heights[:, 0].mean(),
        "ancestor_height_top5": heights.mean(),
    }
    return {name: float(value) for name, value in scores.items()}


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """Mean gap between confidence and accuracy, in percent, over equal-width bins."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(100 * np.abs(np.bincount(which, confidence - right)).sum() / len(right))
