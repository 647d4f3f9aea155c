"""What the estimators share: checking their input."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from semetric.classification.space import Problem
from semetric.splits import draw_validation

FLOATS = [np.float64, np.float32]


class Supervised(BaseEstimator):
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
        groups, rng, validation = self._groups(groups, len(y)), self._rng(), np.zeros(len(y), bool)
        if validation_fraction:
            validation = draw_validation(y, groups, validation_fraction, rng.random(len(y)))
        return Problem(X, y, groups, validation, self._similarity(), rng)

    @staticmethod
    def _groups(groups: Any, rows: int) -> np.ndarray:
        groups = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
        if len(groups) != rows:
            raise ValueError(f"groups has {len(groups)} entries, but X has {rows} rows")
        return groups

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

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
