"""Weighing parts, on made-up rows."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from semetric.learners.fusion import Weighing
from semetric.learners.kernel_trial import LeftOutRidge
from semetric.learners.projection import fused, rbf

ROWS = 360
Y, EVERY = np.arange(ROWS) % 6, np.ones(ROWS, bool)


def part(rng, labels=None, strength=0.45):
    noise = rng.normal(size=(ROWS, 40))
    signal = 0 if labels is None else strength * rng.normal(size=(6, 40))[labels]
    return (noise + signal).astype(np.float32)


def test_left_out_ridge_equals_a_fit_without_each_group(rng):
    X, targets, groups = rng.normal(size=(30, 4)), rng.random((30, 3)), rng.integers(0, 12, 30)
    found = LeftOutRidge(targets, groups)(rbf(X, X, 0.3), 0.1)
    for own in (groups == group for group in set(groups)):
        peer = KernelRidge(0.1, kernel="rbf", gamma=0.3).fit(X[~own], targets[~own])
        np.testing.assert_allclose(found[own], peer.predict(X[own]), atol=1e-8)


def test_a_part_that_helps_is_weighted_and_noise_is_dropped(rng):
    parts = [part(rng, Y // 2), part(rng, Y % 2), part(rng)]
    weighing = Weighing(parts, Y, np.arange(ROWS), rng, EVERY, [0, 1, 1])
    alone, mix = weighing.best([0]), weighing.best()
    assert (mix.widths > 0).tolist() == [True, True, False]
    assert alone.accuracy < 55 and mix.accuracy > 80
    assert fused(weighing.projections(mix), parts).shape == (ROWS, 80)


def test_a_part_that_tells_only_bursts_apart_is_dropped_once_they_are_groups(rng):
    bursts = np.arange(ROWS) % 90
    parts = [part(rng, Y, 0.3), rng.normal(size=(90, 40))[bursts] + 0.1 * part(rng)]
    for groups, is_weighted in ((np.arange(ROWS), True), (bursts, False)):
        assert (
            Weighing(parts, Y, groups, rng, EVERY, [0, 1]).best().widths[1].astype(bool)
            == is_weighted
        )


def test_a_part_that_has_learned_the_rows_it_saw_is_judged_on_the_others(rng):
    unseen = np.arange(ROWS) >= 240
    parts = [part(rng, Y, 0.3), np.where(unseen[:, None], part(rng), part(rng, Y, 2))]
    flattered, fair = (
        Weighing(parts, Y, np.arange(ROWS), rng, judges, [0, 0]).best()
        for judges in (EVERY, unseen)
    )
    alone = Weighing(parts, Y, np.arange(ROWS), rng, unseen, [0, 0]).best([0])
    assert fair.accuracy < alone.accuracy + 3 < flattered.accuracy


@pytest.mark.parametrize(("hurdles", "weighted"), [([0, 1], [True, False]), ([0, 0], [True, True])])
def test_with_one_row_a_class_only_the_main_parts_count(hurdles, weighted, rng):
    parts, rows = [part(rng)[:6], part(rng)[:6]], np.arange(6)
    mix = Weighing(parts, rows, rows, rng, EVERY[:6], hurdles).best()
    assert (mix.widths > 0).tolist() == weighted
