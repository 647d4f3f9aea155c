"""What annotators take from the user, and what they fit. Importing this loads no compiled code."""

from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np


@dataclass(frozen=True)
class Lsdm:
    """The departures from the paper."""

    start: str = "learned"
    pairs: str = "label"
    shrink_u: float = 100.0
    shrink_v: float = 0.05
    equal_scale: bool = True


@dataclass(frozen=True)
class TaggerRecipe:
    """How a tagger is made. The fields are those of a config's `annotation` section."""

    method: str = "auto"
    root: bool = True
    k1: int = 4
    ratio: int = 4
    subsample: float = 1.0
    lsdm: Lsdm = field(default_factory=Lsdm)
    seed: int = 0


class State(TypedDict, total=False):
    """All that an annotator has fitted. Each method uses some of the keys; models store them."""

    size: int
    bandwidth: float
    levels: np.ndarray
    confidence: np.ndarray
    u: np.ndarray  # a weight per feature
    v: np.ndarray  # a weight per dimension
    label_u: np.ndarray
    label_v: np.ndarray
    label_b: np.ndarray
    weights: np.ndarray
    sigmoids: np.ndarray
    gammas: np.ndarray
    penalty: float
    landmarks: np.ndarray
    left_out: np.ndarray


@dataclass(frozen=True)
class Validation:
    """Scores on the validation images, at the chosen setting."""

    f1: dict[str, float]  # by protocol
    curve: list[dict[str, float]]  # batch scores at each neighbourhood size
