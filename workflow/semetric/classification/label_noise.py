"""How many labels are wrong, and which, from left-out class probabilities.

A given label is the true class or a mistake: any other class, a class that the image looks like, or
a relative from a narrow or a wide circle. The true class follows the probabilities, sharpened
since wrong labels have blunted them. The sharpening and the shares are the likeliest ones.
A habit of giving one class another's name is sought apart, since the probabilities have learned it.
"""

from dataclasses import dataclass

import numpy as np

from semetric.learners.calibration import softmax

RIGHT, CARELESS, LOOK_ALIKE = 0, 1, -1  # the circles of relatives lie between
CIRCLES = (1, 4, 12)  # each holds at least so many of a class's closest relatives
SHARPENINGS = np.geomspace(1, 4, 32)
MOST_SCORES = 1_000_000
EM_STEPS = 200
LEAST_EVIDENCE = 5.0  # log likelihood that look-alike mistakes must add, to be believed in
LOOK_ALIKES_PER_CARELESS = 4
LEAST_HABIT, ONE_WAY = 5, 2  # images, and times as many as are confused the other way
HABIT_SUSPICION = 0.9


@dataclass(frozen=True)
class LabelNoise:
    relatives: np.ndarray  # circles × given × true classes: the chance of that mistake
    sharpening: float
    shares: np.ndarray  # of each way of labelling
    habits: np.ndarray  # a mask of true × given classes

    @property
    def wrong_share(self) -> float:
        return float(1 - self.shares[RIGHT])

    def suspicion(self, probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The chance that each row's label is wrong."""
        # No kind is ruled out, so that even a clean set is put in a useful order.
        shares = np.maximum(self.shares, 1e-3)
        # A small share is mostly the model's own confusion, so the main kinds get more of the say.
        mistakes = shares[CARELESS:]
        shares[CARELESS:] = mistakes**2 * mistakes.sum() / np.sum(mistakes**2)
        joint = shares * _likelihoods(probabilities, y, self.relatives, self.sharpening)
        by_habit = HABIT_SUSPICION * self.habits[probabilities.argmax(axis=1), y]
        return np.maximum(joint[:, CARELESS:].sum(axis=1) / joint.sum(axis=1), by_habit)


def rows_to_fit_on(rows: np.ndarray, classes: int) -> np.ndarray:
    return rows[np.random.default_rng(0).permutation(len(rows))[: MOST_SCORES // classes]]


def fit_label_noise(probabilities: np.ndarray, y: np.ndarray, cost: np.ndarray) -> LabelNoise:
    relatives = _circles(cost)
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
    return LabelNoise(relatives, SHARPENINGS[best], shares, _habits(probabilities, y))


def _habits(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Where a part of one class bears another's name, and looks no more like that than the rest.

    Classes that are hard to tell apart are confused both ways, and at their border.
    """
    best, counts = probabilities.argmax(axis=1), np.zeros((probabilities.shape[1],) * 2, int)
    np.add.at(counts, (best, y), 1)
    are_both_known = counts <= np.minimum.outer(counts.diagonal(), counts.diagonal())
    habits = (counts >= np.maximum(LEAST_HABIT, ONE_WAY * counts.T)) & are_both_known
    for true, given in np.argwhere(habits):
        named, rest = (probabilities[(best == true) & (y == own), given] for own in (given, true))
        habits[true, given] = np.median(named) <= np.percentile(rest, 75)
    return habits


def _circles(cost: np.ndarray) -> np.ndarray:
    count = len(cost)
    others = cost + 2 * np.eye(count)
    edges = np.sort(others, axis=1)[:, np.minimum(CIRCLES, count - 1) - 1].T
    inside = others <= edges[:, :, None] + 1e-9
    inside = inside[(inside.sum(axis=2) < count - 1).any(axis=1)]  # or it would be any class
    return (inside / inside.sum(axis=2, keepdims=True)).mT


def _likelihoods(
    probabilities: np.ndarray, y: np.ndarray, relatives: np.ndarray, power: float
) -> np.ndarray:
    """Rows × kinds: the chance of the given label under each way of labelling."""
    truth, rows = softmax(power * np.log(probabilities + 1e-12)), np.arange(len(y))
    right = truth[rows, y]
    truth[rows, y] = 0
    look_alike = probabilities[rows, y] * (truth / (1 - probabilities + 1e-9)).sum(axis=1)
    careless = truth.sum(axis=1) / (probabilities.shape[1] - 1)
    related = [(truth * circle[y]).sum(axis=1) for circle in relatives]
    return np.column_stack([right, careless, *related, look_alike]) + 1e-30


def _fit_shares(likelihoods: np.ndarray) -> tuple[float, np.ndarray]:
    """The mixture's log likelihood and shares, by expectation maximisation."""
    shares = np.append(0.85, np.full(likelihoods.shape[1] - 1, 0.15 / (likelihoods.shape[1] - 1)))
    for _ in range(EM_STEPS):
        shares = shares * ((1 / (likelihoods @ shares)) @ likelihoods) / len(likelihoods)
    return float(np.log(likelihoods @ shares).sum()), shares
