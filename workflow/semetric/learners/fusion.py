"""Several descriptors as one feature: each prepared alone, weighted, and set side by side.

An RBF kernel on the result is a product of the parts' kernels.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from semetric.learners.embedding import GAMMAS, left_out_loss
from semetric.learners.grid_walk import Point, walk_downhill
from semetric.learners.preparation import WHITENINGS, preparations, usual_whitening
from semetric.learners.projection import Projection, rbf
from semetric.splits import has_classmates, stratified_sample

TUNING_ROWS = 1_500
WIDTHS = (0.0, *(gamma / 4 for gamma in GAMMAS), *GAMMAS[-2:])  # at 0, a part is left out


def fit_fusion(
    parts: Sequence[np.ndarray], y: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> list[Projection]:
    """Each part's kernel width, and one whitening, by kernel ridge's leave-one-out loss."""
    choices = [preparations(part) for part in parts]
    rows = stratified_sample(y, TUNING_ROWS, rng)
    judged = has_classmates(y[rows], groups[rows])
    samples = [
        {power: prepare(part[rows]) for power, prepare in own.items()}
        for part, own in zip(parts, choices, strict=True)
    ]

    def loss(point: Point) -> float:
        if not any(point[1:]):
            return np.inf
        weighted = zip(samples, point[1:], strict=True)
        joined = np.hstack([s[WHITENINGS[point[0]]] * WIDTHS[n] ** 0.5 for s, n in weighted])
        return left_out_loss(rbf(joined, joined, 1.0), y[rows], groups[rows], judged)[0]

    start = (
        min(usual_whitening(part, len(WHITENINGS)) for part in parts),
        *[WIDTHS.index(0.25)] * len(parts),
    )
    best = walk_downhill(loss, start, (len(WHITENINGS), *[len(WIDTHS)] * len(parts)))
    widths = np.array([WIDTHS[n] for n in best[1:]])
    return [
        replace(own[WHITENINGS[best[0]]], scale=float(np.sqrt(share)))
        for own, share in zip(choices, widths / widths.sum(), strict=True)
    ]
