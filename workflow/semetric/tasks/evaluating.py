"""Scoring a model on labelled images."""

import warnings

import numpy as np
import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors
from semetric.dataset.table import columns_of, keywords_of
from semetric.describing.describing import Batch
from semetric.errors import InputError, InputWarning, counted, named, warn
from semetric.evaluation.by_label import class_scores, keyword_scores
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet
from semetric.tasks.facts import SCORES
from semetric.tasks.features import data_for, describe_readable

SPOT_CHECKED = 200


def evaluate(
    model: Parts, given: Given, embeddings: GivenVectors | None, by: str | None, skip: bool
) -> pd.Series | pd.DataFrame:
    if by not in (None, "label"):
        raise InputError(f"by must be 'label' or None, not {by!r}")
    data = data_for(model, given, embeddings)
    table = data.table[~data.table["remove"]]
    if (table["split"] == "test").any():
        table = table[table["split"] == "test"]
    return _scores(model, data, table, by, skip)


def check_expectations(model: Parts, data: Data, test: pd.DataFrame) -> None:
    """Warn where some of the test images score clearly under what the training images promise."""
    sample = test.sample(min(len(test), SPOT_CHECKED), random_state=0)
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            found = _scores(model, data, sample, None, True)
    except InputError:  # a fit needs no test images, nor their labels or vectors
        return
    margin = 100 / found["images"] ** 0.5  # the widest that a share's 95% interval gets
    for part, score in ((model.classifier, "accuracy"), (model.tagger, "micro_f1")):
        if part and found.get(score, 100) + margin < part.expected.get(f"{score}_low", 0):
            warn(
                f"{found['images']:.0f} of the test images give {SCORES[score]} of only "
                f"{found[score]:.0f}%, where the training images promise "
                f"{part.expected[score]:.0f}%. The two parts differ, or near-copies among the "
                "training images need one `group`. The confidences are then too high as well"
            )


def _scores(
    model: Parts, data: Data, table: pd.DataFrame, by: str | None, skip: bool
) -> pd.Series | pd.DataFrame:
    classifier = model.classifier if table["label"].any() else None
    tagger = model.tagger if table["tags"].any() else None
    if not (parts := [part for part in (classifier, tagger) if part]):
        wanted = "a labels column (a|b|c), or photos with keywords"
        wanted = "class folders or a label column" if model.classifier else wanted
        raise InputError(f"{data.name}: nothing to score against. This model needs {wanted}")
    if classifier and (unlabelled := table["id"][table["label"] == ""].tolist()):
        raise InputError(f"{data.name}: no label for {named(unlabelled, 5)}")
    table, batch = describe_readable(model.describers, model.descriptors, data, table, skip)
    if table.empty:
        raise InputError(f"{data.name}: no readable image")
    items = columns_of(table)

    seen = np.logical_or.reduce([_seen(part.training, table, batch) for part in parts])
    if seen.any():
        warn(
            f"the model was trained on {seen.sum()} of these {len(table)} images, which flatters "
            f"its scores: {named(items.ids[seen].tolist(), 5)}"
        )
    scores, tables = {}, {}
    if classifier:
        _warn_of_lacking(table["label"], classifier.labels, "classes")
        classifier = classifier.knowing(items.labels)
        found = classifier.assess(
            classifier.votes(batch.of(classifier.training.descriptors)), items
        )
        scores, tables["class"] = found.scores, class_scores(found, classifier.classes.labels)
    if tagger:
        _warn_of_lacking(keywords_of(table), tagger.labels, "keywords")
        tagged = tagger.assess(tagger.scores(batch.of(tagger.training.descriptors)), items)
        scores = scores | tagged.scores("independent") | tagged.keyword_scores()
        tables["keyword"] = keyword_scores(tagged)
    if not by:
        return pd.Series(scores | {"images": len(table), "seen_images": seen.sum()}, dtype=float)
    kinds = [rows.assign(kind=kind) if len(tables) > 1 else rows for kind, rows in tables.items()]
    return pd.concat(kinds, ignore_index=True)


def _seen(training: TrainingSet, table: pd.DataFrame, batch: Batch) -> np.ndarray:
    """By pixels; without them, by the very same vectors. Format 1 knows only ids."""
    if not training.complete:
        return table["id"].isin(training.items.ids).to_numpy()
    if table["digest"].any() and training.items.digests.any():
        return table["digest"].isin(training.items.digests).to_numpy()
    known = {row.tobytes() for row in np.hstack(training.vectors)}
    return np.array([row.tobytes() in known for row in np.hstack(batch.of(training.descriptors))])


def _warn_of_lacking(labels: pd.Series, known: np.ndarray, what: str) -> None:
    if len(lacking := labels[~labels.isin(known)]):
        warn(
            f"the model lacks the {what} {named(sorted(set(lacking)), 30)}, so it cannot be right "
            f"on {counted(lacking.index.nunique(), 'image')}"
        )
