import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from semetric.classification.space import Notes
from semetric.evaluation.classification import Predictions
from semetric.evaluation.comparisons import semantics
from semetric.evaluation.retrieval import retrieve
from semetric.evaluation.standings import classifier_verdict
from semetric.evaluation.unknowns import auroc
from semetric.grid import Grid

GRID = Grid(["d"], ["f"], ["nca", "snca"], ["lcs"], [5], [0], ["lcs"], 90, "majority", [])


def answers(right, cost_of_an_error):
    """The first `right` of 200."""
    ids, wrong = np.arange(200), np.arange(200) >= right
    given = ids, ids, np.zeros(200, int), wrong[:, None].astype(int), None, wrong * cost_of_an_error
    scores = {"accuracy": right / 2, "validation_accuracy": 0, "hierarchical_cost": 0}
    return Predictions(*given, None, scores, Notes(), {})


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ((160, 0.5), "more accurate, lower cost"),
        ((80, 0.5), "less accurate, higher cost"),
        ((120, 0.2), "lower cost"),
        ((121, 0.5), "no clear effect"),
    ],
)
def test_a_verdict_has_the_right_sign(ours, verdict):
    results = {
        r: answers(*(ours if r.measure == "lcs" else (120, 0.5))) for r in GRID.runs_and_controls()
    }
    rows = semantics(results, GRID, "d")
    assert rows["verdict"].tolist() == [verdict] * 2
    assert rows["accuracy_difference"].tolist() == [(ours[0] - 120) / 2] * 2
    for stored in GRID.runs():
        found = classifier_verdict(results, GRID, stored)
        assert found.stored.method == stored.name != found.rival.method
        assert found.stored_leads == (
            (stored.method == "snca") == (ours[0] > 120) or ours[0] == 120
        )
        assert found.lead.value == pytest.approx(abs(ours[0] - 120) / 2)
        assert found.lead.low <= found.lead.value <= found.lead.high
        assert (found.lead.low > 0) == ("accurate" in verdict)


@pytest.mark.parametrize("by", ["product", "distance"])
def test_retrieval_follows_its_definition(rng, by):
    vectors, truth, groups = rng.normal(size=(40, 3)), np.arange(40) % 8, np.arange(40) // 2
    lcs = np.kron(np.eye(4), [[1, 0.5], [0.5, 1]])
    found, depth = retrieve(vectors, truth, groups, lcs, by), 12
    for query, own in enumerate(vectors):
        far = -vectors @ own if by == "product" else ((vectors - own) ** 2).sum(axis=1)
        results = [row for row in np.argsort(far) if groups[row] != groups[query]]
        gains = [lcs[truth[query], truth[row]] for row in results]
        shares = [sum(gains[:k]) / sum(sorted(gains)[::-1][:k]) for k in range(1, depth + 1)]
        assert found.precision[query] == pytest.approx(100 * np.mean(shares))
        assert found.first_is_right[query] == 100 * (truth[results[0]] == truth[query])


def test_auroc_is_scikit_learns(rng):
    scores, positive = rng.integers(0, 9, 300), rng.random(300) < 0.3
    assert auroc(scores + positive, positive) == pytest.approx(
        100 * roc_auc_score(positive, scores + positive)
    )
