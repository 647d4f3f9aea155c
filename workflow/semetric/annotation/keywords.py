"""Which keywords hold, however many: calibrated chances under a taxonomy, and a threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Scores
from semetric.annotation.calibration import fit_calibration, probabilities_from, sigmoid
from semetric.annotation.scores import counts, set_f1
from semetric.annotation.settings import State
from semetric.errors import InputError
from semetric.learners.bounds import wilson_floor
from semetric.splits import independent_count

THRESHOLDS = np.arange(1, 200) / 200
NEAR_THRESHOLDS = 21  # whose F1 is averaged, since a lone peak is mostly luck
EVEN = 0.5
PEAK_RANGE = (0.01, 0.99)  # quantiles of an image's highest score


@dataclass(frozen=True)
class Keywords:
    """Columns are the labels, then their ancestors that are no labels themselves."""

    state: State
    frequencies: np.ndarray  # training images per label
    below: np.ndarray  # columns × columns: [a, b] if a lies below b

    @cached_property
    def _ancestors(self) -> np.ndarray:
        return np.flatnonzero(self.below.any(axis=0))

    def fit(self, scores: Scores, truth: np.ndarray, groups: np.ndarray) -> None:
        """Into `state`, from left-out scores."""
        labels, state = len(self.frequencies), self.state
        state["peaks"] = np.quantile(scores.keywords.max(axis=1), PEAK_RANGE)
        state["calibration"] = fit_calibration(self._evidence(scores), truth.T)
        if len(self.below) > labels:
            holds = truth @ self.below[:labels, labels:]
            evidence = self._broader_evidence(self._own_probabilities(scores))
            state["broader_calibration"] = fit_calibration(evidence, holds.T)

        probabilities = self.probabilities(scores)[:, :labels]
        right, given = (
            np.searchsorted(np.sort(-values), -THRESHOLDS, "right")
            for values in (probabilities[truth], probabilities.ravel())
        )
        f1 = np.pad(set_f1(right, truth.sum(), given), NEAR_THRESHOLDS // 2, mode="edge")
        smoothed = np.convolve(f1, np.ones(NEAR_THRESHOLDS), "valid")
        # Of equally good thresholds, the one nearest to even odds leaves most room on both sides.
        state["threshold"] = THRESHOLDS[np.argmax(smoothed - 1e-6 * abs(THRESHOLDS - EVEN))]
        state["keyword_f1"] = set_f1(*counts(truth, probabilities >= state["threshold"]))

        # The keywords of one image, or of one group, are often wrong together.
        surest = probabilities.max(axis=1)
        worth = np.array([independent_count(groups[surest >= t]) for t in THRESHOLDS])
        floors = wilson_floor(right / np.maximum(given, 1), np.maximum(worth, 1e-9))
        state["precisions"] = 100 * floors

    def probabilities(self, scores: Scores) -> np.ndarray:
        """Images × columns. No column is likelier than one above it."""
        own = self._own_probabilities(scores)
        probabilities = np.pad(own, ((0, 0), (0, len(self.below) - own.shape[1])))
        if "broader_calibration" in self.state:
            evidence, weights = self._broader_evidence(own), self.state["broader_calibration"]
            probabilities[:, own.shape[1] :] = probabilities_from(evidence, weights)
        for column in self._ancestors:
            likeliest = probabilities[:, self.below[:, column]].max(axis=1)
            probabilities[:, column] = np.maximum(probabilities[:, column], likeliest)
        return probabilities

    def holding(self, probabilities: np.ndarray, precision: float | None = None) -> np.ndarray:
        """A mask of the labels that hold, and of broader columns that do where none below does."""
        holds, labels = probabilities >= self.threshold(precision), len(self.frequencies)
        holds[:, labels:] &= holds.astype(np.float32) @ self.below[:, labels:] == 0
        return holds

    def threshold(self, precision: float | None = None) -> float:
        """That of the best F1, or the lowest that vouches for a `precision` in percent."""
        if precision is None:
            return self.state.get("threshold", EVEN)
        if not 1 < precision <= 100:
            raise InputError(f"precision is in percent, such as 90, not {precision}")
        if "precisions" not in self.state:
            raise InputError(
                "this model was stored before precision could be asked for. "
                "Make it again with `semetric fit`, `update` or `run`"
            )
        if not (enough := self.state["precisions"] >= precision).any():
            most = max(int(self.state["precisions"].max()), 0)
            raise InputError(
                f"the model's left-out images vouch for a precision of {most}% at most, not "
                f"{precision:g}%. Ask for less, or train on more images"
            )
        # On easy data, sure keywords would pay for ones that are all but surely wrong.
        return max(THRESHOLDS[enough][0], min(self.threshold(), precision / 100 - EVEN))

    def _own_probabilities(self, scores: Scores) -> np.ndarray:
        if "calibration" in self.state:
            weights = self.state["calibration"]  # formats up to 3 lack the last kind of evidence
            return probabilities_from(self._evidence(scores)[..., : weights.shape[1]], weights)
        constant, by_score, by_level = self.state["confidence"]
        logits = by_score * np.log(scores.independent + 1e-9) + by_level * np.log(
            self.state["levels"]
        )
        return sigmoid(constant + logits)

    def _evidence(self, scores: Scores) -> np.ndarray:
        own, peaks = scores.keywords, scores.keywords.max(axis=1, keepdims=True)
        # Low rivals speak for a keyword, but only as far as left-out images showed it. Beyond
        # that, a picture with no sign of any keyword would get them all.
        if "peaks" in self.state:
            peaks = peaks.clip(*self.state["peaks"].tolist())
        return _stacked(
            own,
            np.log(own + 0.01),
            np.log(peaks + 0.01),
            np.log(scores.independent + 1e-4),  # the tags are picked by these
            np.log(self.frequencies + 1, dtype=np.float32),
            np.log(1.01 - np.minimum(own, 1)),  # with the second, the log odds of a probability
        )

    def _broader_evidence(self, probabilities: np.ndarray) -> np.ndarray:
        """The labels below may exclude each other, or come together: hence their sum and peak."""
        under = self.below[: probabilities.shape[1], probabilities.shape[1] :]
        peaks = np.transpose([probabilities[:, column].max(axis=1) for column in under.T])
        sums = probabilities @ under
        return _stacked(np.minimum(sums, 1), np.log(sums + 1e-4), np.log(peaks / (1.0001 - peaks)))


def _stacked(*kinds: np.ndarray) -> np.ndarray:
    """Columns × images × kinds, led by a constant."""
    return np.stack([kind.T for kind in np.broadcast_arrays(np.float32(1), *kinds)], axis=2)
