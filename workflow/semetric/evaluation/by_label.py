"""Scores of each class or keyword."""

import numpy as np
import pandas as pd

from semetric.evaluation.annotation import Tagged
from semetric.evaluation.classification import Predictions


def class_scores(predictions: Predictions, labels: np.ndarray) -> pd.DataFrame:
    """With the class that each is most often mistaken for."""
    truth, answers, right = predictions.truth, predictions.ranking[:, 0], predictions.right
    counts = (
        np.bincount(values, minlength=len(labels)) for values in (truth, answers, truth[right])
    )
    table = _scores(labels, *counts)
    mistakes = pd.Series(labels[answers[~right]], labels[truth[~right]], dtype=object)
    commonest = mistakes.groupby(level=0).agg(lambda taken: taken.mode().iloc[0])
    return table.assign(taken_for=[commonest.get(label, "") for label in table["label"]])


def keyword_scores(tagged: Tagged) -> pd.DataFrame:
    given = tagged.given("independent")
    masks = tagged.truth, given, tagged.truth & given
    return _scores(tagged.labels, *(mask.sum(axis=0) for mask in masks))


def _scores(
    labels: np.ndarray, images: np.ndarray, predicted: np.ndarray, hits: np.ndarray
) -> pd.DataFrame:
    """In percent. A label without images has no recall; one never predicted has precision 0."""
    table = pd.DataFrame({"label": labels, "images": images, "predicted": predicted})
    table["precision"] = 100 * hits / np.maximum(predicted, 1)
    table["recall"] = 100 * hits / np.where(images, images, np.nan)
    table["f1"] = 200 * hits / np.maximum(images + predicted, 1)
    return table[images + predicted > 0].reset_index(drop=True)
