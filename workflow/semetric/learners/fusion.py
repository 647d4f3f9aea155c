"""Several descriptors as one feature: each prepared alone, weighted, and set side by side.

An RBF kernel on the result is a product of the parts' kernels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from semetric.learners.calibration import fit_sharpness, output_evidence, softmax
from semetric.learners.embedding import FEWEST_TO_TUNE_ON, PENALTIES, USUAL_PENALTY
from semetric.learners.grid_walk import Point, walk_downhill
from semetric.learners.kernel_trial import LeftOutRidge
from semetric.learners.preparation import WHITENINGS, preparations, usual_whitening
from semetric.learners.projection import Projection
from semetric.splits import has_classmates, stratified_sample

TUNING_ROWS = 2_000
WIDTHS = np.array([0, *2.0 ** np.arange(-5, 4)], np.float32)  # at 0, a part is left out
USUAL_WIDTH = 4  # its place among them


@dataclass(frozen=True)
class Mix:
    """Weighted parts, and how kernel ridge on them answers the left-out rows."""

    widths: np.ndarray
    whitening: float
    losses: np.ndarray  # each row's Brier score
    accuracy: float  # in percent

    @property
    def loss(self) -> float:
        return float(self.losses.sum()) / max(len(self.losses), 1)


class Weighing:
    """Weighs parts on a sample of the rows, each left out with its group.

    Only rows in the mask `judges` are scored. `hurdles` has for each part the gain, in standard
    errors, without which it is dropped. A part with a hurdle of 0 is in from the start.
    """

    def __init__(
        self,
        parts: Sequence[np.ndarray],
        y: np.ndarray,
        groups: np.ndarray,
        rng: np.random.Generator,
        judges: np.ndarray,
        hurdles: Sequence[float],
    ) -> None:
        self.choices, self.hurdles = [preparations(part) for part in parts], np.array(hurdles)
        self.usual = [usual_whitening(part, len(WHITENINGS)) for part in parts]
        rows = _tuning_rows(y, judges, rng)
        self.samples, y, groups = [part[rows] for part in parts], y[rows], groups[rows]
        self.judged = has_classmates(y, groups) & judges[rows]
        self.y, self.groups = y[self.judged], np.unique(groups[self.judged], return_inverse=True)[1]
        self.ridge = LeftOutRidge(np.eye(y.max() + 1, dtype=np.float32)[y], groups)
        self._distances, self._mix = cache(self._squared_distances), cache(self._tried)

    def best(self, among: Sequence[int] | None = None) -> Mix:
        """The mix of these parts, by default of all, that loses least."""
        used = list(range(len(self.samples)) if among is None else among)
        is_main = self.hurdles == self.hurdles[used].min()
        widths = [USUAL_WIDTH * (n in used and bool(is_main[n])) for n in range(len(is_main))]
        whitening = min(self.usual[n] for n in used if is_main[n])
        point: Point = (*widths, whitening, PENALTIES.index(USUAL_PENALTY))
        while len(self.y) >= FEWEST_TO_TUNE_ON:
            sizes = [len(WIDTHS) if n in used else 1 for n in range(len(widths))]
            point = walk_downhill(self._loss, point, (*sizes, len(WHITENINGS), len(PENALTIES)))
            extras = [
                n for n in used if point[n] and not is_main[n] and any(_without(point, n)[:-2])
            ]
            if not (weak := [n for n in extras if self._gain(point, n) < self.hurdles[n]]):
                break
            used.remove(weakest := min(weak, key=lambda n: self._gain(point, n)))
            point = _without(point, weakest)
        return self._mix(point)

    def projections(self, mix: Mix) -> list[Projection]:
        """For each part. One that is left out gives no values."""
        found = []
        for own, share in zip(self.choices, mix.widths / mix.widths.sum(), strict=True):
            prepare = replace(own[mix.whitening], scale=float(np.sqrt(share)))
            assert prepare.matrix is not None
            found.append(prepare if share else replace(prepare, matrix=prepare.matrix[:, :0]))
        return found

    def _loss(self, point: Point) -> float:
        return self._mix(point).loss if any(point[:-2]) else np.inf

    def _gain(self, point: Point, part: int) -> float:
        """What a part takes off the loss, in standard errors among the groups."""
        gains = self._mix(_without(point, part)).losses - self._mix(point).losses
        spread = np.linalg.norm(np.bincount(self.groups, gains - gains.mean()))
        return float(gains.sum() / max(spread, 1e-12))

    def _squared_distances(self, part: int, whitening: float) -> np.ndarray:
        rows = self.choices[part][whitening](self.samples[part]).astype(np.float32)
        norms = np.einsum("ij,ij->i", rows, rows)
        return np.maximum(norms[:, None] + norms - 2 * (rows @ rows.T), 0)

    def _tried(self, point: Point) -> Mix:
        """A point has a width for each part, a whitening and a penalty."""
        widths, whitening = WIDTHS[list(point[:-2])], WHITENINGS[point[-2]]
        if len(self.y) < FEWEST_TO_TUNE_ON:
            return Mix(widths, whitening, np.zeros(0), np.nan)
        exponent = sum(-w * self._distances(n, whitening) for n, w in enumerate(widths) if w)
        outputs = self.ridge(np.exp(np.maximum(exponent, -15)), PENALTIES[point[-1]])[self.judged]
        evidence = np.array(output_evidence(outputs))
        probabilities = softmax(np.tensordot(fit_sharpness(evidence, self.y)[0], evidence, 1))
        losses = np.sum((probabilities - self.ridge.targets[self.judged]) ** 2, axis=1)
        return Mix(widths, whitening, losses, 100 * float(np.mean(outputs.argmax(1) == self.y)))


def _without(point: Point, part: int) -> Point:
    return (*point[:part], 0, *point[part + 1 :])


def _tuning_rows(y: np.ndarray, judges: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Where few rows may judge, they make up to half of the sample."""
    if judges.all():
        return stratified_sample(y, TUNING_ROWS, rng)
    first = np.flatnonzero(judges)[stratified_sample(y[judges], TUNING_ROWS // 2, rng)]
    rest = np.flatnonzero(~judges)[stratified_sample(y[~judges], TUNING_ROWS - len(first), rng)]
    return np.sort(np.concatenate([first, rest]))
