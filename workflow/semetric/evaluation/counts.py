"""How many images of each kind a batch holds, with 95% intervals.

A kind is a class, or a concept over several. `members` is classes × kinds.
"""

from dataclasses import dataclass

import numpy as np

from semetric.evaluation.intervals import Interval, Z
from semetric.learners.bounds import wilson_floor

Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # each kind's count, low and high

# A sample that shows no mistake on a kind cannot rule out this many in one of its size.
UNSEEN_MISTAKES = 2
RESCALINGS = 10


def estimated_counts(shares: np.ndarray, covariance: np.ndarray, members: np.ndarray) -> Counts:
    """From the model alone. `shares` is images × classes, and `covariance` that of its sums."""
    counts = shares.sum(axis=0, dtype=float) @ members
    margin = Z * np.sqrt(_variances(covariance, members))
    return counts, np.maximum(counts - margin, 0), np.minimum(counts + margin, len(shares))


def checked_counts(
    shares: np.ndarray,
    covariance: np.ndarray,
    members: np.ndarray,
    rows: np.ndarray,
    truth: np.ndarray,
) -> Counts:
    """Corrected by a random sample, as in prediction-powered inference (Angelopoulos et al., 2023).

    `truth` masks the class of each of the sample's `rows`. An image may be of none. The intervals
    hold however wrong the model is: a good one only makes them narrower.
    """
    rest, known = len(shares) - len(rows), truth.sum(axis=0)
    classes = _Sampled.of(shares, rows, truth)
    unchecked, ends = classes.guessed + classes.correction(covariance.diagonal()), classes.ends()
    for _ in range(RESCALINGS):  # to the right sum, within the intervals
        unchecked = np.clip(unchecked, *ends)
        unchecked *= rest * truth.any(axis=1).mean() / max(unchecked.sum(), 1e-12)
    counts = (known + unchecked) @ members
    kinds = _Sampled.of(shares @ members.astype(shares.dtype), rows, truth @ members)
    low, high = (known @ members + end for end in kinds.ends())
    return counts, np.minimum(low, counts), np.maximum(high, counts)


@dataclass(frozen=True)
class _Sampled:
    """What a sample says of the `rest` of a batch's images."""

    said: np.ndarray  # the model's probabilities for the sample: images × kinds
    truth: np.ndarray
    rest: int
    guessed: np.ndarray  # the model's counts among the rest
    doubts: np.ndarray  # the variance that the model expects of one image's residual

    @classmethod
    def of(cls, shares: np.ndarray, rows: np.ndarray, truth: np.ndarray) -> "_Sampled":
        said, sums = shares[rows].astype(float), shares.sum(axis=0, dtype=float)
        doubts = np.maximum(sums - np.einsum("ij,ij->j", shares, shares), 0) / len(shares)
        guessed = np.maximum(sums - said.sum(axis=0), 0)
        return cls(said, truth.astype(float), len(shares) - len(rows), guessed, doubts)

    def correction(self, variances: np.ndarray) -> np.ndarray:
        """What to add to the guessed counts, to which the model gives these `variances`.

        The sample's mean residual is right on average, but for small classes it is mostly noise.
        So it is taken only as far as the model's errors stand out, in all classes or in that one.
        """
        residuals = self.truth - self.said
        seen, spread = self.rest * residuals.mean(axis=0), residuals.var(axis=0)
        excess = max(np.sum(seen**2 - self._of_count(spread)), 0) / max(variances.sum(), 1e-12)
        noise = self._of_count(np.maximum(spread, self.doubts))
        errors = np.maximum(excess * variances, seen**2 - Z**2 * noise)
        return seen * errors / np.maximum(errors + noise, 1e-12)

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each count's interval. The model is heeded as far as it goes with the truth."""
        centred, one_mistake = self.said - self.said.mean(axis=0), self.rest / len(self.said)
        # One image that the model has right is added, since a few would set this by luck.
        heed = ((centred * self.truth).sum(axis=0) + 1) / ((centred**2).sum(axis=0) + 1)
        residuals = self.truth - (heed := np.clip(heed, 0, 1)) * self.said
        estimates = np.maximum(heed * self.guessed + self.rest * residuals.mean(axis=0), 0)
        residuals -= residuals.mean(axis=0)
        # A lucky sample shows fewer mistakes than the model itself expects.
        spread = np.maximum(residuals.var(axis=0), self.doubts)
        # As in Wilson's interval, rare mistakes leave more room on their own side.
        skew = (residuals**3).mean(axis=0) / np.maximum(spread, 1e-12)
        centres = estimates + Z**2 / 2 * skew * one_mistake
        margins = np.hypot(Z * self._of_count(spread) ** 0.5, UNSEEN_MISTAKES * one_mistake)
        return np.clip(centres - margins, 0, self.rest), np.clip(centres + margins, 0, self.rest)

    def _of_count(self, variances: np.ndarray) -> np.ndarray:
        """From the variance of one image's residual to that of an estimated count."""
        return variances * self.rest * (self.rest + len(self.said)) / len(self.said)


def sampled_accuracy(right: np.ndarray, images: int) -> Interval:
    """The accuracy in percent on a batch of `images`, from a random sample of its answers."""
    share = float(right.mean())
    # The answers that were checked are certain.
    worth = len(right) / max(1 - len(right) / images, 1e-12)
    low, high = (float(wilson_floor(np.array(share), worth, z)) for z in (Z, -Z))
    return Interval(100 * share, 100 * low, 100 * high).within(0, 100)


def _variances(covariance: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.maximum(((covariance @ members) * members).sum(axis=0), 0)
