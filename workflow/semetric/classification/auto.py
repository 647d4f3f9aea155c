"""Choosing among the neighbour-based methods, and their k, on training data alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from semetric.classification import kernel, linear
from semetric.classification.space import Problem, Space
from semetric.classification.voting import ERROR_WEIGHT, calibrate, cost_of, unseen_neighbours
from semetric.learners.pca import fit_pca
from semetric.learners.projection import Projection

NEIGHBOUR_COUNTS = (5, 15, 45, 135)
PCA_COMPONENTS = 80
CLEAR_WIN = 2.0  # standard errors


def auto(problem: Problem) -> Space:
    """The kernel space, unless another method clearly beats it on the held-out rows."""
    y = problem.y
    cost = cost_of(problem.similarity, y.max() + 1)
    loss = cost + ERROR_WEIGHT["balanced"] * cost_of(None, len(cost))

    def judged(name: str, space: Space) -> tuple[Space, np.ndarray]:
        """The space with its best k noted, and its loss on each held-out row."""
        counts, trials = [k for k in NEIGHBOUR_COUNTS if k < len(y)] or [1], []
        found = unseen_neighbours(space, problem.groups, max(counts))
        for k in counts:
            _, rows, votes = calibrate(space, y, problem.groups, cost, k, "balanced", found)
            surprise = -np.log(votes.probabilities[np.arange(len(rows)), y[rows]] + 1e-12).sum()
            losses = loss[y[rows], votes.ranking[:, 0]][problem.held_out[rows]]
            trials.append((surprise, k, losses))
        _, k, losses = min(trials, key=lambda trial: trial[0])
        space.notes.settings = {"method": name, "k": k, **space.notes.settings}
        return space, losses

    def reduced(learn: Callable[[Problem], Space]) -> Space:
        pca, _ = fit_pca(problem.X, PCA_COMPONENTS)
        return _after(pca, learn(replace(problem, X=pca(problem.X), similarity=1 - cost)))

    rivals = {
        "semantic-kernel": lambda: kernel.kernel(problem),
        "semantic-linear": lambda: kernel.linear(problem),
        "graded-nca": lambda: reduced(linear.graded_nca),
        "knn": lambda: reduced(linear.knn),
    }
    first = str(problem.kept.get("method", "semantic-kernel"))
    best, best_losses = judged(first, rivals.pop(first)())
    if problem.held_out.sum() < 2 or problem.kept:
        return best
    for name, learn in rivals.items():
        space, losses = judged(name, learn())
        gains = best_losses - losses
        if gains.mean() > CLEAR_WIN * gains.std(ddof=1) / len(gains) ** 0.5:
            best, best_losses = space, losses
    return best


def _after(pca: Projection, space: Space) -> Space:
    return replace(space, projection=space.projection.after(pca))
