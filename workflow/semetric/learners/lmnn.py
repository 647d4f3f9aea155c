"""The loss of large margin nearest neighbour (Weinberger and Saul), with no n × n array."""

from functools import partial

import numpy as np

from semetric.blocks import own_threads
from semetric.learners.scatter import class_runs, weighted_scatter
from semetric.neighbours import nearest


class LmnnLoss:
    """Σ (1 − push)·dᵢⱼ + push·Σₗ max(0, 1 + dᵢⱼ − dᵢₗ), over targets j and other-class rows l.

    A row's targets are its `targets` nearest classmates in the input space.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, targets: int = 3, push: float = 0.5) -> None:
        order = np.argsort(y, kind="stable")
        self.X, self.y, self.push = X[order], y[order], push
        # Rows with too few classmates fill their spare places with themselves.
        self.targets = np.repeat(np.arange(len(X))[:, None], targets, axis=1)
        for _, members, _ in class_runs(self.y, slice(0, len(X))):
            own = self.X[members]
            if count := min(targets, len(own) - 1):
                each_alone = np.arange(len(own))
                found, _ = nearest(own, own, count, (each_alone, each_alone))
                self.targets[members, :count] = found + members.start

    @own_threads()
    def __call__(self, A: np.ndarray) -> tuple[float, np.ndarray]:
        columns = A.astype(self.X.dtype) @ self.X.T
        norms = np.einsum("ij,ij->j", columns, columns)
        violations, scatter = weighted_scatter(self.X, partial(self._weigh, columns, norms))
        # Given the violated margins, the loss is their count plus a term linear in the distances.
        return self.push * violations + float(np.sum(A @ scatter * A)), 2 * A @ scatter

    def _weigh(
        self, columns: np.ndarray, norms: np.ndarray, rows: slice, weights: np.ndarray
    ) -> tuple[float, np.ndarray]:
        # Distances, less the row's own norm. The weights overwrite them at the end.
        distances = np.matmul(-2 * columns[:, rows].T, columns, out=weights)
        distances += norms
        local, own = np.arange(len(distances)), np.arange(rows.start, rows.stop)
        targets = self.targets[rows].T
        real = targets != own
        margins = np.where(real, distances[local, targets] + 1, -np.inf)
        for _, run, members in class_runs(self.y, rows):
            distances[run, members] = np.inf

        counts, per_target = np.zeros(distances.shape, np.uint8), []
        for margin in margins:
            inside = distances < margin[:, None]
            counts += inside.view(np.uint8)
            per_target.append(np.bitwise_count(np.packbits(inside, axis=1)).sum(axis=1))
        np.multiply(counts, -self.push, out=weights, dtype=distances.dtype)
        for target, is_real, violated in zip(targets, real, per_target, strict=True):
            weights[local, target] += is_real * (1 - self.push) + self.push * violated
        weights[local, own] = -weights.sum(axis=1)  # a pair of one row with itself adds nothing
        return float(np.sum(per_target)), np.ones(len(weights), weights.dtype)
