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
    is_known, asked, placed = has_classmates(y, groups), problem.judges(groups), None
    if len(y) > MOST_VALIDATION_ROWS:
        spare, rng = MOST_VALIDATION_ROWS - validation.sum(), np.random.default_rng(0)
        # As if of one class, so that the sample favours none.
        asked &= sample_of_groups(np.zeros_like(y), groups, spare, rng)
        placed = asked | validation if by_outputs else None  # only a search needs the others
    fit = fit_embedding(
        *(problem.X, y, groups, problem.similarity, problem.rng, kernel),
        kept=problem.kept,
        prepared=problem.prepared,
        text=problem.text,
        placed=placed,
        alike=problem.look_alikes,
        judges=problem.judges(problem.look_alikes),
    )
    left_out, lone = (asked & is_known) | validation, np.zeros(len(y), bool)
    lone[np.unique(y, return_index=True)[1]] = True
    lone &= asked & ~is_known & ~validation
    own = slice(None) if placed is None else placed
    points, notes = (fit.reference, fit.codes, fit.reference), Notes(fit.settings)
    places = fit.reference[left_out[own]], fit.apart[left_out[own]], fit.apart[lone[own]]
    return Space(fit.projection, *points, left_out, fit.codes, notes, by_outputs, *places)
