"""The audit's model of mistakes, on probabilities that are known to be too blunt."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from semetric.classification.label_noise import fit_label_noise
from semetric.learners.calibration import softmax

CLASSES = 32


@pytest.mark.parametrize("circle", [1, 3, 7, CLASSES - 1])
def test_mistakes_within_any_circle_of_relatives_are_counted_and_ranked(circle, rng):
    """The taxonomy is a binary tree, so the n closest relatives differ in the last bits."""
    numbers, rows = np.arange(CLASSES), np.arange(3000)
    apart = numbers[:, None] ^ numbers
    cost, truth = np.ceil(np.log2(apart + 1)) / 5, rng.integers(0, CLASSES, len(rows))
    # Under these logits, the softmax of three times as much is the exact chance of each class.
    blunted = softmax(3 * np.eye(CLASSES)[truth] + rng.normal(size=(len(rows), CLASSES)))
    wrong = rng.random(len(rows)) < 0.15
    y = truth ^ (wrong * rng.integers(1, circle + 1, len(rows)))
    noise = fit_label_noise(blunted, y, cost)
    assert noise.wrong_share == pytest.approx(0.15, abs=0.04)
    assert noise.sharpening == pytest.approx(3, abs=0.6)
    found = average_precision_score(wrong, noise.suspicion(blunted, y))
    assert found > average_precision_score(wrong, -blunted[rows, y]) - 0.01


def test_a_habit_is_found_but_no_confusion_at_a_border(rng):
    truth, rows = np.repeat(np.arange(4), 400), np.arange(1600)
    # Classes 2 and 3 overlap, and the model leans so far to 2 that they are confused one way.
    logits = 6 * np.eye(4)[truth]
    border = rng.normal(np.where(truth == 2, 3.5, -0.5), 1.5)
    logits[truth >= 2, 2:] = np.column_stack([6 + border, np.full(1600, 6)])[truth >= 2]
    wrong = (truth == 0) & (rows % 10 < 3)
    logits[truth == 0, 1] = 5 + 0.2 * rng.normal(size=400)  # the model has learned the habit
    y, chances = np.where(wrong, 1, truth), softmax(logits)
    noise = fit_label_noise(chances, y, 1 - np.eye(4))
    assert np.sum((chances.argmax(axis=1) == 2) & (y == 3)) > 100
    assert np.argwhere(noise.habits).tolist() == [[0, 1]]
    assert average_precision_score(wrong, noise.suspicion(chances, y)) > 0.95
