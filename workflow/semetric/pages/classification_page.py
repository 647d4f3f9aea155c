"""What the report says about one classification dataset."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from semetric.dataset.columns import Columns
from semetric.dataset.spreadsheets import read_sheet
from semetric.evaluation.comparisons import Leader, Results, most_accurate, semantics
from semetric.grid import Grid, Remarks, Run
from semetric.model.classifier import Classifier
from semetric.pages import classification_tables as tables
from semetric.pages.outline import Branch, outline
from semetric.pages.pictures import Picture
from semetric.pages.tables import Table

CARDS = 8
NEIGHBOURS = 3


@dataclass(frozen=True)
class Card:
    picture: Picture
    answer: str
    confidence: float
    neighbours: list[Picture]


@dataclass(frozen=True)
class ClassificationPage:
    leader: Leader
    chosen: Run
    chosen_scores: dict[str, float]
    tables: list[Table]
    details: Table
    semantics: Table
    taxonomy: Branch
    examples: list[Card]
    mistakes: list[Card]
    flagged: int
    suspects: list[tuple[Card, str]]  # with the reason


def classification_page(
    results: Results,
    grid: Grid,
    dataset: str,
    remarks: Remarks,
    classifier: Classifier,
    manifest: Columns,
    vectors: list[np.ndarray],
    audit: Path,
) -> ClassificationPage:
    """`vectors` are the classifier's descriptors of the manifest's images."""
    chosen, labels = (
        classifier.recipe.run(dataset, classifier.training.feature),
        classifier.classes.labels,
    )
    found, training = results[chosen], classifier.training.items
    row_of = {name: row for row, name in enumerate(manifest.ids)}

    def card(name: str, answer: str, confidence: float) -> Card:
        row = [row_of[name]]
        (near,), _ = classifier.look_alikes(
            [v[row] for v in vectors], NEIGHBOURS, manifest.links[row]
        )
        alike = [Picture.of(training, other) for other in near]
        return Card(Picture.of(manifest, row[0]), answer, confidence, alike)

    def answered(rows: np.ndarray) -> list[Card]:
        shown = rows[:CARDS]
        return list(
            map(card, found.ids[shown], labels[found.ranking[shown, 0]], found.confidence[shown])
        )

    sheet = read_sheet(audit, lambda header: "suspicion" in header, "suspicion")
    audited = (dict(zip(sheet.header, row, strict=True)) for row in sheet.rows)
    flagged = [row for row in audited if row["reason"]]
    wrong = np.flatnonzero(~found.right)
    return ClassificationPage(
        leader=most_accurate(results, grid, dataset),
        chosen=chosen,
        chosen_scores=found.scores,
        tables=tables.score_tables(results, grid, dataset, remarks),
        details=tables.detail_table(results, grid, dataset),
        semantics=tables.semantics_table(semantics(results, grid, dataset), dataset),
        taxonomy=outline(classifier.taxonomy, labels.tolist()),
        examples=answered(np.random.default_rng(0).permutation(len(found.ids))),
        mistakes=answered(
            wrong[np.argsort(-(found.costs * found.confidence)[wrong], kind="stable")]
        ),
        flagged=len(flagged),
        suspects=[
            (card(r["id"], r["suggested"], float(r["suspicion"])), r["reason"])
            for r in flagged[:CARDS]
        ],
    )
