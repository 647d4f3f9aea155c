"""Choosing among the methods on training data alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from semetric.classification import kernel, linear
from semetric.classification.apart import differ_clearly
from semetric.classification.space import Problem, Space
from semetric.classification.voting import ERROR_WEIGHT, calibrate, cost_of, left_out_neighbours
from semetric.learners.pca import fit_pca
from semetric.splits import thinned

MOST_COMPARED_ROWS = 20_000
NEIGHBOUR_COUNTS = (5, 15, 45, 135)
PCA_COMPONENTS = 80
CLEAR_WIN = 2.0  # standard errors


def auto(problem: Problem) -> Space:
    """Kernel ridge, unless another method clearly beats it on the held-out rows.

    Of many rows, a sample chooses the method, which then learns from all.
    """
    if len(problem.y) > MOST_COMPARED_ROWS and not problem.kept:
        rows = thinned(problem.y, problem.validation, MOST_COMPARED_ROWS, problem.rng)
        problem = replace(problem, kept=_best(problem[rows]).notes.settings)
    return _best(problem)


def _best(problem: Problem) -> Space:
    y, alike = problem.y, problem.look_alikes
    judges = problem.judges(alike)
    compared = problem.validation & judges
    cost = cost_of(
        problem.similarity, y.max() + 1 if problem.text is None else problem.text.shape[1]
    )
    loss = cost + ERROR_WEIGHT["balanced"] * cost_of(None, len(cost))

    def judged(name: str) -> tuple[Space, np.ndarray]:
        """The space with its best k noted, and its loss on each held-out row."""
        space, counts, found, trials = rivals[name](), [NEIGHBOUR_COUNTS[0]], None, []
        if space.by_outputs and problem.kept:  # nothing is left to choose
            space.notes.settings = {"method": name, "k": counts[0], **space.notes.settings}
            return space, np.zeros(0)
        apart = space.apart(judges)
        if not space.by_outputs:
            counts = [k for k in NEIGHBOUR_COUNTS if k < len(y)] or [1]
            found = left_out_neighbours(apart, alike, max(counts))
        for k in counts:
            _, rows, votes = calibrate(apart, y, alike, cost, k, "balanced", found)
            surprise = -np.log(votes.probabilities[np.arange(len(rows)), y[rows]] + 1e-12).sum()
            losses = np.ones(len(y))
            losses[rows] = loss[y[rows], votes.ranking[:, 0]]
            trials.append((surprise, k, losses[compared]))
        _, k, losses = min(trials, key=lambda trial: trial[0])
        space.notes.settings = {"method": name, "k": k, **space.notes.settings}
        return space, losses

    def reduced(learn: Callable[[Problem], Space]) -> Space:
        pca, _ = fit_pca(problem.X, PCA_COMPONENTS)
        space = learn(replace(problem, X=pca(problem.X), similarity=1 - cost))
        return replace(space, projection=space.projection.after(pca))

    rivals = {
        "semantic-kernel": lambda: kernel.outputs(problem, kernel=True),
        "semantic-linear": lambda: kernel.outputs(problem, kernel=False),
    }
    if problem.text is None:  # the others cannot read
        rivals |= {
            "graded-nca": lambda: reduced(linear.graded_nca),
            "knn": lambda: reduced(linear.knn),
        }
    first, *others = [str(problem.kept["method"])] if problem.kept else rivals
    best, best_losses = judged(first)
    if others and _helped_by_look_alikes(best, y, alike):
        others = others[:1]  # only ridge can forget them, so they would flatter the rest
    for space, losses in map(judged, others if compared.sum() > 1 else []):
        gains = best_losses - losses
        if gains.mean() > CLEAR_WIN * gains.std(ddof=1) / len(gains) ** 0.5:
            best, best_losses = space, losses
    return best


def _helped_by_look_alikes(ridge: Space, y: np.ndarray, alike: np.ndarray) -> bool:
    assert ridge.places is not None and ridge.places_apart is not None
    right = (Z.argmax(axis=1) == y[ridge.left_out] for Z in (ridge.places, ridge.places_apart))
    return differ_clearly(alike[ridge.left_out], *right)
