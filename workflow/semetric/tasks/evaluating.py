"""Scoring a model on labelled images."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors
from semetric.dataset.table import columns_of, field_column, keywords_of
from semetric.describing.describing import Batch
from semetric.errors import InputError, InputWarning, counted, named, warn
from semetric.evaluation.annotation import KEYWORDS, Tagged, f1_interval
from semetric.evaluation.by_label import class_scores, keyword_scores
from semetric.evaluation.classification import Predictions
from semetric.evaluation.intervals import (
    Interval,
    accuracy_interval,
    class_mean_interval,
    paired_interval,
)
from semetric.model.answers import classified
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet
from semetric.tasks.features import describe_readable
from semetric.tasks.model_data import data_for
from semetric.tasks.promises import PRECISIONS, SCORES

SPOT_CHECKED = 200
LABEL = "label"  # stands for the main classifier among the fields

Scores = dict[str, float]


@dataclass(frozen=True)
class Answered:
    """A classifier's answers beside the truth."""

    classifier: Classifier  # it has a place for every true label too
    found: Predictions
    accepted: dict[int, np.ndarray]  # a mask for each precision; none for an old model

    @property
    def truth(self) -> np.ndarray:
        return self.classifier.classes.labels[self.found.truth]

    @property
    def answers(self) -> np.ndarray:
        return self.classifier.classes.labels[self.found.ranking[:, 0]]


@dataclass(frozen=True)
class Assessment:
    table: pd.DataFrame  # the rows that were scored
    seen: int  # of them, those that the model was trained on
    answered: dict[str, Answered]  # by LABEL or field
    tagged: Tagged | None


def evaluate(
    model: Parts,
    given: Given,
    embeddings: GivenVectors | None,
    by: str | None,
    skip: bool,
    columns: Mapping[str, str] | Iterable[str] | None = None,
) -> pd.Series | pd.DataFrame:
    require_by(by)
    data = data_for(model, given, embeddings, columns)
    found = assess(model, data, rows_to_score(data), skip)
    return _by_label(found) if by else _scores(found)


def require_by(by: str | None) -> None:
    if by not in (None, "label"):
        raise InputError(f"by must be 'label' or None, not {by!r}")


def rows_to_score(data: Data) -> pd.DataFrame:
    table = data.table[~data.table["remove"]]
    return table[table["split"] == "test"] if (table["split"] == "test").any() else table


def check_expectations(model: Parts, data: Data, test: pd.DataFrame) -> None:
    """Warn where some of the test images score clearly under what the training images promise."""
    sample = test.sample(min(len(test), SPOT_CHECKED), random_state=0)
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            found = _scores(assess(replace(model, fields={}), data, sample, True))
    except InputError:  # a fit needs no test images, nor their labels or vectors
        return
    warn_if_under_promise(model, found.to_dict())


def warn_if_under_promise(model: Parts, found: Mapping[str, float]) -> None:
    """`found` has the number of test `images`, and their `accuracy`, `micro_f1` or both."""
    margin = 100 / found["images"] ** 0.5  # the widest that a share's 95% interval gets
    for part, score in ((model.classifier, "accuracy"), (model.tagger, "micro_f1")):
        promise = f"{score}_apart" if part and part.rests_apart else score
        if part and found.get(score, 100) + margin < part.expected.get(f"{promise}_low", 0):
            warn(
                f"{found['images']:.0f} of the test images give {SCORES[score]} of only "
                f"{found[score]:.0f}%, where the training images promise "
                f"{part.expected[promise]:.0f}%. The two parts differ, or near-copies among the "
                "training images need one `group`. The confidences are then too high as well"
            )


def assess(
    model: Parts, data: Data, table: pd.DataFrame, skip: bool, who: str = "the model"
) -> Assessment:
    """Answer the table's images with each part of the model that it has labels for."""
    columns = {LABEL: "label"} | {name: field_column(name) for name in model.fields}
    classifiers = {LABEL: model.classifier, **model.fields}
    columns = {n: c for n, c in columns.items() if classifiers[n] and c in table and table[c].any()}
    tagger = model.tagger if table["tags"].any() else None
    if not (columns or tagger):
        wanted = "a labels column (a|b|c), or photos with keywords"
        wanted = "class folders or a label column" if model.classifier else wanted
        raise InputError(f"{data.name}: nothing to score against. This model needs {wanted}")
    if LABEL in columns and (unlabelled := table["id"][table["label"] == ""].tolist()):
        raise InputError(f"{data.name}: no label for {named(unlabelled, 5)}")
    table, batch = describe_readable(model.describers, model.descriptors, data, table, skip)
    if table.empty:
        raise InputError(f"{data.name}: no readable image")

    parts = [part for part in (model.classifier if columns else None, tagger) if part]
    seen = np.logical_or.reduce([_seen(part.training, table, batch) for part in parts])
    if seen.any():
        warn(
            f"{who} was trained on {seen.sum()} of these {len(table)} images, which flatters "
            f"its scores: {named(table['id'][seen].tolist(), 5)}"
        )
    answered, tagged = {}, None
    if model.classifier and columns:
        unknown = classified(model.classifier, batch).unknown
        for name, column in columns.items():
            classifier, rows = classifiers[name], np.flatnonzero(table[column] != "")
            if classifier and len(rows):
                own = table.iloc[rows].assign(label=table[column])
                what = "classes" if name == LABEL else f"values of {name}"
                _warn_of_lacking(who, own["label"], classifier.labels, what)
                answered[name] = _answered(classifier, own, batch[rows.tolist()], unknown[rows])
    if tagger:
        _warn_of_lacking(who, keywords_of(table), tagger.labels, "keywords")
        scores = tagger.scores(batch.of(tagger.training.descriptors))
        tagged = tagger.assess(scores, columns_of(table))
    return Assessment(table, int(seen.sum()), answered, tagged)


def prefix(name: str) -> str:
    """What the names of a classifier's scores start with."""
    return "" if name == LABEL else f"{name}_"


def _answered(
    classifier: Classifier, table: pd.DataFrame, batch: Batch, unknown: np.ndarray
) -> Answered:
    items, votes = columns_of(table), classifier.votes(batch.of(classifier.training.descriptors))
    knowing = classifier.knowing(items.labels)
    found = knowing.assess(votes, items)
    accepted = {
        precision: classifier.accepts(votes.ranking[:, 0], found.confidence, precision) & ~unknown
        for precision in (PRECISIONS if classifier.left_out_answers else ())
    }
    return Answered(knowing, found, accepted)


def _scores(assessment: Assessment) -> pd.Series:
    """Up to `seen_images`, the names and their order are fixed. New ones follow."""
    main, tagged, first, later = assessment.answered.get(LABEL), assessment.tagged, {}, {}
    if main:
        first = dict(main.found.scores)
        later = {"backoff_class_share": first.pop("backoff_class_share")} | _further(main)
    if tagged:
        first |= tagged.scores("independent") | tagged.keyword_scores()
        for score, protocol in (("f1", "independent"), ("micro_f1", KEYWORDS)):
            later |= _ends(score, f1_interval([tagged], protocol).within(0, 100))
    for name, field in assessment.answered.items():
        if name != LABEL:
            own = {score: field.found.scores[score] for score in ("accuracy", "macro_accuracy")}
            own |= {"images": len(field.found.ids)} | _further(field)
            later |= {prefix(name) + score: own[score] for score in own if "cost" not in score}
    sizes = {"images": len(assessment.table), "seen_images": assessment.seen}
    return pd.Series(first | sizes | later, dtype=float)


def _further(answered: Answered) -> Scores:
    """The main scores' intervals, and what is accepted at each precision."""
    found, groups = answered.found, answered.found.groups
    by_class = class_mean_interval(groups, found.truth, 100.0 * found.right)
    scores = _ends("accuracy", accuracy_interval(groups, found.right))
    scores |= _ends("macro_accuracy", by_class.within(0, 100))
    scores |= _ends("hierarchical_cost", paired_interval(groups, found.costs).within(0, 1))
    for precision, accepted in answered.accepted.items():
        right = 100 * found.right[accepted].mean() if accepted.any() else np.nan
        name = f"accepted_{precision}"
        scores |= {name: 100 * accepted.mean(), f"{name}_accuracy": right}
    return scores


def _ends(score: str, interval: Interval) -> Scores:
    return {f"{score}_low": interval.low, f"{score}_high": interval.high}


def _by_label(assessment: Assessment) -> pd.DataFrame:
    tables = {
        "class" if name == LABEL else name: class_scores(own.found, own.classifier.classes.labels)
        for name, own in assessment.answered.items()
    }
    tables |= {"keyword": keyword_scores(assessment.tagged)} if assessment.tagged else {}
    return of_kinds(tables).reset_index(drop=True)


def of_kinds(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, whose column `kind` tells classes, fields and keywords apart where it must."""
    is_plain = list(tables) in (["class"], ["keyword"])
    return pd.concat(rows if is_plain else rows.assign(kind=kind) for kind, rows in tables.items())


def _seen(training: TrainingSet, table: pd.DataFrame, batch: Batch) -> np.ndarray:
    """By pixels; without them, by the very same vectors. Format 1 knows only ids."""
    if not training.complete:
        return table["id"].isin(training.items.ids).to_numpy()
    if table["digest"].any() and training.items.digests.any():
        return table["digest"].isin(training.items.digests).to_numpy()
    known = {row.tobytes() for row in np.hstack(training.vectors)}
    return np.array([row.tobytes() in known for row in np.hstack(batch.of(training.descriptors))])


def _warn_of_lacking(who: str, labels: pd.Series, known: np.ndarray, what: str) -> None:
    if len(lacking := labels[~labels.isin(known)]):
        warn(
            f"{who} lacks the {what} {named(sorted(set(lacking)), 30)}, so it cannot be right "
            f"on {counted(lacking.index.nunique(), 'image')}"
        )
