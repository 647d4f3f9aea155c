"""Scores, the probe and the calibration, against scikit-learn and known chances."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from semetric.annotation.calibration import fit_calibration, probabilities_from
from semetric.annotation.probe import fit_logistic
from semetric.annotation.scores import keyword_set_scores
from semetric.learners.bounds import wilson_floor


@pytest.mark.parametrize("seed", range(5))
def test_scores_of_keywords_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((60, 9)) < rng.uniform(0.1, 0.5, 9)
    probabilities = np.round(0.3 * truth + 0.7 * rng.random(truth.shape), 1)  # with many ties
    truth[:, 0] = False  # its false alarms count in the micro scores, but it has no mean
    given = probabilities > 0.55
    expected = {
        "micro_f1": metrics.f1_score(truth, given, average="micro"),
        "micro_precision": metrics.precision_score(truth, given, average="micro"),
        "micro_recall": metrics.recall_score(truth, given, average="micro"),
        "macro_f1": metrics.f1_score(truth[:, 1:], given[:, 1:], average="macro"),
        "mean_average_precision": metrics.average_precision_score(
            truth[:, 1:], probabilities[:, 1:]
        ),
    }
    found = keyword_set_scores(truth, given, probabilities)
    assert {name: found[name] / 100 for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("C", [0.1, 10])
def test_the_probe_is_scikit_learns_logistic_regression(C, rng):
    X = rng.normal(size=(300, 8)).astype(np.float32)
    truth = rng.random((300, 3)) < expit(X @ rng.normal(size=(8, 3)) - [0, 2, 5])
    weights, offsets = fit_logistic(X, truth.astype(np.float32), C)
    theirs = [LogisticRegression(C=C, tol=1e-8).fit(X, y).predict_proba(X)[:, 1] for y in truth.T]
    np.testing.assert_allclose(expit(X @ weights + offsets).T, theirs, atol=0.01)


def test_a_common_keyword_gets_its_own_calibration_and_an_unseen_one_is_not_sure(rng):
    signal = rng.normal(size=(4, 4000))
    true = expit(np.array([[2], [2], [-1], [0]]) * signal - [[1], [1], [0], [30]])
    evidence = np.stack([np.ones_like(signal), signal], axis=2)
    weights = fit_calibration(evidence, rng.random(true.shape) < true)
    assert np.abs(probabilities_from(evidence, weights).T - true).mean(axis=1).max() < 0.02


def test_three_clean_positives_among_thousands_give_platts_probability():
    truth = np.arange(5000)[None] < 3
    evidence = np.stack([np.ones(truth.shape), truth], axis=2)
    found = probabilities_from(evidence, fit_calibration(evidence, truth))[:, 0]
    assert found[0] == pytest.approx(4 / 5, abs=0.01)
    assert found[-1] == pytest.approx(1 / 4999, rel=0.1)


def test_the_floor_of_a_share_is_wilsons():
    expected = binomtest(45, 50).proportion_ci(0.9, "wilson").low
    assert wilson_floor(np.array(0.9), 50) == pytest.approx(expected, abs=1e-4)
