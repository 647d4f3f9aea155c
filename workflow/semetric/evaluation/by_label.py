"""Scores of each class or keyword."""

import numpy as np
import pandas as pd

from semetric.annotation.scores import average_precisions, counts
from semetric.evaluation.annotation import KEYWORDS, Tagged
from semetric.evaluation.classification import Predictions


def class_scores(predictions: Predictions, labels: np.ndarray) -> pd.DataFrame:
    """With the class that each is most often mistaken for."""
    truth, answers, right = predictions.truth, predictions.ranking[:, 0], predictions.right
    tallies = (
        np.bincount(values, minlength=len(labels)) for values in (truth, answers, truth[right])
    )
    table = _met(_scores(labels, *tallies), "images", "predicted")
    mistakes = pd.Series(labels[answers[~right]], labels[truth[~right]], dtype=object)
    commonest = mistakes.groupby(level=0).agg(lambda taken: taken.mode().iloc[0])
    return table.assign(taken_for=[commonest.get(label, "") for label in table["label"]])


def keyword_scores(tagged: Tagged) -> pd.DataFrame:
    """Of the five tags and then, in the columns `keyword_…`, of the keywords that hold."""
    tags, holding = (
        _scores(tagged.labels, true, given, right)
        for right, true, given in (
            counts(tagged.truth, tagged.given(kind)) for kind in ("independent", KEYWORDS)
        )
    )
    table = tags.join(holding.drop(columns=["label", "images"]).add_prefix("keyword_"))
    table["average_precision"] = average_precisions(tagged.truth, tagged.probabilities)
    return _met(table, "images", "predicted", "keyword_predicted")


def _met(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return table[table[list(columns)].any(axis=1)].reset_index(drop=True)


def _scores(
    labels: np.ndarray, images: np.ndarray, predicted: np.ndarray, hits: np.ndarray
) -> pd.DataFrame:
    """In percent. A label without images has no recall; one never predicted has precision 0."""
    table = pd.DataFrame({"label": labels, "images": images, "predicted": predicted})
    table["precision"] = 100 * hits / np.maximum(predicted, 1)
    table["recall"] = 100 * hits / np.where(images, images, np.nan)
    table["f1"] = 200 * hits / np.maximum(images + predicted, 1)
    return table
