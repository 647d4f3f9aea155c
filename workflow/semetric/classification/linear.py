"""The methods of the Semantic NCA paper, and its graded variant."""

from functools import partial

import numpy as np

from semetric.classification.space import Notes, Problem, Space, class_means
from semetric.learners.lmnn import LmnnLoss
from semetric.learners.nca import NcaLoss, graded
from semetric.learners.projection import Projection


def knn(problem: Problem) -> Space:
    X, y, width = problem.X, problem.y, problem.X.shape[1]
    identity = Projection(np.zeros(width, X.dtype), np.eye(width, dtype=X.dtype))
    validation_means = class_means(X, y, ~problem.validation)
    return Space(identity, X, class_means(X, y), X, problem.validation, validation_means)


def snca(problem: Problem) -> Space:
    return _learn(problem, partial(NcaLoss, weights=problem.similarity))


def graded_nca(problem: Problem) -> Space:
    assert problem.similarity is not None
    return _learn(problem, partial(NcaLoss, weights=graded(problem.similarity)))


def lmnn(problem: Problem) -> Space:
    return _learn(problem, partial(LmnnLoss))


def _learn(problem: Problem, make_loss: partial) -> Space:
    from semetric.learners.training import Trainer  # plain kNN need not wait for scipy

    X, y = problem.X, problem.y
    trainer = Trainer(
        make_loss, problem.rng, checkpoint=problem.checkpoint, **vars(problem.training)
    )
    fit = trainer.fit(X, y, problem.validation)
    mean = X.mean(axis=0)
    projection = Projection(mean, fit.components.T.astype(np.float32))
    reference = projection(X)
    trial = Projection(mean, fit.validation_components.T.astype(np.float32))(X)
    notes = Notes({}, fit.stop_reason, fit.solver, fit.trace, fit.validation_trace)
    means = class_means(reference, y), class_means(trial, y, ~problem.validation)
    return Space(projection, reference, means[0], trial, problem.validation, means[1], notes)
