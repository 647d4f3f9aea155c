"""`Classifier`, for arrays."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from semetric.classification.recipe import Recipe
from semetric.classification.voting import Votes
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.source import TaxonomySource
from semetric.descriptors.describer import Descriptor
from semetric.estimators.base import Supervised
from semetric.grid import NO_MEASURE
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.neighbours import nearest
from semetric.splits import VALIDATION_FRACTION


class AutoClassifier(ClassifierMixin, Supervised):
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
        items = Columns.of(ids, labels=names[problem.y], groups=problem.groups)
        training = TrainingSet(
            items, problem.validation, [Descriptor("X", imported=True)], [problem.X]
        )
        recipe = Recipe(
            measure=NO_MEASURE, balance=self.balance, seed=int(problem.rng.integers(2**31))
        )
        classes = Classes.placed(names, TaxonomySource("flat"))
        self._classifier = Classifier.fit(
            ClassificationProblem(
                training, classes, recipe, None, problem.similarity, problem.groups
            )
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
        return nearest(fitted.place([rows]), fitted.reference, fitted.voter.k)[0]

    def _votes(self, X: Any) -> Votes:
        rows = self._rows(X)
        return self._classifier.votes([rows])
