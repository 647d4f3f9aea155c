"""The linear metric learners."""

import warnings
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from semetric.estimators.base import Supervised
from semetric.learners.lmnn import LmnnLoss
from semetric.learners.nca import NcaLoss, graded
from semetric.learners.training import MakeLoss, Trainer
from semetric.splits import VALIDATION_FRACTION


class _LinearMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Supervised):
    n_components: int | None
    alpha: float
    max_iter: int
    tol: float
    validation_fraction: float
    solver: str

    def _loss(self, similarity: np.ndarray | None) -> MakeLoss:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn `components_`.

        Parameters
        ----------
        X, y : rows × features, and each row's class.
        groups : rows that share a value are held out together.
        """
        check_scalar(self.alpha, "alpha", Real, min_val=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_scalar(self.tol, "tol", Real, min_val=0)
        fraction = self.validation_fraction
        check_scalar(fraction, "validation_fraction", Real, min_val=0, max_val=0.9)
        self._check_choice("solver", "auto", "exact", "sampled")
        problem = self._problem(X, y, groups, fraction)
        if self.n_components is not None:
            width = self.n_features_in_
            check_scalar(self.n_components, "n_components", Integral, min_val=1, max_val=width)
        settings = self.n_components, self.alpha, self.max_iter, self.tol, self.solver
        trainer = Trainer(self._loss(problem.similarity), problem.rng, *settings)
        fit = trainer.fit(problem.X, problem.y, problem.validation)

        # Directions in which the data do not vary get rows of zeros.
        self._n_features_out = self.n_components or self.n_features_in_
        self.components_ = np.zeros((self._n_features_out, self.n_features_in_))
        self.components_[: len(fit.components)] = fit.components
        self.objective_trace_ = np.array(fit.trace)
        self.held_out_trace_ = np.array(fit.validation_trace)
        # As in scikit-learn, finding that the start is already best counts as an iteration.
        self.n_iter_ = max(1, len(fit.trace) - 1)
        self.stop_reason_, self.solver_ = fit.stop_reason, fit.solver
        if fit.stop_reason == "max_iter":
            message = f"{type(self).__name__} was still improving at max_iter={self.max_iter}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The rows in the learned space.

        Parameters
        ----------
        X : rows × features.
        """
        return self._rows(X) @ self.components_.T


class SemanticNCA(_LinearMetric):
    """Neighbourhood components analysis whose neighbours are weighted by class similarity.

    Parameters
    ----------
    similarity : classes × classes array, ordered as `classes_`. None gives plain NCA.
    impostors : "published" weights other classes by s, as in the paper. "graded" weights them by
        (1 − s)³, so that unrelated classes are pushed apart hardest.
    n_components : dimensions of the learned space. Default: those of X.
    alpha : strength of the pull towards the starting metric.
    max_iter, tol : limits of L-BFGS.
    validation_fraction : share of the rows that sets the number of steps. 0 runs to convergence.
    solver : "exact", "sampled", or "auto", which samples above 10,000 rows.
    random_state : seeds the validation rows and the sampled solver.

    Attributes
    ----------
    components_ : the linear map, n_components × features.
    classes_ : the sorted labels.
    n_iter_, stop_reason_, solver_ : the steps taken, why no more, and which solver took them.
    objective_trace_, held_out_trace_ : the loss and the held-out kNN accuracy at each step.

    Examples
    --------
    >>> X, y = [[0, 1], [0, 5], [1, 2], [1, 6]], [0, 0, 1, 1]
    >>> SemanticNCA(n_components=1, validation_fraction=0).fit_transform(X, y).shape
    (4, 1)
    """

    def __init__(
        self,
        similarity: Any = None,
        *,
        impostors: str = "published",
        n_components: int | None = None,
        alpha: float = 3.0,
        max_iter: int = 50,
        tol: float = 1e-5,
        validation_fraction: float = VALIDATION_FRACTION,
        solver: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.similarity, self.impostors, self.n_components = similarity, impostors, n_components
        self.alpha, self.max_iter, self.tol, self.solver = alpha, max_iter, tol, solver
        self.validation_fraction, self.random_state = validation_fraction, random_state

    def _loss(self, similarity: np.ndarray | None) -> MakeLoss:
        self._check_choice("impostors", "published", "graded")
        if similarity is not None and self.impostors == "graded":
            similarity = graded(similarity)
        return partial(NcaLoss, weights=similarity)


class LMNN(_LinearMetric):
    """Large margin nearest neighbour.

    Parameters
    ----------
    n_neighbors : how many nearest classmates each row pulls in.
    push : the weight, from 0 to 1, of pushing other classes out of their margin.
    n_components, alpha, max_iter, tol, validation_fraction, solver, random_state :
        as in `SemanticNCA`, whose attributes it has too.
    """

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        push: float = 0.5,
        n_components: int | None = None,
        alpha: float = 3.0,
        max_iter: int = 50,
        tol: float = 1e-5,
        validation_fraction: float = VALIDATION_FRACTION,
        solver: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_neighbors, self.push, self.n_components = n_neighbors, push, n_components
        self.alpha, self.max_iter, self.tol, self.solver = alpha, max_iter, tol, solver
        self.validation_fraction, self.random_state = validation_fraction, random_state

    def _loss(self, similarity: np.ndarray | None) -> MakeLoss:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1, max_val=255)
        check_scalar(self.push, "push", Real, min_val=0, max_val=1)
        return partial(LmnnLoss, targets=self.n_neighbors, push=self.push)
