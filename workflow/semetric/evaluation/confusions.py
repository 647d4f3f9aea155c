"""One run's answers, taken apart: which classes it confuses, and how far it can be trusted."""

import numpy as np
import pandas as pd

from semetric.evaluation.classification import Predictions
from semetric.neighbours import nearest

CONFIDENCE_EDGES = [0, 50, 70, 90, 100]
MISTAKES_FIRST = 3


def confusions(found: Predictions) -> pd.DataFrame:
    """A row per true class and answer, the commonest first. `back` counts the other way round."""
    cells = _cells(found).value_counts(sort=False).sort_index()
    table = cells.rename("images").reset_index()
    table["share"] = 100 * table["images"] / np.bincount(found.truth)[table["truth"]]
    table["back"] = cells.reindex(cells.index.swaplevel(), fill_value=0).to_numpy()
    return table.sort_values(["images", "share"], ascending=False, ignore_index=True)


def confused_pairs(found: Predictions) -> pd.DataFrame:
    """A row per two classes, in their commoner direction, sorted by the sum of `both` ways."""
    table = confusions(found).query("truth != answer")
    ends = np.sort(table[["truth", "answer"]].to_numpy(), axis=1)
    table = table[~pd.DataFrame(ends).duplicated().to_numpy()]
    table = table.assign(both=table["images"] + table["back"])
    return table.sort_values("both", ascending=False, kind="stable", ignore_index=True)


def most_confused_classes(found: Predictions, count: int) -> list[int]:
    """All `count` classes, those of the most confused pairs first."""
    paired = confused_pairs(found)[["truth", "answer"]].to_numpy().ravel().tolist()
    return list(dict.fromkeys([*paired, *range(count)]))


def by_confidence(found: Predictions) -> pd.DataFrame:
    """A row per band of confidence, in percent, the surest first."""
    edges, confidence = np.array(CONFIDENCE_EDGES), 100 * found.confidence
    answers = pd.DataFrame({"confidence": confidence, "accuracy": 100.0 * found.right})
    bands = answers.groupby(np.searchsorted(edges[1:-1], confidence, "right"))
    table = bands.mean().assign(images=bands.size())
    table["share"] = 100 * table["images"] / len(answers)
    return table.assign(low=edges[table.index], high=edges[table.index + 1])[::-1]


def badness(found: Predictions) -> np.ndarray:
    """Highest for mistakes that are confident, and far from the truth in the taxonomy."""
    return ~found.right * (found.costs + 1e-3) * found.confidence


def spread_over_cells(found: Predictions) -> np.ndarray:
    """All rows, so that any first part of them covers the confusion matrix, the mistakes best."""
    cells = _cells(found).sample(frac=1, random_state=0).groupby(["truth", "answer"])["truth"]
    wait = (cells.cumcount() + 0.5) / np.sqrt(cells.transform("size"))
    wait = wait.sort_index().to_numpy() * np.where(found.right, MISTAKES_FIRST, 1)
    return np.argsort(wait, kind="stable")


def misleading_looks(looks: np.ndarray, truth: np.ndarray) -> list[int]:
    """An image, a classmate far from it, and a near image of another class. Or else none."""
    strangers, gaps = (found[:, 0] for found in nearest(looks, looks, 1, (truth, truth)))
    for row in np.argsort(gaps, kind="stable").tolist():
        apart = np.where(truth == truth[row], ((looks - looks[row]) ** 2).sum(axis=1), 0)
        if apart.max() > gaps[row]:
            return [row, int(apart.argmax()), int(strangers[row])]
    return []


def _cells(found: Predictions) -> pd.DataFrame:
    return pd.DataFrame({"truth": found.truth, "answer": found.ranking[:, 0]})
