"""How far answers may lean towards mild mistakes and rare classes."""

from dataclasses import replace

import numpy as np

from semetric.classification.decision import within_allowance
from semetric.classification.voting import Voter

CORNERS = np.eye(3)


def voter(**settings):
    """Classes 0 and 1 are large and closely related. Class 2 is rare, and stands apart."""
    cost = np.array([[0, 0.1, 1], [0.1, 0, 1], [1, 1, 0]])
    return Voter(
        CORNERS, np.repeat([0, 1, 2], [10, 10, 8]), CORNERS, cost, 1, "balanced", **settings
    )


def test_with_equal_classes_the_allowance_is_one_of_the_mean_over_classes():
    """Heeding the taxonomy wins 10 images of a large class, and loses 9 of the smaller one."""
    probabilities, y = np.tile([0.34, 0.30, 0.36], (19, 1)), np.repeat([0, 2], [10, 9])
    by_images, by_classes = (
        within_allowance(voter(balance=balance), probabilities, probabilities, y)
        for balance in (0.0, 1.0)
    )
    assert by_images.answers(probabilities)[0] == 0
    assert by_classes.answers(probabilities)[0] == 2


def test_a_class_that_is_not_believed_gives_way_to_the_best_of_the_others():
    leaning = replace(voter(balance=1.0), y=np.repeat([0, 1, 2], [500, 100, 1]))
    probabilities = np.array([[0.75, 0.24, 0.01]])
    assert leaning.ranking(probabilities, probabilities)[0].tolist() == [2, 1, 0]
    held = replace(leaning, least_share=0.2)
    assert held.ranking(probabilities, probabilities)[0].tolist() == [1, 2, 0]
