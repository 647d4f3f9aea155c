"""Two models' scores on the same images, and their paired difference with its 95% interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from semetric.annotation.scores import set_f1
from semetric.evaluation.annotation import KEYWORDS, Tagged, f1_interval
from semetric.evaluation.intervals import (
    Z,
    class_mean_interval,
    paired_interval,
    resampled_interval,
)
from semetric.splits import independent_count


class Difference(NamedTuple):
    this: float
    other: float
    difference: float
    low: float
    high: float


def mean_difference(groups: np.ndarray, this: np.ndarray, other: np.ndarray) -> Difference:
    """Of a score that each image has."""
    return Difference(this.mean(), other.mean(), *paired_interval(groups, this - other))


def class_mean_difference(
    groups: np.ndarray, truth: np.ndarray, this: np.ndarray, other: np.ndarray
) -> Difference:
    classes = np.unique(truth, return_inverse=True)[1]
    ours, theirs = (class_mean_interval(groups, classes, own).value for own in (this, other))
    return Difference(ours, theirs, *class_mean_interval(groups, classes, this - other))


def f1_differences(this: Tagged, other: Tagged) -> dict[str, Difference]:
    """The F1 of the five tags, and the micro F1 of the keywords that hold."""
    return {
        score: Difference(
            f1_interval([this], protocol).value,
            f1_interval([other], protocol).value,
            *f1_interval([this], protocol, [other]),
        )
        for score, protocol in (("f1", "independent"), ("micro_f1", KEYWORDS))
    }


def recall_differences(
    groups: np.ndarray, truth: np.ndarray, this: np.ndarray, other: np.ndarray
) -> pd.DataFrame:
    """For each class, in percent, from masks of the images that each model has right.

    Half an image is added to each kind of agreement and disagreement (Agresti and Min, 2005), so
    that two images of two do not pass for certainty.
    """
    rows = {}
    for label in sorted(set(truth)):
        own = truth == label
        ours, theirs, count = this[own], other[own], independent_count(groups[own])
        won, lost = count * (ours & ~theirs).mean(), count * (theirs & ~ours).mean()
        lead, centre = ours.mean() - theirs.mean(), (won - lost) / (count + 2)
        margin = Z * (won + lost + 1 - (won - lost) * centre) ** 0.5 / (count + 2)
        ends = np.clip([min(centre - margin, lead), max(centre + margin, lead)], -1, 1)
        rows[label] = [own.sum(), *100 * np.array([ours.mean(), theirs.mean(), lead, *ends])]
    return _by_label(rows)


def keyword_differences(this: Tagged, other: Tagged) -> pd.DataFrame:
    """For each keyword that some image has, in F1. The two taggers must share their `labels`."""

    def difference(column: int) -> list[float]:
        true, given = this.truth[:, column], [own.keywords[:, column] for own in (this, other)]

        def f1(draws: np.ndarray, own: np.ndarray) -> np.ndarray:
            return set_f1(draws @ (true & own), draws @ true, draws @ own)

        lead = resampled_interval(this.groups, lambda d: f1(d, given[0]) - f1(d, given[1]))
        scores = (float(f1(np.ones(len(true)), own)) for own in given)
        return [true.sum(), *scores, *lead.within(-100, 100)]

    return _by_label(
        {this.labels[n]: difference(n) for n in np.flatnonzero(this.truth.any(axis=0)).tolist()}
    )


def _by_label(rows: dict[str, list[float]]) -> pd.DataFrame:
    columns = ["images", *Difference._fields]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="label"), columns)
