"""What the classification stages write, besides `Classes` and `Predictions`."""

from dataclasses import dataclass

import numpy as np

from semetric.classification.space import Space
from semetric.learners.projection import Projection
from semetric.model.label_texts import LabelText


@dataclass(frozen=True)
class Similarity:
    labels: np.ndarray
    matrix: np.ndarray


@dataclass(frozen=True)
class LookAlikes:
    groups: np.ndarray  # a number for each training image
    seen: np.ndarray | None  # digests of those that an adapted part learned from


@dataclass(frozen=True)
class Pca:
    ids: np.ndarray
    vectors: np.ndarray
    projection: Projection


@dataclass(frozen=True)
class Metric:
    space: Space
    test: np.ndarray  # the scored images in that space
    training_ids: np.ndarray
    test_ids: np.ndarray
    text: LabelText | None
