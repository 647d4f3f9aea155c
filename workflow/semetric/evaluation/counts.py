"""How many images of each kind a batch holds, with 95% intervals.

A kind is a class, or a concept over several. `members` is classes × kinds.
"""

import numpy as np

from semetric.evaluation.intervals import Interval, Z
from semetric.learners.bounds import wilson_floor

Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # each kind's count, low and high

# A sample that shows no mistake on a kind cannot rule out this many in one of its size.
UNSEEN_MISTAKES = 2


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
    rest, said, known = len(shares) - len(rows), shares[rows].astype(float), truth.sum(axis=0)
    guessed = np.maximum(shares.sum(axis=0, dtype=float) - said.sum(axis=0), 0)

    # A correction within the sample's own noise would mostly add that noise to a good count.
    estimates, noise, _, _ = _unchecked(said, truth.astype(float), guessed, rest)
    model_error = np.maximum(covariance.diagonal(), (estimates - guessed) ** 2 - noise)
    trust = model_error / np.maximum(model_error + noise, 1e-12)
    unchecked = np.maximum(guessed + trust * (estimates - guessed), 0)
    unchecked *= rest * truth.any(axis=1).mean() / max(unchecked.sum(), 1e-12)

    counts = (known + unchecked) @ members
    _, _, low, high = _unchecked(said @ members, truth @ members, guessed @ members, rest)
    low, high = (known @ members + np.clip(end, 0, rest) for end in (low, high))
    return counts, np.minimum(low, counts), np.maximum(high, counts)


def _unchecked(
    said: np.ndarray, truth: np.ndarray, guessed: np.ndarray, rest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each kind's count among the `rest` of the images, with its variance, low and high.

    The model `guessed` those counts, and `said` this of the sample. It is heeded as far as it goes
    with the `truth` there.
    """
    sampled, centred = len(said), said - said.mean(axis=0)
    heed = np.clip((centred * truth).mean(axis=0) / np.maximum(centred.var(axis=0), 1e-12), 0, 1)
    residuals = truth - heed * said
    estimates = np.maximum(heed * guessed + rest * residuals.mean(axis=0), 0)
    residuals -= residuals.mean(axis=0)
    # A lucky sample shows fewer mistakes than the model itself expects.
    spread = np.maximum(residuals.var(axis=0), (said * (1 - said)).mean(axis=0))
    variances, one_mistake = spread * rest * (rest + sampled) / sampled, rest / sampled
    # As in Wilson's interval, rare mistakes leave more room on their own side.
    skew = (residuals**3).mean(axis=0) / np.maximum(spread, 1e-12)
    centres = estimates + Z**2 / 2 * skew * one_mistake
    margins = np.hypot(Z * variances**0.5, UNSEEN_MISTAKES * one_mistake)
    return estimates, variances, centres - margins, centres + margins


def sampled_accuracy(right: np.ndarray, images: int) -> Interval:
    """The accuracy in percent on a batch of `images`, from a random sample of its answers."""
    share = float(right.mean())
    # The answers that were checked are certain.
    worth = len(right) / max(1 - len(right) / images, 1e-12)
    low, high = (float(wilson_floor(np.array(share), worth, z)) for z in (Z, -Z))
    return Interval(100 * share, 100 * low, 100 * high).within(0, 100)


def _variances(covariance: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.maximum(((covariance @ members) * members).sum(axis=0), 0)
