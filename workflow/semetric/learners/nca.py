"""Semantic NCA's objective (the paper's equations 5 to 7), with no n × n array."""

from functools import partial

import numpy as np

from semetric.blocks import own_threads
from semetric.learners.nca_pairs import paired
from semetric.learners.scatter import class_runs, weighted_scatter
from semetric.learners.softmax import NEVER, contrast

FEWEST_PAIRED_ROWS = 2_000
GRADING_POWER = 3


class NcaLoss:
    """−Σᵢ log Σⱼ pᵢⱼ over j in i's class, where pᵢⱼ ∝ weights[yᵢ, yⱼ]·exp(−‖Axᵢ − Axⱼ‖²)."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> None:
        order = np.argsort(y, kind="stable")
        self.X, self.y = X[order], y[order]
        if weights is None:
            weights = np.ones((y.max() + 1,) * 2)
        self.weights = np.ascontiguousarray(weights, X.dtype)
        self.log_weights = np.log(np.maximum(weights, 1e-30)).astype(X.dtype)

    @own_threads()
    def __call__(self, A: np.ndarray) -> tuple[float, np.ndarray]:
        columns = A.astype(self.X.dtype) @ self.X.T
        norms = np.einsum("ij,ij->j", columns, columns)
        likelihood, scatter, rest = 0.0, np.zeros((self.X.shape[1],) * 2), None
        if len(self.X) >= FEWEST_PAIRED_ROWS and self.X.dtype == np.float32:
            likelihood, scatter, rest = paired(self.X, self.y, self.weights, columns.T.copy())
        if rest is None or len(rest):  # row by row, where nothing can underflow
            more = weighted_scatter(self.X, partial(self._weigh, columns, norms, rest), rest)
            likelihood, scatter = likelihood + more[0], scatter + more[1]
        return -likelihood, -2 * A @ scatter

    def _weigh(
        self,
        columns: np.ndarray,
        norms: np.ndarray,
        chosen: np.ndarray | None,
        block: slice,
        logits: np.ndarray,
    ) -> tuple[float, np.ndarray]:
        rows = block if chosen is None else chosen[block]
        # A row's own norm shifts all its logits alike, so it is left out.
        np.matmul(2 * columns[:, rows].T, columns, out=logits)
        logits[np.arange(len(logits)), np.arange(len(self.X))[rows]] = NEVER
        likelihood, factors = 0.0, np.zeros(len(logits), logits.dtype)
        for label, run, members in class_runs(self.y, rows):
            if members.stop - members.start == 1:
                logits[run] = 0  # alone in its class: no term of its own
                continue
            offsets = self.log_weights[label][self.y] - norms
            likelihood += contrast(logits[run], offsets, members.start, members.stop, factors[run])
        return likelihood, factors


def graded(similarity: np.ndarray) -> np.ndarray:
    """Weights under which an impostor matters more the less related its class is."""
    top = similarity.max()
    weights = (1 - similarity / top) ** GRADING_POWER if top > 0 else np.zeros_like(similarity)
    impostors = ~np.eye(len(weights), dtype=bool)
    if not weights[impostors].any():
        return np.ones_like(weights)
    # Even synonyms must be told apart, so no weight drops to zero.
    return np.where(impostors, np.maximum(weights / weights[impostors].mean(), 0.02), 1)
