"""Answering with a broader concept when the class is unsure (DARTS, Deng et al.)."""

import numpy as np

from semetric.blocks import row_blocks
from semetric.learners.bounds import wilson_floor
from semetric.taxonomy.graph import Taxonomy

PENALTIES = np.concatenate([[0], np.geomspace(0.01, 1000, 120)])
ALWAYS_ROOT = 1e12
BLOCK_BYTES = 2**23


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
        chosen = _choose(mass, self.rewards, penalty)
        return self.nodes[chosen], mass[np.arange(len(mass)), chosen]

    def scores(self, probabilities: np.ndarray, y: np.ndarray, penalty: float) -> dict[str, float]:
        """How right the answers are, how specific, and how many still name a single class."""
        right, specificity = self.curve(probabilities, y, np.array([penalty]))[0].tolist()
        chosen = _choose(probabilities @ self.members, self.rewards, penalty)
        return {
            "backoff_accuracy": 100 * right,
            "backoff_specificity": specificity,
            "backoff_class_share": 100 * float(np.mean(self.members.sum(axis=0)[chosen] == 1)),
        }

    def curve(
        self, probabilities: np.ndarray, y: np.ndarray, penalties: np.ndarray = PENALTIES
    ) -> np.ndarray:
        """Per penalty: the share of right answers, and their specificity (1 for a single class)."""
        sums = np.zeros((len(penalties), 2))
        for rows in row_blocks(len(y), 8 * len(self.nodes), BLOCK_BYTES):
            nodes, mass = self._contenders(probabilities[rows] @ self.members)
            rewards, is_right = self.rewards[nodes], self.under[y[rows, None], nodes]
            for point, penalty in zip(sums, penalties, strict=True):
                chosen = np.arange(len(mass)), _choose(mass, rewards, penalty)
                point += is_right[chosen].sum(), is_right[chosen] @ rewards[chosen]
        return sums / max(len(y), 1) / [1, np.log2(len(self.under))]

    def _contenders(self, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nodes that some penalty could choose, the root first, and their mass.

        A penalty only ever moves the choice to a likelier node.
        """
        boldest = mass[np.arange(len(mass)), _choose(mass, self.rewards, 0)]
        is_out = mass < boldest[:, None]
        is_out[:, 0] = False
        nodes = np.argsort(is_out, axis=1, kind="stable")[:, : (~is_out).sum(axis=1).max()]
        return nodes, np.take_along_axis(mass, nodes, axis=1)


def _choose(mass: np.ndarray, rewards: np.ndarray, penalty: float) -> np.ndarray:
    if penalty >= ALWAYS_ROOT:
        return np.zeros(len(mass), int)
    return (mass * (rewards + penalty)).argmax(axis=1)


def penalty_for(accuracy: float, validated: np.ndarray, images: float) -> float:
    """The least penalty whose Wilson lower bound meets `accuracy`, given in percent.

    `validated` is the share of right answers at each of PENALTIES, on that many validation images.
    """
    if not images:
        return ALWAYS_ROOT
    enough = wilson_floor(validated, images) >= accuracy / 100
    return float(PENALTIES[enough][0]) if enough.any() else ALWAYS_ROOT
