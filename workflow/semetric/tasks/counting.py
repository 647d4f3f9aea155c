"""How many images of each class or concept a batch holds."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from semetric.dataset.data import Given
from semetric.describing.describing import Batch
from semetric.errors import InputError, counted, named, warn
from semetric.evaluation.counts import checked_counts, estimated_counts, sampled_accuracy
from semetric.model.answers import classified
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.tasks.checked_sample import read_sample
from semetric.tasks.drift import strangeness_notices
from semetric.tasks.predicting import blocks_of, independent_images, mix_of

# How far a model favours a class by chance, as a variance of log odds: one part falls with the
# class's independent images, and one stays.
BIAS_OF_ONE_IMAGE, BIAS_OF_ANY_CLASS = 4, 0.1


def count(
    model: Parts,
    batches: Iterable[tuple[Batch, Sequence[str]]],
    checked: Given | None = None,
    by: str = "label",
) -> pd.DataFrame:
    """Each batch comes with a second name for its images, by which `checked` may know them."""
    if not (classifier := model.classifier):
        raise InputError("count needs a model of classes, and this one is a tagger")
    if by not in ("label", "concept"):
        raise InputError(f"by must be 'label' or 'concept', not {by!r}")
    sample = None if checked is None else read_sample(model, checked)
    names, other_names, parts = list[str](), list[str](), []
    for batch, others in batches:
        names += batch.names
        other_names += others
        parts += [_answers(classifier, block) for block in blocks_of(model, [batch])]
    if not names:
        raise InputError("there is no image to count")
    times = Counter(map(os.path.abspath, names))
    if repeated := [name for name in dict.fromkeys(names) if times[os.path.abspath(name)] > 1]:
        warn(f"these images are given more than once, and counted each time: {named(repeated, 5)}")
    probabilities, answers, novelties = map(np.concatenate, zip(*parts, strict=True))
    mix = mix_of(classifier, probabilities)
    shares = mix(probabilities)
    known = classifier.voter.sizes / classifier.voter.sizes.sum() * independent_images(classifier)
    covariance = mix.covariance(shares, BIAS_OF_ONE_IMAGE / known + BIAS_OF_ANY_CLASS)
    if not sample:
        warn(*strangeness_notices(model, novelties))
        kinds, members = _kinds(classifier, by)
        return _table(kinds, estimated_counts(shares, covariance, members), images=len(names))

    rows = sample.rows_in(names, other_names)
    warn(*sample.doubts(rows, probabilities))
    new = sorted({*sample.labels} - {*classifier.labels, ""})
    kinds, members = _kinds(classifier, by, new)
    truth = sample.labels[:, None] == np.array([*classifier.labels, *new], object)
    shares, covariance = np.pad(shares, ((0, 0), (0, len(new)))), np.pad(covariance, (0, len(new)))
    accuracy = sampled_accuracy(classifier.labels[answers[rows]] == sample.labels, len(names))
    return _table(
        kinds,
        checked_counts(shares, covariance, members, rows, truth),
        images=len(names),
        checked_images=len(rows),
        **dict(zip(("accuracy", "accuracy_low", "accuracy_high"), accuracy, strict=True)),
    )


def summary(counts: pd.DataFrame) -> str:
    """What the counts rest on, in a sentence."""
    facts, images = counts.attrs, counted(counts.attrs["images"], "image")
    if "accuracy" not in facts:
        return (
            f"Counted {images}. The intervals assume that each class looks as it did in training, "
            "and that no class is new. To do without that, check a sample with `semetric review "
            "--sample 200` and pass its CSV as --checked."
        )
    return (
        f"Counted {images}, corrected by the {facts['checked_images']} that were checked. The "
        f"accuracy of `predict` on this batch is {facts['accuracy']:.1f}% (95% interval "
        f"{facts['accuracy_low']:.1f} to {facts['accuracy_high']:.1f})."
    )


def _answers(classifier: Classifier, block: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    found = classified(classifier, block)
    return found.probabilities.astype(np.float32), found.best, np.array(found.novelties)


def _kinds(
    classifier: Classifier, by: str, new: Sequence[str] = ()
) -> tuple[list[str], np.ndarray]:
    """The rows' names, and a matrix of classes × rows. The `new` classes come last among those."""
    labels = [*classifier.labels, *new]
    if by == "label":
        order = np.argsort(np.array(labels, object))
        return sorted(labels), np.eye(len(labels))[:, order]
    placed = classifier.knowing(np.array(new, object))
    taxonomy = placed.taxonomy
    under = taxonomy.under[placed.classes.numbers(labels)]
    inner = {parent for parents in taxonomy.parents for parent in parents}
    nodes = sorted((n for n in inner if under[:, n].any()), key=placed.concepts.__getitem__)
    return [placed.concepts[node] for node in nodes], under[:, nodes].astype(float)


def _table(kinds: list[str], counts: Sequence[np.ndarray], **facts: float) -> pd.DataFrame:
    value, low, high = np.array(counts)
    low, high = np.floor(low.round(1)).astype(int), np.ceil(high.round(1)).astype(int)
    columns = {"count": np.clip(value.round(6), low, high), "low": low, "high": high}
    table = pd.DataFrame(columns, pd.Index(kinds, name="label"))
    table.attrs = dict(facts)
    return table
