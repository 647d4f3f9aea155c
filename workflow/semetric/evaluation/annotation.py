"""A tagger's answers on a set of images, and their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from semetric.annotation.scores import (
    annotation_scores,
    as_mask,
    keyword_set_scores,
    label_means,
    micro_f1,
)
from semetric.annotation.settings import State, Validation
from semetric.evaluation.intervals import Interval, resampled_interval

PROTOCOLS = ("independent", "batch")
KEYWORDS = "keywords"


@dataclass(frozen=True)
class Tagged:
    ids: np.ndarray
    groups: np.ndarray
    labels: np.ndarray  # the tagger's keywords, then those that only the truth has
    frequencies: np.ndarray  # training images per keyword
    truth: np.ndarray  # images × labels
    tags: dict[str, np.ndarray]  # by protocol, each image's five
    keywords: np.ndarray  # images × labels: those that hold, however many
    probabilities: np.ndarray

    def given(self, protocol: str) -> np.ndarray:
        """The five tags under a protocol as a mask or, for KEYWORDS, those that hold."""
        if protocol == KEYWORDS:
            return self.keywords
        return as_mask(self.tags[protocol], len(self.labels))

    def keyword_scores(self) -> dict[str, float]:
        return keyword_set_scores(self.truth, self.keywords, self.probabilities)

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

    tuning: Validation
    validation: Tagged
    state: State
    examples: list[Example]


def f1_interval(
    ours: Sequence[Tagged], protocol: str, theirs: Sequence[Tagged] | None = None
) -> Interval:
    """The mean F1 over seeds or, with `theirs` on the same images, its lead over them.

    For KEYWORDS in place of a protocol, it is their micro F1.
    """
    ends = np.cumsum([len(tagged.ids) for tagged in ours])[:-1]

    def f1(tagged: Tagged, draws: np.ndarray) -> np.ndarray:
        truth, given = tagged.truth, tagged.given(protocol)
        counts = (draws @ mask for mask in (truth & given, truth, given))
        return micro_f1(*counts) if protocol == KEYWORDS else label_means(*counts)["f1"]

    def mean_f1(seeds: Sequence[Tagged], draws: np.ndarray) -> np.ndarray:
        return np.mean(list(map(f1, seeds, np.split(draws, ends, axis=1))), axis=0)

    return resampled_interval(
        np.concatenate([tagged.groups for tagged in ours]),
        lambda draws: mean_f1(ours, draws) - (mean_f1(theirs, draws) if theirs else 0),
    )


def method_to_store(methods: Mapping[str, Annotations]) -> str:
    """The best on the held-out images, tagged one at a time as a model tags.

    `auto` gives way only to a clear lead: among many methods, one leads on few images by luck.
    """
    best = max(methods, key=lambda name: methods[name].tuning.f1["independent"])
    if "auto" not in methods:
        return best
    lead = f1_interval([methods[best].validation], "independent", [methods["auto"].validation])
    return best if lead.low > 0 else "auto"
