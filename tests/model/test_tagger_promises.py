"""What a tagger promises, where its training images are not like new ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_score

import semetric
from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.descriptors.describer import Descriptor
from semetric.model.tagger import Tagger
from semetric.model.tagging_problem import TaggingProblem
from semetric.model.training_set import TrainingSet

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

WORDS = np.array([*"abcdef"])
LOOKS = np.random.default_rng(0).normal(size=(len(WORDS), 24))


def shoots(count, frames, seed):
    """Vectors and keywords of `count` scenes, each taken `frames` times."""
    rng = np.random.default_rng(seed)
    truth = rng.random((count, len(WORDS))) < 0.25
    truth[np.arange(count), rng.integers(len(WORDS), size=count)] = True
    scenes = (truth @ LOOKS + 2.2 * rng.normal(size=(count, 24))).repeat(frames, axis=0)
    X = scenes + 0.2 * rng.normal(size=scenes.shape)
    return X.astype(np.float32), truth.repeat(frames, axis=0)


def tags_of(truth):
    return np.array(["|".join(WORDS[row]) for row in truth], object)


def fitted(X, truth, **columns):
    table = pd.DataFrame({"id": range(len(X)), "labels": tags_of(truth), **columns})
    return semetric.fit(table, embeddings={"x": X})


def given(model, X, **options):
    answers = model.predict(embeddings={"x": X}, **options)
    return np.array([np.isin(WORDS, answer.keywords) for answer in answers]), answers


def test_after_bursts_the_second_figure_and_the_thresholds_hold_on_new_scenes(tmp_path):
    fitted(*shoots(200, 3, 1)).save(tmp_path / "model.h5")
    model, (X, truth) = semetric.load_model(tmp_path / "model.h5"), shoots(600, 1, 2)
    facts, (keywords, answers) = model.info(), given(model, X)
    real = 100 * f1_score(truth, keywords, average="micro")
    assert model.tagger.rests_apart
    assert facts["expected_micro_f1"] > facts["expected_micro_f1_apart"]
    assert facts["expected_micro_f1_apart_low"] < real < facts["expected_micro_f1_apart_high"]
    assert precision_score(truth, given(model, X, precision=85)[0], average="micro") > 0.85
    assert np.mean([answer.unknown for answer in answers]) < 0.15


@pytest.mark.parametrize(("frames", "columns"), [(1, {}), (3, {"group": np.arange(300) // 3})])
def test_without_bursts_or_with_the_users_groups_the_figures_agree(frames, columns):
    model = fitted(*shoots(300 // frames, frames, 3), **columns)
    facts = model.info()
    assert not model.tagger.rests_apart
    assert facts["expected_micro_f1_apart"] == pytest.approx(facts["expected_micro_f1"], abs=3)


def adapted(count, seen):
    """A frozen part, and one that spells out the keywords of the first `seen` images alone."""
    X, truth = shoots(count, 1, 4)
    spelled = np.where(np.arange(count)[:, None] < seen, truth, shoots(count, 1, 5)[1])
    ids = np.arange(count).astype(str).astype(object)
    descriptors = [
        Descriptor("frozen", imported=True),
        replace(Descriptor("adapted", imported=True), seen=ids[:seen]),
    ]
    items = Columns.of(ids, tags=tags_of(truth), digests=ids)
    vectors = [X, spelled.astype(np.float32)]
    return TrainingSet(items, np.arange(count) % 5 == 0, descriptors, vectors), truth


def problem_of(training, method="auto"):
    return TaggingProblem.of(training, KeywordTaxonomy(), TaggerRecipe(method))


@pytest.mark.parametrize("method", ["auto", "probe", "2pknn"])
def test_nothing_is_promised_on_images_that_a_network_saw(method):
    everything, truth = adapted(1100, 350)
    tagger = Tagger.fit(problem_of(everything[np.arange(500)], method)).calibrated()
    probabilities = tagger.probabilities([part[500:] for part in everything.vectors])
    holding = probabilities >= tagger.keywords.threshold()
    real = 100 * f1_score(truth[500:], holding, average="micro")
    assert tagger.expected["micro_f1"] == pytest.approx(real, abs=6)
    assert truth[500:][holding].mean() == pytest.approx(probabilities[holding].mean(), abs=0.07)
    assert tagger.expected["left_out_images"] == 100


def test_a_network_that_only_memorised_is_dropped_and_the_audit_does_without_it():
    training, truth = adapted(400, 280)
    tagger = Tagger.fit(problem_of(training))
    assert tagger.chosen["adapted"] < 0.1
    tagger.state["gammas"] = np.float32([0.01, 1.5])  # as if the network had been kept
    holding = tagger.left_out_probabilities() > 0.5
    assert 0.6 < f1_score(truth[:280], holding[:280], average="micro") < 0.85


def test_a_network_that_saw_every_image_is_refused():
    with pytest.raises(semetric.InputError, match="seen every training image"):
        Tagger.fit(problem_of(adapted(40, 40)[0]))


def test_a_picture_with_no_sign_of_a_keyword_gets_none():
    """Every training image has one, so that the highest score hardly varies among them."""
    truth = (np.arange(90)[:, None] % 15 + 1 >> np.arange(len(WORDS)) & 1).astype(bool)
    X = truth + 0.01 * np.random.default_rng(0).normal(size=truth.shape)
    keywords = given(fitted(X, truth), np.array([np.zeros(len(WORDS)), X[4]]))[0]
    assert not keywords[0].any() and (keywords[1] == truth[4]).all()
