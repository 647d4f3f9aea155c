"""How many images of each kind a batch holds, with 95% intervals.

A kind is a class, or a concept over several. `members` is classes × kinds.
"""

import numpy as np

from semetric.evaluation.intervals import Interval, Z
from semetric.learners.bounds import wilson_floor

Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # each kind's count, low and high

# A sample that shows no mistake on a kind does not rule one out.
UNSEEN_MISTAKES = 1.0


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
    rest on the sample alone, and so hold however wrong the model is.
    """
    sampled, rest = len(rows), len(shares) - len(rows)
    said, known = shares[rows].astype(float), truth.sum(axis=0)
    guessed = np.maximum(shares.sum(axis=0, dtype=float) - said.sum(axis=0), 0)
    correction = rest * (truth - said).mean(axis=0)

    def sampling_variances(kinds: np.ndarray) -> np.ndarray:
        probabilities = said @ kinds
        residuals = truth @ kinds - probabilities
        spread = np.maximum(residuals.var(axis=0), (probabilities * (1 - probabilities)).mean(0))
        return (spread + UNSEEN_MISTAKES / sampled) * rest * len(shares) / sampled

    # A correction within the sample's own noise would mostly add that noise to a good count.
    noise = sampling_variances(np.eye(len(known)))
    model_error = np.maximum(covariance.diagonal(), correction**2 - noise)
    unchecked = np.maximum(guessed + correction * model_error / (model_error + noise + 1e-12), 0)
    unchecked *= rest * truth.any(axis=1).mean() / max(unchecked.sum(), 1e-12)

    counts, least = (known + unchecked) @ members, known @ members
    centre, margin = (guessed + correction) @ members, Z * np.sqrt(sampling_variances(members))
    low, high = (least + np.clip(np.maximum(centre, 0) + end, 0, rest) for end in (-margin, margin))
    return counts, np.minimum(low, counts), np.maximum(high, counts)


def sampled_accuracy(right: np.ndarray, images: int) -> Interval:
    """The accuracy in percent on a batch of `images`, from a random sample of its answers."""
    share = float(right.mean())
    # The answers that were checked are certain.
    worth = len(right) / max(1 - len(right) / images, 1e-12)
    low, high = (float(wilson_floor(np.array(share), worth, z)) for z in (Z, -Z))
    return Interval(100 * share, 100 * low, 100 * high).within(0, 100)


def _variances(covariance: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.maximum(((covariance @ members) * members).sum(axis=0), 0)
