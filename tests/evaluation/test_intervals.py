"""Seeded simulations in which the images of a group mostly stand or fall together."""

import numpy as np
import pytest
from scipy import stats

from semetric import Taxonomy
from semetric.annotation.scores import annotation_scores, as_mask
from semetric.classification.backoff import PENALTIES, Backoff, penalty_for
from semetric.evaluation.annotation import Tagged, f1_interval
from semetric.evaluation.intervals import accuracy_interval, paired_interval
from semetric.splits import independent_count


def groups_of(rng, count):
    return np.repeat(np.arange(count), rng.integers(1, 16, count))


def rate(intervals, truth):
    return np.mean([low <= truth <= high for _, low, high in intervals])


@pytest.mark.parametrize("count", [6, 30, 2000])
def test_independent_images_get_students_interval_however_many_seeds_repeat_them(rng, count):
    gaps, ids = rng.normal(1, 3, count), np.arange(count)
    expected = stats.ttest_1samp(gaps, 0).confidence_interval()
    for repeats in (1, 3):
        found = paired_interval(np.tile(ids, repeats), np.tile(gaps, repeats))
        np.testing.assert_allclose(found[1:], expected, atol=5e-3)


def test_independent_images_get_about_wilsons_interval():
    right = np.arange(200) < 170
    expected = stats.binomtest(170, 200).proportion_ci(method="wilson")
    np.testing.assert_allclose(
        accuracy_interval(np.arange(200), right)[1:], np.multiply(expected, 100), atol=0.1
    )


@pytest.mark.parametrize("count", [12, 60])
def test_paired_and_accuracy_intervals_cover(rng, count):
    paired, accuracy, naive = [], [], []
    for _ in range(600):
        groups = groups_of(rng, count)
        ours, theirs = (
            rng.random(len(groups)) < rng.beta(0.4, b, count)[groups] for b in (0.1, 0.4)
        )
        paired.append(paired_interval(groups, 1.0 * ours - theirs))
        accuracy.append(accuracy_interval(groups, ours))
        naive.append(accuracy_interval(np.arange(len(groups)), ours))
    assert 0.93 < rate(paired, 0.8 - 0.5) < 0.985 and 0.93 < rate(accuracy, 80) < 0.995
    assert rate(naive, 80) < 0.7


def tagged_pair(rng, groups):
    """Two taggers with one tag each, of which the first errs less. A group is one picture."""
    count = groups.max() + 1
    truth = rng.integers(0, 4, (count, 1))
    answers = (
        np.where(rng.random((count, 1)) < p, truth, rng.integers(0, 4, (count, 1)))
        for p in (0.7, 0.5)
    )
    known = groups, groups, np.arange(4), np.ones(4), as_mask(truth, 4)[groups]
    return [Tagged(*known, {"independent": tags[groups]}, None, None) for tags in answers]


def test_the_f1_difference_has_its_sign_and_its_interval_covers(rng):
    better, worse = tagged_pair(rng, np.arange(200_000))
    truth = np.subtract(
        *(annotation_scores(t.truth, t.given("independent"))["f1"] for t in (better, worse))
    )
    assert truth == pytest.approx(15, abs=1)
    pairs = (tagged_pair(rng, groups_of(rng, 40)) for _ in range(500))
    found = [f1_interval([ours], "independent", [theirs]) for ours, theirs in pairs]
    assert np.mean([interval.value for interval in found]) == pytest.approx(truth, abs=2.5)
    assert 0.92 < rate(found, truth) < 0.985


def test_backing_off_keeps_its_promise_nineteen_times_in_twenty(rng):
    labels = list("abcd")
    taxonomy = Taxonomy.from_pairs(zip(labels, "xxyy", strict=True), labels)
    backoff = Backoff(taxonomy, np.arange(4))

    def curve(groups):
        probabilities = rng.dirichlet([0.3] * 4, groups.max() + 1)
        truth = (probabilities.cumsum(axis=1) < rng.random((len(probabilities), 1))).sum(axis=1)
        return backoff.curve(probabilities[groups], truth[groups])[:, 0]

    real, broken = curve(np.arange(8_000)), {"groups": 0, "images": 0}
    for _ in range(150):
        validated = curve(groups := groups_of(rng, 60))
        for unit, size in (("groups", independent_count(groups)), ("images", len(groups))):
            chosen = real[penalty_for(90, validated, size) == PENALTIES]
            broken[unit] += int((chosen < 0.9).any())
    assert broken["groups"] <= 0.05 * 150 < 0.15 * 150 < broken["images"]
