"""What a table of items must satisfy, what is worth a warning, and what it was read as."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from semetric.dataset.spreadsheets import look_alikes
from semetric.dataset.table import keywords_of
from semetric.errors import InputError, counted, listed, named

FEWEST_TO_ANNOTATE = 10


def summary(table: pd.DataFrame) -> list[str]:
    """Counts, and enough names to show a misread at a glance."""
    classes, keywords = _labelled(table).value_counts(), keywords_of(table).value_counts()
    lines = [f"{len(table)} images, {len(classes)} classes, {len(keywords)} keywords"]
    for what, sizes in (("classes", classes), ("keywords", keywords)):
        if len(sizes):
            span = f"{sizes.min()} to {sizes.max()} images each"
            lines.append(f"{what} ({span}): {named(sorted(sizes.index), 8)}")
    if table["split"].any():
        parts = table["split"].value_counts().items()
        lines.append(f"given split: {', '.join(f'{size} {name}' for name, size in parts)}")
    return lines


def task_problems(
    table: pd.DataFrame,
    tasks: Sequence[str],
    tested: bool = True,
    by_name: Sequence[str] | None = None,
) -> list[str]:
    """Reasons why these images cannot serve the tasks. `tested` asks for images to score on.

    Where classes can be known `by_name`, those and the test images' need no training image.
    """
    if table.empty and not by_name:
        return ["no images"]
    problems, training = [], table[table["split"] != "test"]
    if tested and (table["split"] == "train").all():
        problems.append(
            "no test images: mark some rows test, remove the split column, or set test_fraction: 0"
        )
    if by_name is None and not table["split"].isin(["", "train"]).any():
        return [*problems, "no training images: mark some rows train"]
    if "classification" in tasks:
        unlabelled = table["id"][table["label"] == ""].tolist()
        classes = sorted(set(training["label"]) if by_name is None else {*table["label"], *by_name})
        if unlabelled and len(unlabelled) == len(table):
            problems.append("classification needs class folders or a label column")
        elif unlabelled:
            problems.append(f"no label for {named(unlabelled, 5)}")
        elif len(classes) < 2:
            problems.append(f"only one class to train on ({named(classes)}); two are needed")
    if "annotation" in tasks:
        if keywords_of(training).nunique() < 2:
            problems.append(
                "annotation needs a labels column (a|b|c) with two or more keywords, or a folder "
                "of photos that have them and that no classification uses"
            )
        elif len(training) < FEWEST_TO_ANNOTATE:
            problems.append(f"annotation needs {FEWEST_TO_ANNOTATE} or more training images")
    return problems


def require_usable(
    table: pd.DataFrame,
    tasks: Sequence[str],
    tested: bool,
    about: str,
    by_name: Sequence[str] | None = None,
) -> None:
    if problems := task_problems(table, tasks, tested, by_name):
        raise InputError(listed(f"{about}:", problems))


def class_notices(
    table: pd.DataFrame, test: np.ndarray, ks: Sequence[int] = (), by_name: bool = False
) -> list[str]:
    """Classes that kNN cannot do justice to."""
    sizes, training = table["label"].value_counts(), table["label"][~test].value_counts()
    notices, most = [], max(ks, default=0)
    unseen = "predicted only from their name" if by_name else "never predicted"
    for what, labels in {
        "with one image": sizes.index[sizes == 1],
        f"without a training image, {unseen}": sizes.index.difference(training.index),
        f"with fewer training images than k = {most}": training.index[training < most],
    }.items():
        if len(labels):
            notices.append(f"classes {what}: {named(sorted(labels))}")
    for k in (k for k in ks if k > training.sum()):
        notices.append(f"k = {k} is above the {training.sum()} training images, so all vote")
    return notices + _spelling_notices(sizes.index)


def tag_notices(table: pd.DataFrame, test: np.ndarray) -> list[str]:
    training, tested = (keywords_of(table[rows]).value_counts() for rows in (~test, test))
    untagged = int((table["tags"] == "").sum())
    notices = [f"{counted(untagged, 'image')} without a label"] if untagged else []
    untested = training.index.difference(tested.index) if test.any() else []
    for what, words in {
        "with one training image": training.index[training == 1],
        "missing from the training split": tested.index.difference(training.index),
        "missing from the test split": untested,
    }.items():
        if len(words):
            notices.append(f"{counted(len(words), 'label')} {what}: {named(sorted(words), 8)}")
    return notices + _spelling_notices([*training.index, *tested.index])


def leaks(table: pd.DataFrame) -> list[str]:
    """Identical pictures, and groups, that a given split puts on both sides."""
    sides = table.assign(side=table["split"] == "test")
    return [
        f"{what.format(tie)} is in both training and test: {named(ids, 4)}"
        for column, what in (("digest", "the same picture"), ("group", "the group {!r}"))
        for tie, ids in _disagreeing(sides, column, "side")
    ]


def conflicts(table: pd.DataFrame) -> list[str]:
    found = _disagreeing(table, "digest", "label")
    return [f"the same picture has two labels: {named(ids, 4)}" for _, ids in found]


def _disagreeing(table: pd.DataFrame, tie: str, column: str) -> list[tuple[str, list[str]]]:
    """The ids under each value of `tie` whose rows differ in `column`."""
    tied = table[table[tie] != ""]
    mixed = tied[tied.groupby(tie)[column].transform("nunique") > 1]
    return [(str(key), rows["id"].tolist()) for key, rows in mixed.groupby(tie, sort=False)]


def _labelled(table: pd.DataFrame) -> pd.Series:
    return table["label"][table["label"] != ""]


def _spelling_notices(labels: Iterable[str]) -> list[str]:
    alike = [" / ".join(spellings) for spellings in look_alikes(labels)]
    return [f"labels that look alike but count as different: {named(alike)}"] if alike else []
