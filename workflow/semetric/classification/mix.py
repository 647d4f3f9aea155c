"""A batch's own mix of classes, estimated from its images' probabilities (Saerens et al., 2002).

It assumes that each class looks as it did in training, and that only their shares have moved.
"""

from dataclasses import dataclass

import numpy as np

from semetric.blocks import in_blocks, row_blocks

MOST_SCORES = 2_000_000  # of images × classes; of a larger batch, a sample gives the mix
FEWEST_SAMPLED = 2_000
# How many images the training mix counts for, for each class. The batch itself picks one of these.
STRENGTHS = (1e6, 16, 4, 1, 1 / 4, 1 / 16, 1 / 64)
MOST_STEPS = 200
SETTLED = 1e-4  # of the batch, moved between classes in one step
OWN_STEPS = 8


@dataclass(frozen=True)
class Mix:
    """Each image is judged by the mix of the others, so that it cannot vouch for itself."""

    usual: np.ndarray  # each class's share in training, which the probabilities carry
    assumed: np.ndarray  # the images of each class that the training mix counts for
    counts: np.ndarray  # of each class in the batch

    @classmethod
    def of(
        cls, probabilities: np.ndarray, usual: np.ndarray, usual_images: float = np.inf
    ) -> "Mix":
        """Trust the training mix as far as makes each image likeliest, given the others.

        `usual` was measured on `usual_images`, and a batch must differ by more than that noise.
        """
        most = max(MOST_SCORES // len(usual), FEWEST_SAMPLED)
        sample = np.random.default_rng(0).permutation(len(probabilities))[:most]
        shares = probabilities[np.sort(sample)].astype(float)
        likelihoods, trials = shares / usual, []
        for strength in STRENGTHS:
            assumed = strength * len(usual) * usual
            shares, fit = _settled(likelihoods, assumed, shares)
            trials.append((fit, assumed, shares.sum(axis=0)))
        best, noise = (
            max(trials, key=lambda trial: trial[0]),
            len(usual) * len(sample) / usual_images,
        )
        _, assumed, counts = best if best[0] > trials[0][0] + noise else trials[0]
        return cls(usual, assumed, counts * len(probabilities) / max(len(sample), 1))

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        """The probabilities of some of the batch's images, under the batch's mix."""

        def block(rows: slice) -> np.ndarray:
            likelihoods = probabilities[rows] / self.usual
            shares = _normalised(likelihoods * (self.counts + self.assumed))
            for _ in range(OWN_STEPS):
                others = np.maximum(self.counts - shares, 0)
                shares = _normalised(likelihoods * (others + self.assumed))
            return shares

        return in_blocks(block, len(probabilities), 32 * len(self.usual))

    def covariance(self, shares: np.ndarray, bias_variances: np.ndarray) -> np.ndarray:
        """Of the true counts about the sums of `shares`, which are all the batch's under this mix.

        Three things are unknown: each image's class, the mix, and how far the model favours each
        class. `bias_variances` has that last one's variance, in log odds. Classes that the model
        confuses magnify all three.
        """
        overlap = np.zeros((len(self.usual), len(self.usual)))
        for rows in row_blocks(len(shares), 8 * len(self.usual)):
            block = shares[rows].astype(float)
            overlap += block.T @ block
        doubt = np.diag(shares.sum(axis=0, dtype=float)) - overlap
        # That a batch could be mixed as in training does not show that it is.
        assumed = np.minimum(self.assumed, len(self.usual) * self.usual)
        through_mix = doubt @ np.linalg.solve(overlap + np.diag(assumed), doubt)
        known_model = doubt + through_mix
        return known_model + (known_model * bias_variances) @ known_model


def _settled(
    likelihoods: np.ndarray, assumed: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, float]:
    """Expectation-maximisation from `shares`, and the log likelihood that it reaches."""
    for _ in range(MOST_STEPS):
        counts = shares.sum(axis=0)
        weighted = likelihoods * (np.maximum(counts - shares, 0) + assumed)
        shares = _normalised(weighted)
        if np.abs(shares.sum(axis=0) - counts).sum() <= SETTLED * len(shares):
            break
    others = max(len(shares) - 1, 0) + assumed.sum()
    return shares, float(np.log(weighted.sum(axis=1) / others).sum())


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)
