"""Which answers may be filed unseen: those as sure as left-out answers that were right enough."""

from dataclasses import dataclass

import numpy as np

from semetric.classification.voting import Votes
from semetric.learners.bounds import wilson_floor


@dataclass(frozen=True)
class LeftOutAnswers:
    """What a model keeps of its answers for the training images that it left out."""

    rows: np.ndarray
    groups: np.ndarray  # the images of one were left out together
    answers: np.ndarray
    confidences: np.ndarray
    right: np.ndarray
    mix: np.ndarray  # each class's mean probability

    @classmethod
    def of(
        cls, rows: np.ndarray, groups: np.ndarray, votes: Votes, y: np.ndarray
    ) -> "LeftOutAnswers":
        answers, probabilities = votes.ranking[:, 0], votes.probabilities
        confidences = probabilities[np.arange(len(rows)), answers]
        mix = probabilities.sum(axis=0) / max(len(rows), 1)
        return cls(rows, groups, answers, confidences, answers == y, mix)

    def threshold(self, precision: float) -> float:
        """The least confidence whose answers vouch for this precision in percent, or infinity.

        They vouch by their one-sided 95% Wilson bound, with the images of a group counted as one.
        """
        order = np.argsort(-self.confidences, kind="stable")
        confidences, taken = self.confidences[order], np.arange(1, len(order) + 1)
        worth = taken**2 / np.cumsum(2 * _earlier_of_its_group(self.groups[order]) + 1)
        floors = wilson_floor(np.cumsum(self.right[order]) / taken, worth)
        # A threshold cannot part answers that are equally sure.
        vouched = (floors >= precision / 100) & (np.diff(confidences, append=-np.inf) < 0)
        return float(confidences[vouched].min(initial=np.inf))


def _earlier_of_its_group(groups: np.ndarray) -> np.ndarray:
    order, earlier = np.argsort(groups, kind="stable"), np.empty(len(groups), int)
    earlier[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return earlier
