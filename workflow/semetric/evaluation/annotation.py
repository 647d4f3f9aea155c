"""A tagger's answers on a set of images, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semetric.annotation.scores import annotation_scores, as_mask, weighted_f1
from semetric.annotation.settings import State, Validation
from semetric.evaluation.intervals import Interval, resampled_interval

PROTOCOLS = ("independent", "batch")


@dataclass(frozen=True)
class Tagged:
    ids: np.ndarray
    links: np.ndarray
    labels: np.ndarray  # the tagger's keywords, then those that only the truth has
    frequencies: np.ndarray  # training images per keyword
    truth: np.ndarray  # images × labels
    tags: dict[str, np.ndarray]  # by protocol, each image's five
    confidence: np.ndarray

    def given(self, protocol: str) -> np.ndarray:
        return as_mask(self.tags[protocol], len(self.labels))

    def scores(self, protocol: str) -> dict[str, float]:
        return annotation_scores(self.truth, self.given(protocol))


@dataclass(frozen=True)
class Neighbour:
    id: str
    distances: dict[str, float]  # under each of its keywords


@dataclass(frozen=True)
class Example:
    """For the paper's Figure 1."""

    query: int
    neighbours: list[Neighbour]


@dataclass(frozen=True)
class Annotations(Tagged):
    """One run of the grid."""

    validation: Validation
    state: State
    examples: list[Example]


def f1_interval(
    ours: Sequence[Tagged], protocol: str, theirs: Sequence[Tagged] | None = None
) -> Interval:
    """The mean F1 over seeds or, with `theirs` on the same images, its lead over them."""
    ends = np.cumsum([len(tagged.ids) for tagged in ours])[:-1]

    def mean_f1(seeds: Sequence[Tagged], draws: np.ndarray) -> np.ndarray:
        each = zip(seeds, np.split(draws, ends, axis=1), strict=True)
        return np.mean(
            [weighted_f1(t.truth, t.given(protocol), drawn) for t, drawn in each], axis=0
        )

    return resampled_interval(
        np.concatenate([tagged.links for tagged in ours]),
        lambda draws: mean_f1(ours, draws) - (mean_f1(theirs, draws) if theirs else 0),
    )
