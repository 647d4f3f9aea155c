import numpy as np

from semetric.tasks.review.grouping import doubtful_groups


def test_a_lone_flagged_image_is_not_buried_in_a_sure_group(rng):
    looks = np.repeat(30 * np.eye(3, 20), 10, axis=0) + rng.normal(size=(30, 20))
    doubts = np.repeat([0.1, 0.5, 0.9], 10) + np.tile(np.arange(10), 3) / 1000
    flagged = np.isin(np.arange(30), [0, 20, 21, 22])
    groups = doubtful_groups(looks, looks, doubts, flagged, 0.2)
    assert [group.tolist() for group in groups] == [
        [22, 21, 20, *range(29, 22, -1)],
        [0],
        list(range(19, 9, -1)),
        list(range(9, 0, -1)),
    ]


def test_a_varied_new_class_stays_whole_and_apart_from_another(rng):
    known = rng.normal(size=(50, 20))
    looks = np.repeat(200 * np.eye(2, 20), 15, axis=0) + rng.normal(0, 5, (30, 20))
    groups = doubtful_groups(looks, known, -np.arange(30.0), np.ones(30, bool), 0.2)
    assert [group.tolist() for group in groups] == [list(range(15)), list(range(15, 30))]
