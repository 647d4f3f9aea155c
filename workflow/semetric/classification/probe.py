"""The baseline that users would pick: logistic regression on the full, standardised descriptor."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from semetric.classification.space import Notes, Problem, Space
from semetric.learners.calibration import fit_sharpness
from semetric.learners.projection import Projection

STRENGTHS = 10 ** np.arange(-1.5, 4.1, 0.5)  # C, for rows scaled to a mean squared length of 1
MAX_ITER = 300


def probe(problem: Problem) -> Space:
    """C is the one with the lowest held-out log loss after calibration; then all rows are used."""
    X, y, held_out = problem.X, problem.y, problem.held_out
    mean, deviation = X.mean(axis=0), X.std(axis=0)
    scale = 1 / np.where(deviation > 1e-9, deviation, np.inf) / X.shape[1] ** 0.5
    inputs = ((X - mean) * scale).astype(np.float32)
    model = LogisticRegression(max_iter=MAX_ITER, tol=1e-5, warm_start=True)

    def fit(strength: float, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # noted below, for the last fit
            model.set_params(C=strength).fit(inputs[rows], y[rows])
        weights, bias = model.coef_.T.copy(), model.intercept_.copy()
        if len(bias) == 1:
            return weights * [-0.5, 0.5], bias * [-0.5, 0.5]
        return weights, bias

    trials: list[tuple[float, float, np.ndarray]] = []
    tunes = held_out.any() and "C" not in problem.kept
    for strength in STRENGTHS if tunes else [float(problem.kept.get("C", 10))]:
        weights, bias = fit(strength, ~held_out)
        logits = (inputs @ weights + bias).astype(np.float32)
        loss = fit_sharpness(logits[None, held_out], y[held_out])[1] if held_out.any() else 0.0
        trials.append((loss, float(strength), logits))
        if len(trials) > 4 and min(t[0] for t in trials[-2:]) > min(t[0] for t in trials):
            break
    _, strength, trial = min(trials, key=lambda t: t[0])

    weights, bias = fit(strength, slice(None))
    projection = Projection(mean, (scale[:, None] * weights).astype(np.float32))
    projection.offset = bias.astype(np.float32)
    corners = np.eye(len(bias), dtype=np.float32)
    reason = "max_iter" if model.n_iter_.max() >= MAX_ITER else "converged"
    notes = Notes({"C": round(strength, 3)}, reason)
    return Space(projection, projection(X), corners, trial, held_out, corners, notes)
