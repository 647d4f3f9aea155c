"""Turning class scores into probabilities that mean what they say."""

import numpy as np

OUTPUT_FLOOR = 0.02


def output_evidence(outputs: np.ndarray) -> list[np.ndarray]:
    """Ridge outputs, and their logarithms, which tell as much however weak all of a row's are."""
    return [outputs, np.log(np.maximum(outputs, 0) + OUTPUT_FLOOR)]


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def fit_sharpness(
    evidence: np.ndarray, y: np.ndarray, signed: int | None = None
) -> tuple[np.ndarray, float]:
    """Positive weights β under which softmax(Σ βₑ·evidence[e]) fits y best, and its log loss.

    `evidence` is kinds × rows × classes. Targets are softened as Platt does, so that a handful of
    right answers is not taken for certainty. The weight of the kind `signed` may be negative too.
    """
    evidence = evidence - evidence.mean(axis=2, keepdims=True, dtype=float)
    spread = np.maximum(evidence.std(axis=(1, 2)), 1e-12)
    evidence /= spread[:, None, None]
    wanted = evidence[:, np.arange(len(y)), y].mean(axis=1) * (1 - 1 / (len(y) + 2))

    def log_loss(beta: np.ndarray) -> float:
        logits = np.tensordot(beta, evidence, 1)
        peak = logits.max(axis=1)
        return (peak + np.log(np.exp(logits - peak[:, None]).sum(axis=1))).mean() - beta @ wanted

    floor, beta = np.full(len(evidence), 1e-3), np.full(len(evidence), 0.5)
    if signed is not None:
        floor[signed], beta[signed] = -np.inf, 0
    loss = log_loss(beta)
    for _ in range(30):  # projected Newton steps on a convex problem
        weighted = evidence * softmax(np.tensordot(beta, evidence, 1))
        expected = weighted.sum(axis=2)
        gradient = expected.mean(axis=1) - wanted
        hessian = np.tensordot(weighted, evidence, ([1, 2], [1, 2])) - expected @ expected.T
        free = (beta > floor) | (gradient < 0)
        curvature = hessian[np.ix_(free, free)] / len(y) + 1e-9 * np.eye(free.sum())
        step = np.zeros_like(beta)
        step[free] = np.linalg.solve(curvature, gradient[free])
        trials = (np.maximum(beta - step / 2**halvings, floor) for halvings in range(12))
        better = next(((t, v) for t in trials if (v := log_loss(t)) < loss + 1e-12), (beta, loss))
        (beta, loss), previous = better, loss
        if previous - loss < 1e-8:
            break
    return beta / spread * (spread > 1e-12), float(loss)
