"""How many labels are wrong, and which, from left-out class probabilities.

A given label is the true class or one of three mistakes: any other class, one of its closest
relatives, or a class that it looks like. The true class follows the probabilities, sharpened, since
wrong labels have blunted them. The sharpening and the four shares are fitted by maximum likelihood.
"""

from dataclasses import dataclass

import numpy as np

from semetric.learners.calibration import softmax

RIGHT, CARELESS, RELATIVE, LOOK_ALIKE = range(4)
SHARPENINGS = np.geomspace(1, 4, 48)
MOST_SCORES = 1_000_000
EM_STEPS = 200
LEAST_EVIDENCE = 5.0  # log likelihood that look-alike mistakes must add, to be believed in
LOOK_ALIKES_PER_CARELESS = 4


@dataclass(frozen=True)
class LabelNoise:
    relatives: np.ndarray  # classes × classes: where a mistake for a closest relative goes
    sharpening: float
    shares: np.ndarray  # of each way of labelling

    @property
    def wrong_share(self) -> float:
        return float(1 - self.shares[RIGHT])

    def suspicion(self, probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The chance that each row's label is wrong."""
        # No kind is ruled out, so that even a clean set is put in a useful order.
        joint = _likelihoods(probabilities, y, self.relatives, self.sharpening)
        joint *= np.maximum(self.shares, 1e-3)
        return joint[:, CARELESS:].sum(axis=1) / joint.sum(axis=1)


def rows_to_fit_on(rows: np.ndarray, classes: int) -> np.ndarray:
    return rows[np.random.default_rng(0).permutation(len(rows))[: MOST_SCORES // classes]]


def fit_label_noise(probabilities: np.ndarray, y: np.ndarray, cost: np.ndarray) -> LabelNoise:
    others = cost + 2 * np.eye(len(cost))
    closest = np.isclose(others, others.min(axis=1, keepdims=True))
    closest &= closest.sum(axis=1, keepdims=True) < len(cost) - 1  # or it would be any class
    relatives = closest / np.maximum(closest.sum(axis=1, keepdims=True), 1)
    trials = [_likelihoods(probabilities, y, relatives, power) for power in SHARPENINGS]

    fits = [_fit_shares(trial[:, :LOOK_ALIKE]) for trial in trials]
    best = max(range(len(fits)), key=lambda number: fits[number][0])
    likelihood, shares = fits[best][0], np.append(fits[best][1], 0)
    fuller = max(_fit_shares(trial)[0] for trial in trials)
    # Mistakes among look-alikes mostly pass for the model's own doubt, so their fitted share is no
    # measure. Where they show at all, the careless mistakes say how error-prone the labelling is.
    if fuller > likelihood + LEAST_EVIDENCE:
        shares[LOOK_ALIKE] = min(LOOK_ALIKES_PER_CARELESS * shares[CARELESS], shares[RIGHT] / 2)
        shares[RIGHT] -= shares[LOOK_ALIKE]
        best = int(np.argmax([np.log(trial @ shares).sum() for trial in trials]))
    return LabelNoise(relatives, SHARPENINGS[best], shares)


def _likelihoods(
    probabilities: np.ndarray, y: np.ndarray, relatives: np.ndarray, power: float
) -> np.ndarray:
    """Rows × kinds: the chance of the given label under each way of labelling."""
    truth, rows = softmax(power * np.log(probabilities + 1e-12)), np.arange(len(y))
    right = truth[rows, y]
    truth[rows, y] = 0
    look_alike = probabilities[rows, y] * (truth / (1 - probabilities + 1e-9)).sum(axis=1)
    careless = truth.sum(axis=1) / (probabilities.shape[1] - 1)
    return (
        np.column_stack([right, careless, (truth * relatives.T[y]).sum(axis=1), look_alike]) + 1e-30
    )


def _fit_shares(likelihoods: np.ndarray) -> tuple[float, np.ndarray]:
    """The mixture's log likelihood and shares, by expectation maximisation."""
    shares = np.array([0.85, 0.05, 0.05, 0.05])[: likelihoods.shape[1]]
    for _ in range(EM_STEPS):
        shares = shares * ((1 / (likelihoods @ shares)) @ likelihoods) / len(likelihoods)
    return float(np.log(likelihoods @ shares).sum()), shares
