"""Fitting a linear metric: a rescaled start, L-BFGS, and a stopping point from held-out rows."""

import hashlib
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from semetric.blocks import own_threads, progress_log
from semetric.learners.pca import fit_pca
from semetric.neighbours import nearest
from semetric.splits import batches, stratified_sample, thinned

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
MakeLoss = Callable[[np.ndarray, np.ndarray], Loss]
Checkpoint = MutableMapping[str, np.ndarray]

MOST_EXACT_ROWS = 10_000
MOST_AUTO_ROWS = 100_000
SAMPLE_ROWS = 4_000
PROBE_ROWS = 1_500
MOST_HELD_OUT = 2_000
FEWEST_HELD_OUT = 20
PATIENCE = 4
WHITENINGS = (0.0, 0.5, 1.0)
SCALES = 2 ** np.arange(0, 4.1, 0.5)


@dataclass
class LinearFit:
    components: np.ndarray
    trace: list[float]  # mean loss per row, penalty included, from the start on
    stop_reason: str
    solver: str
    validation_trace: list[float]
    validation_components: np.ndarray  # fitted without the held-out rows


@dataclass
class Trainer:
    make_loss: MakeLoss
    rng: np.random.Generator
    n_components: int | None = None
    alpha: float = 3.0
    max_iter: int = 50
    tol: float = 1e-5
    solver: str = "auto"
    checkpoint: Checkpoint | None = None

    @own_threads()
    def fit(self, X: np.ndarray, y: np.ndarray, validation: np.ndarray) -> LinearFit:
        """Find the best number of steps on `validation` rows, then take as many on all rows."""
        if self.solver == "auto" and len(X) > MOST_AUTO_ROWS:
            rows = thinned(y, validation, MOST_AUTO_ROWS, self.rng)
            X, y, validation = X[rows], y[rows], validation[rows]
        sampled = self.solver == "sampled" or (self.solver == "auto" and len(X) > MOST_EXACT_ROWS)
        solver = "sampled" if sampled else "exact"
        pca, variances = fit_pca(X, X.shape[1])
        X = pca(X)
        judge = _Judge(X, y, validation, self.rng) if validation.any() else None
        stops_early = judge is not None and validation.sum() >= FEWEST_HELD_OUT

        stretches = [_stretch(variances, power) for power in WHITENINGS]
        stretch = stretches[1]
        if judge and stops_early:
            stretch = max(stretches, key=lambda s: judge.score(np.diag(s)[: self.n_components]))
        inputs = (X * stretch).astype(np.float32)
        start = self._start(inputs, y)

        def in_input_space(A: np.ndarray) -> np.ndarray:
            assert pca.matrix is not None
            return (A * stretch) @ pca.matrix.T

        steps, scores, trial = self.max_iter, [], start
        if judge:
            path = []

            def is_past_best(A: np.ndarray) -> bool:
                path.append(A)
                scores.append(judge.score(A * stretch))
                return stops_early and len(scores) - 1 - int(np.argmax(scores)) >= PATIENCE

            is_past_best(start)
            self._descend(inputs[~validation], y[~validation], start, steps, sampled, is_past_best)
            if stops_early:
                steps = 1 + int(np.argmax(scores[1:] or [0]))
            trial = path[min(steps, len(path) - 1)]

        final, trace, reason = self._descend(inputs, y, start, steps, sampled)
        if len(trace) - 1 == steps:
            reason = "max_iter" if steps == self.max_iter else "held-out accuracy peaked"
        return LinearFit(
            in_input_space(final), trace, reason, solver, scores, in_input_space(trial)
        )

    def _start(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The identity, at the scale where the loss is lowest: both losses depend on scale."""
        rows = stratified_sample(y, PROBE_ROWS, self.rng)
        loss = self.make_loss(X[rows], y[rows])
        identity = np.eye(X.shape[1])[: self.n_components]
        lowest, best = np.inf, identity
        for scale in SCALES:
            value, _ = loss(scale * identity)
            if value >= lowest:
                break
            lowest, best = value, scale * identity
        return best

    def _descend(
        self,
        X: np.ndarray,
        y: np.ndarray,
        start: np.ndarray,
        steps: int,
        sampled: bool,
        should_stop: Callable[[np.ndarray], bool] | None = None,
    ) -> tuple[np.ndarray, list[float], str]:
        parts = batches(y, -(-len(X) // SAMPLE_ROWS) if sampled else 1, self.rng)
        losses = [self.make_loss(X[rows], y[rows]) for rows in parts]
        trace: list[float] = []

        def evaluate(flat: np.ndarray) -> np.ndarray:
            A = flat.reshape(start.shape)
            value, gradient = self.alpha * np.sum((A - start) ** 2), 2 * self.alpha * (A - start)
            for part, part_gradient in (loss(A) for loss in losses):
                value, gradient = value + part, gradient + part_gradient
            return np.append(gradient, value) / len(X)

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            if self.checkpoint is None:
                result = evaluate(flat)
            else:
                # L-BFGS is deterministic, so replaying its evaluations resumes it exactly.
                key = f"{len(X)}-{hashlib.sha256(flat.tobytes()).hexdigest()[:24]}"
                if key not in self.checkpoint:
                    self.checkpoint[key] = evaluate(flat)
                result = self.checkpoint[key]
            if not trace:
                trace.append(float(result[-1]))
            return result[-1], result[:-1].copy()

        def after_step(intermediate_result: OptimizeResult) -> None:
            trace.append(float(intermediate_result.fun))
            if sampled:
                progress_log.info("step %d on %d images: %.4f", len(trace) - 1, len(X), trace[-1])
            if should_stop and should_stop(intermediate_result.x.reshape(start.shape).copy()):
                raise StopIteration

        options = {"maxiter": steps, "ftol": self.tol, "gtol": 1e-8}
        result = minimize(
            objective,
            start.ravel(),
            jac=True,
            method="L-BFGS-B",
            callback=after_step,
            options=options,
        )
        reason = "converged" if result.success else "no better step found"
        return result.x.reshape(start.shape), trace, reason


class _Judge:
    """Held-out kNN accuracy, averaged over every k up to a limit so that it is less noisy."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, validation: np.ndarray, rng: np.random.Generator
    ) -> None:
        asked = np.flatnonzero(validation)[stratified_sample(y[validation], MOST_HELD_OUT, rng)]
        self.queries, self.truth = X[asked].astype(np.float32), y[asked]
        self.reference, self.y = X[~validation].astype(np.float32), y[~validation]
        self.most = int(np.clip(np.median(np.bincount(self.y)), 1, 30))

    def score(self, A: np.ndarray) -> float:
        matrix = A.T.astype(np.float32)
        found, _ = nearest(self.queries @ matrix, self.reference @ matrix, self.most)
        votes, right = np.zeros((len(found), self.y.max() + 1)), []
        for rank, column in enumerate(self.y[found].T):
            votes[np.arange(len(found)), column] += 1 - rank * 1e-4
            right.append(np.mean(votes.argmax(axis=1) == self.truth))
        return float(np.mean(right[len(right) // 4 :]))


def _stretch(variances: np.ndarray, power: float) -> np.ndarray:
    """Factors that whiten principal components to the given degree, to a total variance of 1."""
    factors = variances ** (-power / 2)
    return factors / np.sqrt(np.sum(variances * factors**2))
