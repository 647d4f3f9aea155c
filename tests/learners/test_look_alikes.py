import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from semetric.learners.look_alikes import connected, look_alike_groups, near_pairs


def bursts(classes=6, each=8, frames=5, seed=0):
    """Looks, classes and bursts. The classes overlap, and a burst's frames are nearly the same."""
    rng = np.random.default_rng(seed)
    burst = np.arange(classes * each).repeat(frames)
    looks = rng.normal(size=(classes * each, 16))[burst] + 0.03 * rng.normal(size=(len(burst), 16))
    return looks.astype(np.float32), burst // each, burst


def alone(labels):
    return np.arange(len(labels))


@pytest.mark.parametrize("frames", [5, 30])
def test_bursts_are_found_by_look(frames):
    looks, y, burst = bursts(frames=frames)
    assert adjusted_rand_score(burst, look_alike_groups(looks, y, alone(y))) > 0.95


def test_bursts_are_found_among_keywords_that_differ_a_little():
    looks, y, burst = bursts()
    has = np.hstack([np.eye(6, dtype=bool)[y]] * 2 + [alone(y)[:, None] % 2 == 0])
    assert adjusted_rand_score(burst, look_alike_groups(looks, has, alone(y))) > 0.95


def test_a_class_that_stands_apart_is_no_burst():
    rng, y = np.random.default_rng(0), np.arange(3).repeat(30)
    looks = (50 * np.eye(16)[y] + rng.normal(size=(90, 16))).astype(np.float32)
    assert np.bincount(look_alike_groups(looks, y, alone(y))).max() <= 20


def test_named_groups_stay_and_other_groups_are_never_parted():
    looks, y, burst = bursts()
    groups, settled = alone(y), burst < 4
    groups[-1] = groups[100]
    found = look_alike_groups(looks, y, groups, settled=settled)
    assert np.bincount(found)[found[settled]].max() == 1
    assert found[-2] == found[-1] == found[100] == found[101]


def test_shots_of_one_camera_and_class_within_a_minute_are_joined():
    y = np.array([0, 1, 0, 0, 0, 0, 0, 1, 1])
    shots = np.array(["a\t0", "a\t5", "a\t50", "a\t100", "a\t900", "b\t1", "", "", "b\t2"], object)
    found = look_alike_groups(np.eye(9, dtype=np.float32) * 0, y, alone(y), shots)
    assert adjusted_rand_score([0, 1, 0, 0, 2, 3, 4, 5, 6], found) == 1


def test_a_clock_that_stands_still_joins_nothing():
    looks, y, burst = bursts()
    found = look_alike_groups(looks, y, alone(y), np.full(len(y), "a\t0", object))
    assert adjusted_rand_score(burst, found) > 0.95


@pytest.mark.parametrize("most_exact", [10_000, 10])
def test_near_pairs_are_those_of_a_plain_search(most_exact):
    looks, _, burst = bursts(each=250, frames=2)
    first, second, distances = near_pairs(looks, 0.5, most_exact=most_exact)
    assert (burst[first] == burst[second]).all()
    assert np.allclose(distances, np.linalg.norm(looks[first] - looks[second], axis=1), atol=1e-3)
    assert adjusted_rand_score(burst, connected(first, second, len(burst))) > 0.99


def test_bursts_that_drift_beyond_the_usual_limit_are_followed(rng, monkeypatch):
    """The camera moves in steps of uneven length, and a few shelves hold two classes."""
    y, burst = np.arange(480) // 60, np.arange(480) // 12
    starts = rng.normal(size=(40, 1, 64))
    starts[20:30:5] = starts[:10:5] + 0.3 * rng.normal(size=(2, 1, 64))
    steps = rng.uniform(0.2, 0.5, (40, 12, 1)) * rng.normal(size=(40, 12, 64))
    looks = (starts + 0.7 * steps.cumsum(axis=1) * (np.arange(40) % 5 > 0)[:, None, None]).reshape(
        480, 64
    )
    looks = (looks + 0.12 * rng.normal(size=looks.shape)).astype(np.float32)
    assert adjusted_rand_score(burst, look_alike_groups(looks, y, alone(y))) > 0.95
    monkeypatch.setattr("semetric.learners.look_alikes.BURSTS_HELP", 1)
    assert adjusted_rand_score(burst, look_alike_groups(looks, y, alone(y))) < 0.7
