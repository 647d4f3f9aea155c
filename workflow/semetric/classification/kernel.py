"""Neighbours in a semantic embedding, linear or through a kernel."""

from dataclasses import replace

import numpy as np

from semetric.classification.space import Notes, Problem, Space
from semetric.learners.embedding import fit_embedding
from semetric.splits import MOST_VALIDATION_ROWS, has_classmates, sample_of_groups


def kernel(problem: Problem) -> Space:
    return _embed(problem, kernel=True)


def linear(problem: Problem) -> Space:
    return _embed(problem, kernel=False)


def outputs(problem: Problem, kernel: bool) -> Space:
    """With plain codes, the outputs are the classes' own. Calibration adds the relatives'."""
    space = _embed(replace(problem, similarity=None), kernel, by_outputs=True)
    del space.notes.settings["semantic_share"]
    return space


def _embed(problem: Problem, kernel: bool, by_outputs: bool = False) -> Space:
    y, groups, validation = problem.y, problem.groups, problem.validation
    # Each row is placed without its own label, but a class's only image then has no chance.
    left_out, placed = (has_classmates(y, groups) & problem.judges(groups)) | validation, None
    if len(y) > MOST_VALIDATION_ROWS:
        spare, rng = MOST_VALIDATION_ROWS - validation.sum(), np.random.default_rng(0)
        # As if of one class, so that the sample favours none.
        left_out &= validation | sample_of_groups(np.zeros_like(y), groups, spare, rng)
        placed = left_out if by_outputs else None  # without a search, the others have no use
    given = problem.X, y, groups, problem.similarity, problem.rng, kernel
    fit = fit_embedding(
        *given,
        kept=problem.kept,
        prepared=problem.prepared,
        text=problem.text,
        placed=placed,
        alike=problem.look_alikes,
        judges=problem.judges(problem.look_alikes),
    )
    points, notes = (fit.reference, fit.codes, fit.reference), Notes(fit.settings)
    own = left_out if placed is None else slice(None)
    places = fit.reference[own], fit.apart[own]
    return Space(fit.projection, *points, left_out, fit.codes, notes, by_outputs, *places)
