"""What the report says about one classification dataset."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from semetric.dataset.columns import Columns
from semetric.evaluation.classification import Predictions
from semetric.evaluation.comparisons import Results, focus_classes, semantics
from semetric.evaluation.confusions import (
    badness,
    confused_pairs,
    confusions,
    misleading_looks,
    spread_over_cells,
)
from semetric.evaluation.intervals import Interval, accuracy_interval
from semetric.evaluation.standings import Verdict, classifier_verdict
from semetric.grid import Grid, Remarks, Run
from semetric.model.classifier import Classifier
from semetric.pages.report import classification_tables as tables
from semetric.pages.report import label_tables
from semetric.pages.report.audit_gallery import audit_gallery
from semetric.pages.report.gallery import Gallery, rows_to_hold
from semetric.pages.report.outline import Branch, outline
from semetric.pages.report.tables import Table
from semetric.tasks.evidence import Ground, class_grounds

MOST_LOOKS = 1_000


@dataclass(frozen=True)
class ClassificationPage:
    model: Classifier
    chosen: Run
    found: Predictions
    accuracy: Interval
    verdict: Verdict
    scores: list[Table]
    details: Table
    semantics: Table
    text_gain: Table
    classes: Table
    pairs: Table
    worst_pairs: int  # how many pairs are confused as often as the first
    confidence: Table
    concepts: list[Table]
    senses: Table
    prompts: Table
    settings: Table
    answers: list[list[str]]  # a heading, and a row for each scored image
    taxonomy: Branch
    matrix: dict[str, list]  # the classes, and each cell's truth, answer and images
    misleading: list[int]  # rows of the gallery
    gallery: Gallery
    audit: Gallery


def classification_page(
    results: Results,
    grid: Grid,
    chosen: Run,
    remarks: Remarks,
    model: Classifier,
    items: Columns,
    vectors: list[np.ndarray],
    audit: Path,
    focus: list[str],
    most_images: int,
) -> ClassificationPage:
    """`items` are the scored images, and `vectors` the model's descriptors of them."""
    found, classes, dataset = results[chosen], model.classes, chosen.dataset
    labels, cells = classes.labels.tolist(), confusions(found)
    rows = rows_to_hold(found.ids, badness(found), spread_over_cells(found), most_images)
    vectors, some = [part[rows] for part in vectors], slice(MOST_LOOKS)
    compared = semantics(results, grid, dataset)
    is_text = compared.get("against", pd.Series(dtype=object)) == "no text"
    given = classes.numbers(model.training.items.labels)
    pairs = confused_pairs(found)
    charted = focus_classes(found, labels, focus)
    looks = model.training.look([part[some] for part in vectors])
    return ClassificationPage(
        model=model,
        chosen=chosen,
        found=found,
        accuracy=accuracy_interval(found.groups, found.right),
        verdict=classifier_verdict(results, grid, chosen),
        scores=tables.score_tables(results, grid, dataset, remarks),
        details=tables.detail_table(results, grid, dataset),
        semantics=tables.semantics_table(compared[~is_text], dataset),
        text_gain=tables.semantics_table(compared[is_text], dataset, "label text"),
        classes=label_tables.class_table(found, classes, model.training.items.labels),
        pairs=label_tables.pair_table(pairs, classes),
        worst_pairs=int((pairs["both"] == pairs["both"].max()).sum()),
        confidence=label_tables.confidence_table(found),
        concepts=list(tables.concept_tables(results, grid, dataset, classes, charted)),
        senses=label_tables.sense_table(classes),
        prompts=label_tables.prompt_table(model),
        settings=label_tables.settings_table(model),
        answers=_answers(found, classes.labels),
        taxonomy=outline(model.taxonomy, labels),
        matrix={
            "labels": labels,
            "cells": cells[["truth", "answer", "images"]].to_numpy().tolist(),
        },
        misleading=misleading_looks(looks, found.truth[rows[some]]),
        gallery=_gallery(model, found, rows, items[rows], vectors, not remarks.estimated),
        audit=audit_gallery(audit, model.training, labels, given.__eq__),
    )


def _answers(found: Predictions, labels: np.ndarray) -> list[list[str]]:
    confidences = (f"{confidence:.3f}" for confidence in found.confidence)
    columns = found.ids, labels[found.truth], labels[found.ranking[:, 0]], confidences
    return [["id", "truth", "answer", "confidence"], *map(list, zip(*columns, strict=True))]


def _gallery(
    model: Classifier,
    found: Predictions,
    rows: np.ndarray,
    items: Columns,
    vectors: list[np.ndarray],
    unseen: bool,
) -> Gallery:
    truth, answers = found.truth[rows].tolist(), found.ranking[rows, 0].tolist()
    grounds = [
        [Ground(answer, probability), *[Ground(own)] * (own != answer)]
        for own, answer, probability in zip(
            truth, answers, found.confidence[rows].tolist(), strict=True
        )
    ]
    return Gallery(
        labels=model.classes.labels.tolist(),
        total=len(found.ids),
        items=items,
        truth=[[own] for own in truth],
        runs={"answer": [[answer] for answer in answers]},
        badness=badness(found)[rows],
        training=model.training.items,
        grounds=class_grounds(model, vectors, items.groups, grounds, unseen),
    )
