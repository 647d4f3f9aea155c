"""Answering with a broader concept when the class is unsure (DARTS, Deng et al.)."""

import numpy as np

from semetric.taxonomy.graph import Taxonomy

CAUTIONS = np.concatenate([[0], np.geomspace(0.01, 1000, 120)])
ALWAYS_ROOT = 1e12
ONE_SIDED_95 = 1.645


class Backoff:
    """Picks the node v that maximises (reward(v) + caution)·P(v), where reward is in bits."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        under = taxonomy.under
        # Of nodes over the same classes only the deepest is useful, but "all" means the root.
        deepest_first = np.argsort(-taxonomy.depths, kind="stable")
        deepest_first = deepest_first[~under[:, deepest_first].all(axis=0)]
        _, first = np.unique(under[:, deepest_first], axis=1, return_index=True)
        self.nodes = np.concatenate([[0], deepest_first[np.sort(first)]])
        self.under = under[:, self.nodes]
        self.rewards = np.log2(len(under) / self.under.sum(axis=0))

    def answer(self, probabilities: np.ndarray, caution: float) -> tuple[np.ndarray, np.ndarray]:
        """Each row's taxonomy node, and its probability."""
        mass = probabilities @ self.under
        chosen = self._choose(mass, caution)
        return self.nodes[chosen], mass[np.arange(len(mass)), chosen]

    def curve(self, probabilities: np.ndarray, y: np.ndarray, cautions: np.ndarray) -> np.ndarray:
        """Per caution: the share of right answers, and their specificity (1 for a single class)."""
        mass, points = probabilities @ self.under, []
        for caution in cautions:
            chosen = self._choose(mass, caution)
            right = self.under[y, chosen]
            earned = np.mean(right * self.rewards[chosen]) / np.log2(len(self.under))
            points.append((right.mean(), earned))
        return np.array(points)

    def caution_for(self, accuracy: float, probabilities: np.ndarray, y: np.ndarray) -> float:
        """The least caution whose Wilson lower bound on these validation rows meets `accuracy`."""
        if not len(y):
            return ALWAYS_ROOT
        right, n, z = self.curve(probabilities, y, CAUTIONS)[:, 0], len(y), ONE_SIDED_95
        margin = z * np.sqrt(right * (1 - right) / n + z**2 / (4 * n**2))
        enough = (right + z**2 / (2 * n) - margin) / (1 + z**2 / n) >= accuracy
        return float(CAUTIONS[enough][0]) if enough.any() else ALWAYS_ROOT

    def _choose(self, mass: np.ndarray, caution: float) -> np.ndarray:
        if caution >= ALWAYS_ROOT:
            return np.zeros(len(mass), int)
        return (mass * (self.rewards + caution)).argmax(axis=1)
