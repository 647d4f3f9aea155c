import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from semetric import LMNN, AutoClassifier, AutoTagger, SemanticEmbedding, SemanticNCA
from semetric.learners import training
from semetric.learners.nca import NcaLoss
from semetric.stages import checkpoint
from semetric.stages.job import Job

LEARNERS = [
    SemanticNCA(),
    SemanticNCA(solver="sampled"),
    LMNN(),
    SemanticEmbedding(kernel="linear"),
]


def hidden_classes(rng, n=600, classes=3):
    """Two informative dimensions among ten of noise."""
    y = np.arange(n) % classes
    X = rng.normal(size=(n, 12))
    X[:, :2] = 0.3 * X[:, :2] + np.column_stack([np.cos(2 * y), np.sin(2 * y)]) * 0.7
    return X, y


def knn_accuracy(X, y, *learner):
    return cross_val_score(make_pipeline(*learner, KNeighborsClassifier()), X, y, cv=3).mean()


@parametrize_with_checks([SemanticNCA(), LMNN(), SemanticEmbedding(), AutoClassifier()])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


NOT_FOR_SEVERAL_LABELS = {
    "check_classifiers_classes": "it gives class names, and a tagger takes columns of 0 and 1",
    "check_classifiers_train": "it wants one answer a row",
}


class TaggerOf1And2(AutoTagger):
    """For the checks that write their two labels as 1 and 2."""

    def fit(self, X, y):
        return super().fit(X, np.asarray(y) - 1)


class TaggerAtEvenOdds(AutoTagger):
    """For the check that rounds the probabilities, where a tagger fits its threshold."""

    def fit(self, X, y):
        super().fit(X, y).threshold_ = 0.5
        return self


STAND_INS = {
    "check_estimators_dtypes": TaggerOf1And2(),
    "check_classifier_data_not_an_array": TaggerOf1And2(),
    "check_fit2d_1feature": TaggerOf1And2(),
    "check_classifier_multioutput": TaggerAtEvenOdds(),
}


@parametrize_with_checks([AutoTagger()], expected_failed_checks=lambda _: NOT_FOR_SEVERAL_LABELS)
def test_scikit_learn_checks_of_the_tagger(estimator, check):
    check(STAND_INS.get(check.func.__name__, estimator))


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_learning_beats_plain_knn(learner, rng, monkeypatch):
    monkeypatch.setattr(training, "SAMPLE_ROWS", 150)
    learner.set_params(random_state=0)
    X, y = hidden_classes(rng)
    assert knn_accuracy(X, y, learner) > knn_accuracy(X, y) + 0.05


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_features_of_very_different_scales():
    X, y = load_wine(return_X_y=True)
    assert knn_accuracy(X, y, SemanticNCA(random_state=0)) > 0.9 > knn_accuracy(X, y)


def test_the_inputs_scale_and_offset_do_not_matter(rng):
    X, y = hidden_classes(rng, 200)
    plain, moved = (SemanticNCA(random_state=0).fit_transform(x, y) for x in (X, 1e4 * X + 7e4))
    np.testing.assert_allclose(plain - plain[0], moved - moved[0], atol=0.02)


def test_no_similarity_is_a_similarity_of_ones(rng):
    X, y = hidden_classes(rng, 200)
    fits = [
        SemanticNCA(s, random_state=0).fit(X, y) for s in (None, np.ones((3, 3)), np.eye(3) + 0.1)
    ]
    np.testing.assert_array_equal(fits[0].components_, fits[1].components_)
    assert not np.allclose(fits[0].components_, fits[2].components_)


def test_records_its_trace_and_why_it_stopped(rng):
    X, y = hidden_classes(rng)
    early = SemanticNCA(random_state=0).fit(X, y)
    assert early.stop_reason_ == "held-out accuracy peaked"
    assert early.n_iter_ == np.argmax(early.held_out_trace_) == len(early.objective_trace_) - 1
    assert (np.diff(early.objective_trace_) < 0).all()
    assert SemanticNCA(validation_fraction=0).fit(X, y).stop_reason_ == "converged"
    with pytest.warns(ConvergenceWarning):
        assert LMNN(max_iter=1, validation_fraction=0).fit(X, y).stop_reason_ == "max_iter"


def test_the_sampled_solver_takes_over(rng, monkeypatch):
    monkeypatch.setattr(training, "MOST_EXACT_ROWS", 300)
    X, y = hidden_classes(rng)
    assert [SemanticNCA().fit(X[:n], y[:n]).solver_ for n in (300, 301)] == ["exact", "sampled"]


def test_a_killed_fit_resumes_to_the_same_metric(rng, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(training, "SAMPLE_ROWS", 200)
    X, y = hidden_classes(rng)

    def fit(name, killed_after=np.inf):
        calls = []

        class Counted(NcaLoss):
            def __call__(self, A):
                calls.append(A)
                if len(calls) > killed_after:
                    raise KeyboardInterrupt
                return super().__call__(A)

        kept = checkpoint.Checkpoint(Job("{}", "origin", [str(tmp_path / name)], "listings"))
        trainer = training.Trainer(
            Counted, np.random.default_rng(1), solver="sampled", checkpoint=kept
        )
        return trainer.fit(X, y, np.arange(len(y)) < 100).components, len(calls)

    undisturbed, all_calls = fit("a.h5")
    with pytest.raises(KeyboardInterrupt):
        fit("b.h5", killed_after=all_calls - 4)
    resumed, calls = fit("b.h5")
    np.testing.assert_array_equal(resumed, undisturbed)
    assert calls < all_calls / 2
    other = Job("{}", "other inputs", [str(tmp_path / "b.h5")], "listings")
    assert not checkpoint.Checkpoint(other)


def test_related_classes_end_up_closer(rng):
    y = np.arange(800) % 4
    centres = rng.normal(size=(2, 10))[[0, 0, 1, 1]] + 0.4 * rng.normal(size=(4, 10))
    X, s = centres[y] + 1.5 * rng.normal(size=(800, 10)), np.kron(np.eye(2), [[1, 0.8], [0.8, 1]])

    def relative_gap(similarity):
        Z = SemanticEmbedding(similarity, random_state=0).fit(X, y).embedding_
        means = [Z[y == c].mean(axis=0) for c in range(4)]
        return np.linalg.norm(means[0] - means[1]) / np.linalg.norm(means[0] - means[2])

    assert relative_gap(s) < 0.9 * relative_gap(None)


def test_nystrom_separates_rings_that_no_linear_map_can(rng):
    X = rng.normal(size=(900, 2))
    y = np.linalg.norm(X, axis=1) > 1.18
    Z = SemanticEmbedding(landmarks=60, random_state=0).fit(X[:600], y[:600]).transform(X[600:])
    assert np.mean(Z.argmax(axis=1) == y[600:]) > 0.95


def test_errors_give_both_sizes(rng):
    with pytest.raises(ValueError, match=r"\(2, 2\).*3 classes"):
        SemanticNCA(np.eye(2)).fit(*hidden_classes(rng, 30))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("learner", [*LEARNERS, SemanticEmbedding()], ids=repr)
def test_singletons_constant_features_and_fewer_rows_than_dimensions(learner, rng):
    y = [0, 0, 0, 1, 1, 2]
    for X in (np.column_stack([rng.normal(size=(6, 20)), np.ones(6)]), np.ones((6, 3))):
        assert np.isfinite(learner.fit_transform(X, y)).all()
