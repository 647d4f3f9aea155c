"""A batch's own mix of classes, estimated from its images' probabilities (Saerens et al., 2002).

It assumes that each class looks as it did in training, and that only their shares have moved.
"""

from dataclasses import dataclass, replace

import numpy as np

from semetric.blocks import in_blocks, row_blocks

MOST_SCORES = 2_000_000  # of images × classes; of a larger batch, a sample gives the mix
FEWEST_SAMPLED = 2_000
# How many images the training mix counts for, for each class. The batch itself picks one of these.
STRENGTHS = (16, 4, 1, 1 / 4, 1 / 16, 1 / 64)
MOST_STEPS = 200
SETTLED = 1e-4  # of the batch, moved between classes in one step
OWN_STEPS = 8


@dataclass(frozen=True)
class Mix:
    """Each image is judged by the mix of the others, so that it cannot vouch for itself."""

    usual: np.ndarray  # each class's share in training, which the probabilities carry
    assumed: np.ndarray  # the images of each class that the training mix counts for
    counts: np.ndarray  # of each class in the batch
    trust: float = 1  # the power of the batch's odds against the usual ones that is applied

    @classmethod
    def of(cls, probabilities: np.ndarray, usual: np.ndarray, known: float = np.inf) -> "Mix":
        """Lean on the training mix as far as makes each image likeliest, given the others.

        A model that has `known` few independent images favours some classes by chance, which
        looks like another mix. The batch is trusted as far as it differs by more than that.
        """
        most = max(MOST_SCORES // len(usual), FEWEST_SAMPLED)
        sample = np.random.default_rng(0).permutation(len(probabilities))[:most]
        shares = probabilities[np.sort(sample)].astype(float)
        likelihoods, mix, trials = shares / usual, cls(usual, usual, shares.sum(axis=0)), []
        for strength in STRENGTHS:
            mix = replace(mix, assumed=strength * len(usual) * usual)
            mix, shares = mix._settled(likelihoods, shares)
            odds = mix._odds(shares)
            trials.append((np.log((likelihoods * odds).sum(axis=1) / odds.sum(axis=1)).mean(), mix))
        gain, mix = max(trials, key=lambda trial: trial[0])
        chance_gain = len(usual) / known + 1e-9  # twice what sampling noise gains on average
        mix = replace(mix, trust=1 - chance_gain / max(gain, chance_gain))
        mix = mix._settled(likelihoods, mix(likelihoods * usual))[0]
        return replace(mix, counts=mix.counts * len(probabilities) / len(sample))

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        """The probabilities of some of the batch's images, under the batch's mix."""

        def block(rows: slice) -> np.ndarray:
            likelihoods = probabilities[rows] / self.usual
            shares = np.zeros_like(likelihoods)
            for _ in range(OWN_STEPS):
                shares = _normalised(likelihoods * self._odds(shares))
            return shares

        return in_blocks(block, len(probabilities), 32 * len(self.usual))

    def _odds(self, shares: np.ndarray) -> np.ndarray:
        """Images × classes: how common each class is among the other images."""
        others = np.maximum(self.counts - shares, 0) + self.assumed
        return others if self.trust == 1 else self.usual * (others / self.usual) ** self.trust

    def _settled(self, likelihoods: np.ndarray, shares: np.ndarray) -> tuple["Mix", np.ndarray]:
        """Expectation-maximisation, from these `shares` of each image."""
        mix = replace(self, counts=shares.sum(axis=0))
        for _ in range(MOST_STEPS):
            shares, before = _normalised(likelihoods * mix._odds(shares)), mix.counts
            mix = replace(mix, counts=shares.sum(axis=0))
            if np.abs(mix.counts - before).sum() <= SETTLED * len(shares):
                break
        return mix, shares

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


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)
