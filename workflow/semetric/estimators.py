"""The learners as scikit-learn estimators."""

import warnings
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from semetric.classification.recipe import Recipe
from semetric.classification.space import Problem
from semetric.classification.voting import Votes
from semetric.dataset.columns import Columns
from semetric.dataset.placement import Hierarchy
from semetric.descriptors.describer import Descriptor
from semetric.grid import NO_MEASURE
from semetric.learners.embedding import LANDMARKS, fit_embedding
from semetric.learners.lmnn import LmnnLoss
from semetric.learners.nca import NcaLoss, graded
from semetric.learners.training import MakeLoss, Trainer
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.neighbours import nearest
from semetric.splits import VALIDATION_FRACTION, hold_out

FLOATS = [np.float64, np.float32]


class _Supervised(BaseEstimator):
    random_state: Any
    similarity: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _problem(self, X: Any, y: Any, groups: Any, validation_fraction: float) -> Problem:
        X, y = validate_data(self, X, y, dtype=FLOATS, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, and two or more are needed")
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if len(groups) != len(y):
            raise ValueError(f"groups has {len(groups)} entries, but X has {len(y)} rows")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        held_out = np.zeros(len(y), bool)
        if validation_fraction:
            held_out = hold_out(y, groups, validation_fraction, rng.random(len(y)))
        return Problem(X, y, groups, held_out, self._similarity(), rng)

    def _similarity(self) -> np.ndarray | None:
        if getattr(self, "similarity", None) is None:
            return None
        matrix, count = np.asarray(self.similarity, float), len(self.classes_)
        if matrix.shape != (count, count):
            raise ValueError(f"similarity has shape {matrix.shape}, but y has {count} classes")
        if not np.isfinite(matrix).all() or matrix.min() < 0 or not matrix.any():
            raise ValueError("similarity must be finite, non-negative and not all zero")
        return matrix

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=FLOATS, reset=False)

    def _check_choice(self, name: str, *choices: str) -> None:
        if getattr(self, name) not in choices:
            raise ValueError(f"{name} must be one of {choices}, got {getattr(self, name)!r}")


class _LinearMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Supervised):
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
        fit = trainer.fit(problem.X, problem.y, problem.held_out)

        # Directions in which the data do not vary get rows of zeros.
        self._n_features_out = self.n_components or self.n_features_in_
        self.components_ = np.zeros((self._n_features_out, self.n_features_in_))
        self.components_[: len(fit.components)] = fit.components
        self.objective_trace_ = np.array(fit.trace)
        self.held_out_trace_ = np.array(fit.held_out_trace)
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


class SemanticEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Supervised):
    """A space with a dimension per class, in which related classes lie close together.

    Parameters
    ----------
    similarity : classes × classes array, ordered as `classes_`. None makes all classes unrelated.
    kernel : "rbf" or "linear".
    landmarks : above this many rows, the RBF kernel is approximated on as many.
    random_state : seeds the landmarks and the rows that settings are chosen on.

    Attributes
    ----------
    embedding_ : each training row, placed as if it were new. Search for neighbours here, since
        `transform` would put a training row on its class.
    settings_ : what was chosen by leave-one-out loss.
    classes_ : the sorted labels.
    """

    def __init__(
        self,
        similarity: Any = None,
        *,
        kernel: str = "rbf",
        landmarks: int = LANDMARKS,
        random_state: Any = None,
    ) -> None:
        self.similarity, self.kernel = similarity, kernel
        self.landmarks, self.random_state = landmarks, random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the settings and learn the map.

        Parameters
        ----------
        X, y : rows × features, and each row's class.
        groups : rows that share a value are left out together.
        """
        self._check_choice("kernel", "rbf", "linear")
        check_scalar(self.landmarks, "landmarks", Integral, min_val=1)
        p = self._problem(X, y, groups, 0)
        fit = fit_embedding(
            p.X, p.y, p.groups, p.similarity, p.rng, self.kernel == "rbf", self.landmarks
        )
        self._projection, self._n_features_out = fit.projection, len(self.classes_)
        self.embedding_, self.settings_ = fit.reference, fit.settings
        return self

    def transform(self, X: Any) -> np.ndarray:
        """New rows in the learned space.

        Parameters
        ----------
        X : rows × features.
        """
        rows = self._rows(X)
        return self._projection(rows).astype(float)


class AutoClassifier(ClassifierMixin, _Supervised):
    """The workflow's `auto`: calibrated kernel ridge, unless another method validates better.

    Parameters
    ----------
    similarity : classes × classes array, ordered as `classes_`. With it, `predict` weighs how bad
        each mistake would be, so it can differ from the likeliest class.
    balance : "auto" favours rare classes as far as half a point of accuracy pays for, "equal"
        weighs all classes alike, and "none" goes by the chances alone.
    random_state : seeds the validation rows.

    Attributes
    ----------
    settings_ : the method and the settings that were chosen.
    classes_ : the sorted labels.

    Examples
    --------
    >>> X, y = [[0.0], [0.2], [0.1], [5.0], [5.2], [5.1]], ["a", "a", "a", "b", "b", "b"]
    >>> AutoClassifier(random_state=0).fit(X, y).predict([[4.9]]).tolist()
    ['b']
    """

    def __init__(
        self, similarity: Any = None, *, balance: str = "none", random_state: Any = None
    ) -> None:
        self.similarity, self.balance, self.random_state = similarity, balance, random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose a space and calibrate its votes.

        Parameters
        ----------
        X, y : rows × features, and each row's class.
        groups : rows that share a value are left out together.
        """
        self._check_choice("balance", "none", "auto", "equal")
        problem = self._problem(X, y, groups, VALIDATION_FRACTION)
        names = np.array([f"{number:09d}" for number in range(len(self.classes_))], object)
        ids = np.arange(len(problem.y)).astype(str)
        items = Columns.of(ids, labels=names[problem.y], links=problem.groups)
        training = TrainingSet(
            items, problem.held_out, [Descriptor("X", imported=True)], [problem.X]
        )
        recipe = Recipe(
            measure=NO_MEASURE, balance=self.balance, seed=int(problem.rng.integers(2**31))
        )
        classes = Classes.placed(names, Hierarchy("flat"))
        self._classifier = Classifier.fit(
            ClassificationProblem(training, classes, recipe, None, problem.similarity)
        )
        self.settings_ = self._classifier.notes.settings
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row.

        Parameters
        ----------
        X : rows × features.
        """
        best = self._votes(X).ranking[:, 0]
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × `classes_`: calibrated chances.

        Parameters
        ----------
        X : rows × features.
        """
        return self._votes(X).probabilities

    def kneighbors(self, X: Any) -> np.ndarray:
        """The training rows nearest to each row in the learned space, nearest first.

        Parameters
        ----------
        X : rows × features.
        """
        rows, fitted = self._rows(X), self._classifier
        return nearest(fitted.place([rows]), fitted.voter.reference, fitted.voter.k)[0]

    def _votes(self, X: Any) -> Votes:
        rows = self._rows(X)
        return self._classifier.votes([rows])
