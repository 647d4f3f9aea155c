"""The first of the training images that the audit flags."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from semetric.dataset.spreadsheets import read_sheet
from semetric.model.training_set import TrainingSet
from semetric.pages.report.gallery import CARDS, Gallery
from semetric.tasks.evidence import Ground, with_examples

MOST_SUSPECTS = 4 * CARDS


def audit_gallery(
    table: Path,
    training: TrainingSet,
    labels: list[str],
    carriers: Callable[[int], np.ndarray],
    are_keywords: bool = False,
) -> Gallery:
    """Each beside images of the labels in question, which `carriers` masks."""
    sheet = read_sheet(table, lambda header: "suspicion" in header, "suspicion")
    audited = (dict(zip(sheet.header, row, strict=True)) for row in sheet.rows)
    flagged = [row for row in audited if row["reason"]]
    shown, row_of, number = flagged[:MOST_SUSPECTS], _as_read(training.items.ids), _as_read(labels)

    def numbers(cell: str) -> list[int]:
        names = cell.split("|") if are_keywords else [cell]
        return [number[name.strip()] for name in names if name.strip() in number]

    rows = np.array([row_of[row["id"].strip()] for row in shown], int)
    given = [numbers(row["label"]) for row in shown]
    suggested = [numbers(row["suggested"]) for row in shown]
    doubted = [
        [
            Ground(n)
            for n in dict.fromkeys(new + old)
            if not (are_keywords and n in old and n in new)
        ]
        for old, new in zip(given, suggested, strict=True)
    ]
    vectors, items = [part[rows] for part in training.vectors], training.items[rows]
    return Gallery(
        labels=labels,
        total=len(flagged),
        items=items,
        truth=given,
        runs={"audit": suggested},
        badness=np.zeros(len(rows)),
        training=training.items,
        grounds=with_examples(doubted, training, vectors, items.groups, carriers),
        notes=[f"{row['reason']}, suspicion {float(row['suspicion']):.0%}" for row in shown],
    )


def _as_read(names: np.ndarray | list[str]) -> dict[str, int]:
    """Each one's position, by the name that a sheet gives back."""
    return {name.strip(): n for n, name in enumerate(names)}
