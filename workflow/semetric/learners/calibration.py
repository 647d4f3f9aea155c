"""Turning class scores into probabilities that mean what they say."""

import numpy as np

OUTPUT_FLOOR = 0.02
SIGNED_SPREAD = 3.0  # the deviation of a normal prior


def output_evidence(outputs: np.ndarray) -> list[np.ndarray]:
    """Ridge outputs, and their logarithms, which tell as much however weak all of a row's are."""
    return [outputs, np.log(np.maximum(outputs, 0) + OUTPUT_FLOOR)]


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def fit_sharpness(
    evidence: np.ndarray, y: np.ndarray, signed: int | None = None, pool: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """Positive weights β under which softmax(Σ βₑ·evidence[e]) fits y best, and its log loss.

    `evidence` is kinds × rows × classes. Targets are softened as Platt does, so that a handful of
    right answers is not taken for certainty. The weight of the kind `signed` may be negative too,
    and is held near 0 until the rows say otherwise. For a row whose class is in the mask `pool`,
    any class of the pool is right.
    """
    evidence = evidence - evidence.mean(axis=2, keepdims=True, dtype=float)
    spread = np.maximum(evidence.std(axis=(1, 2)), 1e-12)
    evidence /= spread[:, None, None]
    is_pooled = np.zeros(len(y), bool) if pool is None else pool[y]
    exact = evidence[:, np.arange(len(y)), y][:, ~is_pooled].sum(axis=1)
    either = evidence[:, is_pooled][:, :, pool if is_pooled.any() else slice(None)]
    weight, held = (1 - 1 / (len(y) + 2)) / len(y), np.zeros(len(evidence))

    def log_loss(beta: np.ndarray) -> float:
        right = beta @ exact + _log_sums(np.tensordot(beta, either, 1)).sum()
        return (
            _log_sums(np.tensordot(beta, evidence, 1)).mean() - weight * right + held @ beta**2 / 2
        )

    floor, beta = np.full(len(evidence), 1e-3), np.full(len(evidence), 0.5)
    if signed is not None:
        floor[signed], beta[signed] = -np.inf, 0
        held[signed] = 1 / (len(y) * (SIGNED_SPREAD * spread[signed]) ** 2)
    loss = log_loss(beta)
    for _ in range(30):  # projected Newton steps
        weighted = evidence * softmax(np.tensordot(beta, evidence, 1))
        expected = weighted.sum(axis=2)
        wanted = exact + (either * softmax(np.tensordot(beta, either, 1))).sum(axis=(1, 2))
        gradient = expected.mean(axis=1) - weight * wanted + held * beta
        hessian = np.tensordot(weighted, evidence, ([1, 2], [1, 2])) - expected @ expected.T
        free = (beta > floor) | (gradient < 0)
        curvature = hessian[np.ix_(free, free)] / len(y) + np.diag(held[free] + 1e-9)
        step = np.zeros_like(beta)
        step[free] = np.linalg.solve(curvature, gradient[free])
        trials = (np.maximum(beta - step / 2**halvings, floor) for halvings in range(12))
        better = next(((t, v) for t in trials if (v := log_loss(t)) < loss + 1e-12), (beta, loss))
        (beta, loss), previous = better, loss
        if previous - loss < 1e-8:
            break
    return beta / spread * (spread > 1e-12), float(loss)


def _log_sums(logits: np.ndarray) -> np.ndarray:
    peak = logits.max(axis=1)
    return peak + np.log(np.exp(logits - peak[:, None]).sum(axis=1))
