"""Neighbours in a semantic embedding, linear or through a kernel."""

import numpy as np

from semetric.classification.space import Notes, Problem, Space
from semetric.learners.embedding import fit_embedding


def kernel(problem: Problem) -> Space:
    return _embed(problem, kernel=True)


def linear(problem: Problem) -> Space:
    return _embed(problem, kernel=False)


def _embed(problem: Problem, kernel: bool) -> Space:
    fit = fit_embedding(
        problem.X,
        problem.y,
        problem.groups,
        problem.similarity,
        problem.rng,
        kernel,
        kept=problem.kept,
    )
    every_row = np.ones(len(problem.y), bool)  # each was placed without its own label
    notes = Notes(fit.settings)
    return Space(
        fit.projection, fit.reference, fit.codes, fit.reference, every_row, fit.codes, notes
    )
