"""From a learned space to class probabilities and a decision."""

from dataclasses import dataclass, replace

import numpy as np

from semetric.classification.space import Space
from semetric.learners.calibration import fit_sharpness, softmax
from semetric.neighbours import nearest

VOTE_FLOOR = 0.01
MOST_CALIBRATION_SCORES = 1_000_000
MOST_CALIBRATION_ROWS = 10_000
# What a plain error adds to the hierarchical cost. Never zero, so that synonyms do not tie.
ERROR_WEIGHT = {"least-cost": 1e-3, "balanced": 0.25}


@dataclass
class Votes:
    neighbours: np.ndarray
    probabilities: np.ndarray
    ranking: np.ndarray  # classes, the best answer first
    likeliest: np.ndarray  # classes by probability alone, whatever a mistake would cost

    def __getitem__(self, rows: np.ndarray) -> "Votes":
        return Votes(*(values[rows] for values in vars(self).values()))


@dataclass
class Voter:
    """Decisions: "majority" (plain kNN), "weighted", "least-cost", "balanced" and "softmax"."""

    reference: np.ndarray
    y: np.ndarray
    prototypes: np.ndarray
    cost: np.ndarray
    k: int
    decision: str
    sharpness: np.ndarray | None = None

    def __call__(self, Z: np.ndarray, apart: tuple[np.ndarray, np.ndarray] | None = None) -> Votes:
        neighbours, distances = nearest(Z, self.reference, self.k, apart)
        return self._decide(Z, neighbours, self._evidence(Z, neighbours, distances))

    def _evidence(self, Z: np.ndarray, neighbours: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Kinds × rows × classes: the neighbours' log votes, and closeness to the prototypes."""
        if self.decision == "softmax":
            return self._closeness(Z)[None]
        ranks = np.arange(neighbours.shape[1]) / neighbours.shape[1]
        # In a majority vote, nearness only breaks ties.
        weights = 1 - ranks * (1e-3 / len(ranks) if self.decision == "majority" else 1)
        weights = weights * np.isfinite(distances)
        votes = np.zeros((len(Z), len(self.prototypes)))
        np.add.at(votes, (np.arange(len(Z))[:, None], self.y[neighbours]), weights)
        log_votes = np.log(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9) + VOTE_FLOOR)
        if self.decision == "majority":
            return log_votes[None]
        return np.array([log_votes, self._closeness(Z)])

    def _closeness(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.prototypes.T - (self.prototypes**2).sum(axis=1) / 2

    def _decide(self, Z: np.ndarray, neighbours: np.ndarray, evidence: np.ndarray) -> Votes:
        sharpness = np.ones(len(evidence)) if self.sharpness is None else self.sharpness
        probabilities = softmax(np.tensordot(sharpness, evidence, 1))
        farness = -self._closeness(Z)
        ranking = likeliest = np.lexsort((farness, -probabilities))
        if self.decision in ERROR_WEIGHT:
            risk = probabilities @ self.cost - ERROR_WEIGHT[self.decision] * probabilities
            ranking = np.lexsort((farness, risk))
        return Votes(neighbours, probabilities, ranking, likeliest)


def cost_of(similarity: np.ndarray | None, classes: int) -> np.ndarray:
    """What each confusion costs. Without a similarity, all cost the same."""
    errors = 1 - np.eye(classes)
    return errors if similarity is None else errors * (1 - similarity / similarity.max())


def unseen_neighbours(space: Space, groups: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours and distances of the rows that the fit did not see, outside their own group."""
    return nearest(space.trial[space.unseen], space.trial, k, (groups[space.unseen], groups))


def calibrate(
    space: Space,
    y: np.ndarray,
    groups: np.ndarray,
    cost: np.ndarray,
    k: int,
    decision: str,
    found: tuple[np.ndarray, np.ndarray] | None = None,
) -> tuple[Voter, np.ndarray, Votes]:
    """A calibrated voter, with the training rows that it was validated on and its votes there.

    `found` saves the search: `unseen_neighbours` at this k or a larger one.
    """
    rows = np.flatnonzero(space.unseen)
    trial = Voter(space.trial, y, space.trial_prototypes, cost, k, decision)
    Z = space.trial[rows]
    neighbours, distances = (part[:, :k] for part in found or unseen_neighbours(space, groups, k))
    evidence = trial._evidence(Z, neighbours, distances)
    if len(rows):
        most = min(MOST_CALIBRATION_ROWS, MOST_CALIBRATION_SCORES // len(cost))
        some = np.random.default_rng(0).permutation(len(rows))[:most]
        trial.sharpness, _ = fit_sharpness(evidence[:, some], y[rows][some])
    voter = replace(trial, reference=space.reference, prototypes=space.prototypes)
    return voter, rows, trial._decide(Z, neighbours, evidence)
