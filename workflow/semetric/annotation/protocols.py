"""Making label scores comparable: within a batch, or for an image on its own."""

import numpy as np

from semetric.annotation.scores import TAGS, label_means
from semetric.compiling import compiled

BATCH = 500  # the validation batch, as large as Corel 5K's test set
FEWEST_BATCHES = 6
EXPONENTS = (0.25, 0.5, 0.75, 1.0, 1.25)
TINY = 1e-30


def batch_scores(scores: np.ndarray) -> np.ndarray:
    """Each label's scores over its highest in the batch, as the public 2PKNN code has it."""
    return scores / _peaks(scores)


def _peaks(scores: np.ndarray) -> np.ndarray:
    return np.maximum(scores.max(axis=0), TINY)


class Validator:
    """Scores five tags an image, as the mean over random batches of the validation images."""

    def __init__(self, truth: np.ndarray) -> None:
        rng, count = np.random.default_rng(0), max(1, round(len(truth) / BATCH))
        shuffles = range(-(-FEWEST_BATCHES // count) if count > 1 else 1)
        self.batches = [
            np.sort(rows)
            for _ in shuffles
            for rows in np.array_split(rng.permutation(len(truth)), count)
        ]
        self.truth = truth
        self.true = np.array([truth[rows].sum(axis=0) for rows in self.batches])

    def __call__(self, scores: np.ndarray, levels: np.ndarray | None = None) -> dict[str, float]:
        """Under `independent` with these `levels` or, without any, under `batch`."""
        counts = []
        for rows in self.batches:
            divisors = _peaks(scores[rows]) if levels is None else levels
            counts.append(_tally(scores, rows, (1 / divisors).astype(np.float32), self.truth))
        right, given = np.swapaxes(counts, 0, 1)
        means = label_means(right, self.true, given)
        return {name: float(values.mean()) for name, values in means.items()}


def level_choices(scores: np.ndarray, truth: np.ndarray | None = None) -> list[np.ndarray]:
    """Divisors per label that stand in for the batch's maximum, so no batch is needed.

    They are powers of a high quantile of these left-out `scores`. A learned metric inflates its
    own positives, so with `truth` the negatives alone are tried too.
    """
    kinds = [scores] if truth is None else [scores, np.where(truth, 0, scores)]
    peaks = [np.quantile(values.T, 1 - 1 / BATCH, axis=1) for values in kinds]
    floor = max(1e-3 * float(np.median(peaks[0])), TINY**0.5)
    powers = [np.maximum(peak, floor) ** power for peak in peaks for power in EXPONENTS]
    return [np.ones(scores.shape[1]), *powers]


@compiled(nogil=True)
def _tally(
    scores: np.ndarray, rows: np.ndarray, factors: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """How often each label is rightly among these rows' tags, and how often at all."""
    counts, most = np.zeros((2, len(factors))), min(TAGS, len(factors))
    best, tags = np.empty(most, np.float32), np.zeros(most, np.int64)
    for row in rows:
        best[:] = -1
        for label, factor in enumerate(factors):
            score, place = scores[row, label] * factor, most - 1
            if score > best[place]:
                while place and score > best[place - 1]:
                    best[place], tags[place] = best[place - 1], tags[place - 1]
                    place -= 1
                best[place], tags[place] = score, label
        for tag in tags:
            counts[0, tag] += truth[row, tag]
            counts[1, tag] += 1
    return counts
