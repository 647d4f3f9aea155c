"""Neighbours in a semantic embedding, linear or through a kernel."""

from semetric.classification.space import Notes, Problem, Space
from semetric.learners.embedding import fit_embedding
from semetric.splits import has_classmates


def kernel(problem: Problem) -> Space:
    return _embed(problem, kernel=True)


def linear(problem: Problem) -> Space:
    return _embed(problem, kernel=False)


def _embed(problem: Problem, kernel: bool) -> Space:
    given = problem.X, problem.y, problem.groups, problem.similarity, problem.rng, kernel
    fit = fit_embedding(*given, kept=problem.kept, prepared=problem.prepared, text=problem.text)
    # Each row was placed without its own label, but a class's only image then has no chance.
    unseen, notes = (
        has_classmates(problem.y, problem.groups) | problem.held_out,
        Notes(fit.settings),
    )
    return Space(fit.projection, fit.reference, fit.codes, fit.reference, unseen, fit.codes, notes)
