"""The baseline that users would pick: logistic regression, on the inputs that `auto` gets."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from semetric.classification.space import Notes, Problem, Space
from semetric.learners.calibration import fit_sharpness
from semetric.learners.grid_walk import Point, Settings, walk_downhill
from semetric.learners.preparation import preparations, usual_whitening
from semetric.learners.projection import Projection

STRENGTHS = (10 ** np.arange(-1.5, 4.1, 0.5)).round(3).tolist()  # C, for rows of unit length
MAX_ITER = 1_000
MANY_CLASSES = "The number of unique classes"  # few images a class look like regression to it


def probe(problem: Problem) -> Space:
    """Whitening and C have the lowest held-out log loss after calibration. Then all rows count."""
    X, y, validation, kept = problem.X, problem.y, problem.validation, problem.kept
    choices = preparations(X, problem.prepared)
    powers = [float(kept["whitening"])] if kept else list(choices)
    strengths = [float(kept["C"])] if kept else STRENGTHS
    inputs = cache(lambda power: choices[power](X).astype(np.float32))

    def fit(point: Point, rows: np.ndarray | slice) -> tuple[Projection, bool]:
        model = LogisticRegression(C=strengths[point[1]], max_iter=MAX_ITER, tol=1e-5)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # noted below, for the last fit
            warnings.filterwarnings("ignore", MANY_CLASSES)
            model.fit(inputs(powers[point[0]])[rows], y[rows])
        sides = [-0.5, 0.5] if len(model.intercept_) == 1 else 1
        weights, bias = (
            (part * sides).astype(np.float32) for part in (model.coef_.T, model.intercept_)
        )
        projection = replace(choices[powers[point[0]]], readout=weights, offset=bias)
        return projection, model.n_iter_.max() < MAX_ITER

    tuning = validation if kept else problem.tuning_rows()
    trial = cache(lambda point: fit(point, ~tuning)[0])
    best: Point = usual_whitening(X, len(powers)), (len(strengths) - 1) // 2
    if tuning.any():
        best = walk_downhill(
            lambda point: fit_sharpness(trial(point)(X[tuning])[None], y[tuning])[1],
            best,
            (len(powers), len(strengths)),
        )
    projection, converged = fit(best, slice(None))
    settings: Settings = {"C": strengths[best[1]], "whitening": powers[best[0]]}
    notes, corners = (
        Notes(settings, "converged" if converged else "max_iter"),
        np.eye(y.max() + 1, dtype=np.float32),
    )
    blind = trial(best) if tuning is validation else fit(best, ~validation)[0]
    return Space(projection, projection(X), corners, blind(X), validation, corners, notes)
