"""The loss of large margin nearest neighbour (Weinberger and Saul), with no n × n array."""

import numpy as np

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

    def __call__(self, A: np.ndarray) -> tuple[float, np.ndarray]:
        Z = self.X @ A.T.astype(self.X.dtype)
        norms = np.einsum("ij,ij->i", Z, Z)
        violations, scatter = weighted_scatter(self.X, lambda rows: self._weigh(Z, norms, rows))
        # Given the violated margins, the loss is their count plus a term linear in the distances.
        return self.push * violations + float(np.sum(A @ scatter * A)), 2 * A @ scatter

    def _weigh(
        self, Z: np.ndarray, norms: np.ndarray, rows: slice
    ) -> tuple[float, np.ndarray, np.ndarray]:
        partial = (-2 * Z[rows]) @ Z.T  # distances, less the row's own norm
        partial += norms
        local, own = np.arange(len(partial)), np.arange(rows.start, rows.stop)
        targets = self.targets[rows].T
        real = targets != own
        margins = np.where(real, partial[local, targets] + 1, -np.inf)
        for _, run, members in class_runs(self.y, rows):
            partial[run, members] = np.inf

        counts, per_target = np.zeros(partial.shape, np.uint8), []
        for margin in margins:
            inside = partial < margin[:, None]
            counts += inside.view(np.uint8)
            per_target.append(np.bitwise_count(np.packbits(inside, axis=1)).sum(axis=1))
        weights = np.multiply(counts, -self.push, out=partial, dtype=partial.dtype)
        for target, is_real, violated in zip(targets, real, per_target, strict=True):
            weights[local, target] += is_real * (1 - self.push) + self.push * violated
        weights[local, own] = -weights.sum(axis=1)  # a pair of one row with itself adds nothing
        return float(np.sum(per_target)), weights, np.ones(len(partial), Z.dtype)
