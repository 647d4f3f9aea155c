"""From the evidence for a keyword to the probability that it holds, fitted on left-out images.

One logistic regression serves all keywords, so a rare one borrows from the rest. Each keyword then
departs from it as far as its own images warrant.
"""

import numpy as np

SHARED_PENALTY = 1e-2
OWN_PENALTY = 3.0
NEWTON_STEPS = 50
MOST_SHARED_CELLS = 300_000


def fit_calibration(evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Keywords × kinds: the weights for `evidence`, which is keywords × images × kinds.

    `truth` is keywords × images. The first kind must be constant.
    """
    keywords, images, kinds = evidence.shape
    centre = evidence.mean(axis=(0, 1), dtype=float) * (np.arange(kinds) > 0)
    spread = evidence.std(axis=(0, 1), dtype=float)
    spread = np.where(spread > 1e-6, spread, 1)
    standard = (evidence - centre) / spread

    some = slice(None, None, -(-keywords * images // MOST_SHARED_CELLS))
    pooled = standard[:, some].reshape(1, -1, kinds), truth[:, some].reshape(1, -1)
    shared = _logistic(*pooled, np.zeros((1, kinds)), SHARED_PENALTY)
    weights = _logistic(standard, truth, shared.repeat(keywords, axis=0), OWN_PENALTY) / spread
    weights[:, 0] -= weights @ centre
    return weights


def probabilities_from(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Images × keywords."""
    return sigmoid(np.einsum("lne,le->nl", evidence, weights))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _logistic(X: np.ndarray, y: np.ndarray, start: np.ndarray, penalty: float) -> np.ndarray:
    """A regression for each first index, held near its `start`, by damped Newton steps.

    Targets are softened as Platt does, so that a few clean images are not taken for certainty:
    three positives are fitted as 4 in 5, however many negatives there are.
    """
    positives = y.sum(axis=1, keepdims=True)
    negatives = y.shape[1] - positives
    targets = np.where(y, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    weights, rows = start.copy(), np.arange(len(X))

    def loss(rows: np.ndarray, X: np.ndarray, trial: np.ndarray) -> np.ndarray:
        logits = (X @ trial[:, :, None])[:, :, 0]
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        held = penalty / 2 * ((trial - start[rows]) ** 2).sum(axis=1)
        return (softplus - targets[rows] * logits).sum(axis=1) + held

    value, damping = loss(rows, X, weights), np.ones(len(X))
    for _ in range(NEWTON_STEPS):
        p = sigmoid(X @ weights[rows, :, None])
        gradient = X.mT @ (p - targets[rows, :, None]) + penalty * (weights - start)[rows, :, None]
        hessian = X.mT @ (X * (p * (1 - p))) + penalty * np.eye(X.shape[2])
        step = np.linalg.solve(hessian, gradient)
        trial = weights[rows] - damping[rows, None] * step[:, :, 0]
        better = (tried := loss(rows, X, trial)) <= value[rows]
        weights[rows[better]], value[rows[better]] = trial[better], tried[better]
        damping[rows] = np.where(better, np.minimum(2 * damping[rows], 1), damping[rows] / 4)
        unsettled = (step * gradient).sum(axis=(1, 2)) > 1e-2
        if not unsettled.any():
            break
        rows, X = rows[unsettled], X[unsettled]
    return weights
