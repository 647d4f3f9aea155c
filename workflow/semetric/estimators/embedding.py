"""The semantic embedding."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import check_scalar

from semetric.estimators.base import Supervised
from semetric.learners.embedding import LANDMARKS, fit_embedding


class SemanticEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Supervised):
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
