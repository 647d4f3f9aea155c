import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, top_k_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from semetric import Taxonomy
from semetric.classification import linear
from semetric.classification.backoff import ALWAYS_ROOT, PENALTIES, Backoff, penalty_for
from semetric.classification.probe import probe
from semetric.classification.space import Problem, class_means
from semetric.classification.svm import svm
from semetric.classification.voting import Voter, calibrate
from semetric.evaluation.classification import (
    calibration_error,
    classification_scores,
)
from semetric.learners.preparation import preparations

LABELS = ["gull", "tern", "cat", "car"]
PAIRS = [("gull", "bird"), ("tern", "bird"), ("bird", "animal"), ("cat", "animal"), ("car", None)]
TAXONOMY = Taxonomy.from_pairs(PAIRS, LABELS)
COST = 1 - TAXONOMY.similarity("lcs")


def blobs(rng, n):
    y = np.arange(n) % 4
    centres = np.array([[0, 0], [1, 0], [0.5, 2], [4, 0]])
    return (centres[y] + rng.normal(size=(n, 2))).astype(np.float32), y


def problem(rng, n):
    return Problem(*blobs(rng, n), np.arange(n), np.arange(n) < n // 3, None, rng)


def trained_voter(rng, decision, n=3000):
    p = problem(rng, n)
    return p, *calibrate(linear.knn(p), p.y, p.groups, COST, 20, decision)


def test_the_majority_is_scikit_learns_except_in_ties(rng):
    p, voter, _, _ = trained_voter(rng, "majority", 400)
    X, _ = blobs(rng, 300)
    peer = KNeighborsClassifier(20).fit(p.X, p.y)
    shares, answers = peer.predict_proba(X), voter(X).ranking[:, 0]
    np.testing.assert_array_equal(shares[np.arange(300), answers], shares.max(axis=1))


def test_a_tie_goes_to_the_nearer_neighbour():
    points = np.array([[0.0], [1.0]])
    voter = Voter(points, np.array([0, 1]), points[::-1], 1 - np.eye(2), 2, "majority")
    assert voter(np.array([[0.4], [0.6]])).ranking[:, 0].tolist() == [0, 1]


@pytest.mark.parametrize("decision", ["majority", "weighted"])
def test_confidence_is_calibrated(rng, decision):
    _, voter, _, _ = trained_voter(rng, decision)
    X, y = blobs(rng, 8000)
    votes = voter(X)
    assert calibration_error(votes.probabilities.max(axis=1), votes.ranking[:, 0] == y) < 4


def test_least_cost_prefers_the_family_that_holds_most_of_the_probability():
    logits, corners = np.log([[0.31, 0.29, 0.01, 0.39]]), np.eye(4)
    answers = {
        decision: Voter(corners, np.arange(4), corners, COST, 1, decision, np.array([0, 1]))(logits)
        for decision in ("weighted", "least-cost")
    }
    assert [LABELS[votes.ranking[0, 0]] for votes in answers.values()] == ["car", "gull"]


def test_the_probe_is_logistic_regression_on_what_auto_gets(rng):
    p = problem(rng, 600)
    p.X = np.abs(p.X + 3) ** 2  # like a histogram, whose root is what tells
    space = probe(p)
    inputs = preparations(p.X)[space.notes.settings["whitening"]](p.X)
    peer = LogisticRegression(C=space.notes.settings["C"], tol=1e-7).fit(inputs, p.y)
    np.testing.assert_allclose(space.projection(p.X), peer.decision_function(inputs), atol=0.03)
    on_roots = LogisticRegression().fit(np.sqrt(p.X), p.y).predict(np.sqrt(p.X))
    assert np.mean(space.reference.argmax(axis=1) == on_roots) > 0.97


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svm_is_scikit_learns(rng, classes):
    p = problem(rng, 400)
    p.y = p.y % classes
    space, (X, _) = svm(p), blobs(rng, 300)
    chosen = space.notes.settings
    prepare = preparations(p.X)[chosen["whitening"]]
    peer = SVC(C=chosen["C"], gamma=chosen["gamma"]).fit(prepare(p.X), p.y)
    margins = space.projection(X)
    wins_every_duel = margins.max(axis=1) > 0.01
    assert wins_every_duel.mean() > 0.9
    np.testing.assert_array_equal(
        margins.argmax(axis=1)[wins_every_duel], peer.predict(prepare(X))[wins_every_duel]
    )


def test_backing_off_climbs_as_far_as_the_doubt_reaches():
    probabilities = [
        [0.97, 0.01, 0.01, 0.01],
        [0.5, 0.48, 0.01, 0.01],
        [0.3, 0.3, 0.39, 0.01],
        [0.25] * 4,
    ]
    nodes, mass = Backoff(TAXONOMY, np.arange(4)).answer(np.array(probabilities), penalty=3)
    assert [TAXONOMY.nodes[node] for node in nodes] == ["gull", "bird", "animal", "(anything)"]
    np.testing.assert_allclose(mass, [0.97, 0.98, 0.99, 1])


def test_the_backoff_curve_is_that_of_the_answers_at_each_penalty(rng):
    probabilities, y = rng.dirichlet(np.full(4, 0.4), 300), rng.integers(0, 4, 300)
    backoff = Backoff(TAXONOMY, np.arange(4))
    expected = [TAXONOMY.under[y, backoff.answer(probabilities, p)[0]].mean() for p in PENALTIES]
    np.testing.assert_allclose(backoff.curve(probabilities, y)[:, 0], expected)


def test_the_best_few_classes_are_those_of_a_full_sort(rng):
    """Few votes among many classes leave ties, which the closer class wins."""
    y, (X, Z) = np.arange(400) % 40, rng.normal(size=(2, 400, 3))
    prototypes = class_means(X, y)
    votes = Voter(X, y, prototypes, 1 - np.eye(40), 3, "majority", None)(Z)
    squares = ((Z[:, None] - prototypes) ** 2).sum(axis=2)
    expected = np.lexsort((squares, -votes.probabilities))[:, :5]
    np.testing.assert_array_equal(votes.ranking, expected)
    np.testing.assert_array_equal(votes.likeliest, expected)


@pytest.mark.parametrize("target", [80, 95])
def test_backing_off_meets_its_target_on_new_images(rng, target):
    p, voter, rows, votes = trained_voter(rng, "weighted")
    backoff = Backoff(TAXONOMY, np.arange(4))
    validated = backoff.curve(votes.probabilities, p.y[rows])[:, 0]
    X, y = blobs(rng, 8000)
    penalty = np.array([penalty_for(target, validated, len(rows))])
    ((accuracy, specificity),) = backoff.curve(voter(X).probabilities, y, penalty)
    assert target - 1 < 100 * accuracy < target + 5 and specificity > 0.2
    assert penalty_for(target, np.ones_like(validated), 3) == ALWAYS_ROOT


def test_hierarchical_scores_worked_out_by_hand():
    truth, ranking = np.array([0, 0, 0, 2]), np.array([[0, 1], [1, 0], [3, 2], [2, 3]])
    scores = classification_scores(truth, ranking, ranking, TAXONOMY)
    assert scores["accuracy"] == 50
    assert scores["hierarchical_cost"] == pytest.approx((1 / 3 + 1) / 4)
    assert scores["mistake_severity"] == pytest.approx((1 / 3 + 1) / 2)
    assert scores["ancestor_height"] == (0 + 1 + 3 + 0) / 4
    assert scores["ancestor_height_top5"] == (1 + 1 + 5 + 3) / 8


def test_flat_scores_equal_scikit_learns(rng):
    names = list("abcdefgh")
    truth, values = rng.integers(0, 8, 200), rng.random((200, 8))
    flat = Taxonomy.from_pairs([(name, None) for name in names], names)
    likeliest = np.argsort(-values)
    ranking = np.column_stack([likeliest[:, 0], likeliest[:, :0:-1]])
    scores = classification_scores(truth, ranking, likeliest, flat)
    assert scores["top5_accuracy"] == pytest.approx(100 * top_k_accuracy_score(truth, values, k=5))
    assert scores["macro_accuracy"] == pytest.approx(
        100 * balanced_accuracy_score(truth, values.argmax(1))
    )
