"""The strong baseline: scikit-learn's RBF SVM, on the inputs that `auto` gets."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.svm import SVC

from semetric.classification.probe import MANY_CLASSES
from semetric.classification.space import Notes, Problem, Settings, Space
from semetric.learners.calibration import fit_sharpness
from semetric.learners.embedding import GAMMAS, TUNING_ROWS
from semetric.learners.grid_walk import Point, walk_downhill
from semetric.learners.preparation import preparations, usual_whitening
from semetric.learners.projection import Projection, rbf
from semetric.splits import stratified_sample

STRENGTHS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
MOST_ROWS_IN_ONE_KERNEL = 10_000


def svm(problem: Problem) -> Space:
    """Whitening, kernel width and C are tuned on as many rows as `auto`'s, by held-out log loss."""
    X, y, validation, kept = problem.X, problem.y, problem.validation, problem.kept
    choices = preparations(X, problem.prepared)
    axes = {"whitening": list(choices), "gamma": list(GAMMAS), "C": list(STRENGTHS)}
    axes = {name: [float(kept[name])] if kept else values for name, values in axes.items()}
    inputs = cache(lambda power: choices[power](X))

    def fit(point: Point, rows: np.ndarray) -> Projection:
        power, gamma, strength = (values[n] for values, n in zip(axes.values(), point, strict=True))
        Z = inputs(power)[rows]
        in_one = len(Z) <= MOST_ROWS_IN_ONE_KERNEL  # BLAS is many times as fast as libsvm's kernel
        model = SVC(
            C=strength, kernel="precomputed" if in_one else "rbf", gamma=gamma, cache_size=500
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", MANY_CLASSES)
            model.fit(rbf(Z, Z, gamma) if in_one else Z, y[rows])
        sign = -1 if len(model.classes_) == 2 else 1  # scikit-learn turns that case round
        return replace(
            choices[power],
            landmarks=Z[model.support_],
            gamma=gamma,
            readout=(sign * model.dual_coef_.T).astype(np.float32),
            offset=(sign * model.intercept_).astype(np.float32),
            supports=model.n_support_,
        )

    tuning = validation if kept else problem.tuning_rows()
    rest, judged = np.flatnonzero(~tuning), np.flatnonzero(tuning)
    best: Point = (
        usual_whitening(X, len(axes["whitening"])),
        (len(axes["gamma"]) - 1) // 3,
        len(axes["C"]) // 2,
    )
    if len(judged) and not kept:
        first_of_each = np.unique(y[rest], return_index=True)[1]
        some = rest[np.union1d(stratified_sample(y[rest], TUNING_ROWS, problem.rng), first_of_each)]
        judged = judged[stratified_sample(y[judged], TUNING_ROWS, problem.rng)]
        best = walk_downhill(
            lambda point: fit_sharpness(fit(point, some)(X[judged])[None], y[judged])[1],
            best,
            [len(values) for values in axes.values()],
        )
    projection, corners = fit(best, np.arange(len(y))), np.eye(y.max() + 1, dtype=np.float32)
    settings: Settings = {
        name: values[n] for (name, values), n in zip(axes.items(), best, strict=True)
    }
    trial = fit(best, np.flatnonzero(~validation))(X)
    return Space(projection, projection(X), corners, trial, validation, corners, Notes(settings))
