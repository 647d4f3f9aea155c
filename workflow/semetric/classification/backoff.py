"""Answering with a broader concept when the class is unsure (DARTS, Deng et al.)."""

import numpy as np

from semetric.taxonomy.graph import Taxonomy

PENALTIES = np.concatenate([[0], np.geomspace(0.01, 1000, 120)])
ALWAYS_ROOT = 1e12
ONE_SIDED_95 = 1.645


class Backoff:
    """Picks the node v that maximises (reward(v) + penalty)·P(v). Rewards are in bits."""

    def __init__(self, taxonomy: Taxonomy, trained: np.ndarray) -> None:
        """`trained` lists the classes that probabilities are given for."""
        under = taxonomy.under
        # Of nodes over the same classes only the deepest is useful, but "all" means the root.
        deepest_first = np.argsort(-taxonomy.depths, kind="stable")
        deepest_first = deepest_first[~under[:, deepest_first].all(axis=0)]
        _, first = np.unique(under[:, deepest_first], axis=1, return_index=True)
        self.nodes = np.concatenate([[0], deepest_first[np.sort(first)]])
        self.under = under[:, self.nodes]
        self.members = self.under[trained].astype(float)
        self.rewards = np.log2(len(under) / self.under.sum(axis=0))

    def answer(self, probabilities: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """Each row's taxonomy node, and its probability."""
        mass = probabilities @ self.members
        chosen = self._choose(mass, penalty)
        return self.nodes[chosen], mass[np.arange(len(mass)), chosen]

    def curve(
        self, probabilities: np.ndarray, y: np.ndarray, penalties: np.ndarray = PENALTIES
    ) -> np.ndarray:
        """Per penalty: the share of right answers, and their specificity (1 for a single class)."""
        if not len(y):
            return np.zeros((len(penalties), 2))
        mass, points = probabilities @ self.members, []
        for penalty in penalties:
            chosen = self._choose(mass, penalty)
            right = self.under[y, chosen]
            earned = np.mean(right * self.rewards[chosen]) / np.log2(len(self.under))
            points.append((right.mean(), earned))
        return np.array(points)

    def _choose(self, mass: np.ndarray, penalty: float) -> np.ndarray:
        if penalty >= ALWAYS_ROOT:
            return np.zeros(len(mass), int)
        return (mass * (self.rewards + penalty)).argmax(axis=1)


def penalty_for(accuracy: float, validated: np.ndarray, images: float) -> float:
    """The least penalty whose Wilson lower bound meets `accuracy`, given in percent.

    `validated` is the share of right answers at each of PENALTIES, on that many validation images.
    """
    if not images:
        return ALWAYS_ROOT
    n, z = images, ONE_SIDED_95
    margin = z * np.sqrt(validated * (1 - validated) / n + z**2 / (4 * n**2))
    enough = (validated + z**2 / (2 * n) - margin) / (1 + z**2 / n) >= accuracy / 100
    return float(PENALTIES[enough][0]) if enough.any() else ALWAYS_ROOT
