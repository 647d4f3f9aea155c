"""What annotators take from the user, and what they fit. Importing this loads no compiled code."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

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


class Setting(NamedTuple):
    size: int  # of the neighbourhood: K, or K1 for each label
    bandwidth: float
    voters: int = 0  # of a semantic neighbourhood only this many vote, the nearest; 0 is all
    probe: float = 0.0  # its share in the blend of `auto`


class State(TypedDict, total=False):
    """All that an annotator has fitted. Each method uses some of the keys; models store them."""

    size: int  # with `bandwidth`, in formats up to 3: the setting wherever `settings` has none
    bandwidth: float
    settings: dict[str, Setting]  # for `independent` and `batch` tags, and for `keywords`
    levels: np.ndarray
    calibration: np.ndarray  # keywords × kinds of evidence
    broader_calibration: np.ndarray  # the same for their ancestors
    peaks: np.ndarray  # the range of an image's highest score in which the calibration holds
    threshold: float
    precisions: np.ndarray  # in percent, what left-out images vouch for at each of THRESHOLDS
    keyword_f1: np.ndarray  # of each keyword, on left-out images
    confidence: np.ndarray  # in place of those six, in models that were stored without them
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
    probe_settings: dict[str, float]
    probe_weights: np.ndarray
    probe_offsets: np.ndarray
    probe_left_out: np.ndarray
    offsets: np.ndarray  # with `weights` and `left_out`, a probe's in formats up to 3
    centres: np.ndarray
    spreads: np.ndarray
    scores_apart: dict[str, float]  # to expect, with look-alikes left out together
    rests_apart: bool  # the settings, calibration and thresholds come from those scores


@dataclass(frozen=True)
class Validation:
    """Scores on the validation images, each at the setting that was chosen for it."""

    f1: dict[str, float]  # by protocol
    curve: list[dict[str, float]]  # batch scores by `size`, the number of images that vote
