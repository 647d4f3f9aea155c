"""`Tagger`, for arrays."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import validate_data

from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.descriptors.describer import Descriptor
from semetric.estimators.base import FLOATS, Supervised
from semetric.model.training_set import TrainingSet
from semetric.splits import VALIDATION_FRACTION, draw_validation


class AutoTagger(ClassifierMixin, Supervised):
    """The workflow's `auto` for keywords: any number of labels a row, and their probabilities.

    Parameters
    ----------
    precision : the percentage of predicted labels that should be right. Default: that of the best
        micro F1 on left-out rows.
    random_state : seeds the validation rows.

    Attributes
    ----------
    threshold_ : the probability from which `predict` gives a label.
    classes_ : the numbers of `y`'s columns.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.1], [0.3], [5.0], [5.2], [5.1], [5.3]]
    >>> y = 4 * [[1, 0, 0]] + 4 * [[0, 1, 1]]
    >>> AutoTagger(random_state=0).fit(X, y).predict([[4.9]]).tolist()
    [[0, 1, 1]]
    """

    def __init__(self, *, precision: float | None = None, random_state: Any = None) -> None:
        self.precision, self.random_state = precision, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.single_output, tags.target_tags.multi_output = False, True
        tags.classifier_tags.multi_label, tags.classifier_tags.multi_class = True, False
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the votes, their calibration and the threshold.

        Parameters
        ----------
        X, y : rows × features, and rows × labels of 0 and 1, as from `MultiLabelBinarizer`.
        groups : rows that share a value are left out together.
        """
        from semetric.model.tagger import Tagger  # the other estimators need not load numba
        from semetric.model.tagging_problem import TaggingProblem

        X, y = validate_data(self, X, y, dtype=FLOATS, multi_output=True, ensure_min_samples=2)
        y = y.toarray() if issparse(y) else y
        if y.ndim != 2 or not np.isin(y, (0, 1)).all():
            raise ValueError(
                "Only binary classification is supported. y must be rows × labels of 0 and 1, as "
                f"from MultiLabelBinarizer, and this y is {type_of_target(y)} with shape {y.shape}"
            )
        self.classes_, self._used = np.arange(y.shape[1]), y.any(axis=0)
        self._answer_type, groups, rng = y.dtype, self._groups(groups, len(y)), self._rng()
        names = np.array([f"{number:09d}" for number in self.classes_], object)
        tags = np.array(["|".join(names[row]) for row in y.astype(bool)], object)
        training = TrainingSet(
            Columns.of(np.arange(len(y)).astype(str), tags=tags, groups=groups),
            draw_validation(np.zeros(len(y), int), groups, VALIDATION_FRACTION, rng.random(len(y))),
            [Descriptor("X", imported=True)],
            [np.array(X)],
        )
        recipe = TaggerRecipe(seed=int(rng.integers(2**31)))
        self._tagger = Tagger.fit(TaggingProblem.of(training, KeywordTaxonomy(), recipe))
        self.threshold_ = float(self._tagger.keywords.threshold(self.precision))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Rows × labels: 1 for those that hold.

        Parameters
        ----------
        X : rows × features.
        """
        return (self.predict_proba(X) >= self.threshold_).astype(self._answer_type)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × labels: calibrated probabilities. A label that no training row has gets 0.

        Parameters
        ----------
        X : rows × features.
        """
        rows = self._rows(X).astype(self._tagger.training.vectors[0].dtype)
        probabilities = np.zeros((len(rows), len(self.classes_)))
        probabilities[:, self._used] = self._tagger.probabilities([rows])
        return probabilities
