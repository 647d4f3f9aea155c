"""Tables of classification results."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from semetric.evaluation.comparisons import (
    Results,
    compared_on_concepts,
    mean_score,
    over_seeds,
    taken_for,
)
from semetric.grid import OWN_K, Grid, Remarks, Run
from semetric.model.classes import Classes
from semetric.pages.report.tables import Table, published, signed, spread

DETAILS = {
    "macro_accuracy": ("Macro accuracy", 1),
    "top5_accuracy": ("Top 5", 1),
    "mistake_severity": ("Mistake severity", 3),
    "ancestor_height": ("Ancestor height", 2),
    "calibration_error": ("Calibration error", 1),
    "backoff_accuracy": ("Backed-off accuracy", 1),
    "backoff_specificity": ("Specificity", 2),
}


def score_tables(results: Results, grid: Grid, dataset: str, remarks: Remarks) -> list[Table]:
    """The paper's Tables 2 and 3: a row per method and k, a column per feature."""
    return [
        _score_table(results, grid, dataset, remarks, s) for s in ("accuracy", "hierarchical_cost")
    ]


def _score_table(results: Results, grid: Grid, dataset: str, remarks: Remarks, score: str) -> Table:
    is_accuracy = score == "accuracy"
    paper = published("classification", remarks.published if is_accuracy else None)
    figures = {(row["method"], row["feature"], row["k"]): row["accuracy"] for row in paper}
    cells = {(s[0].name, s[0].feature, s[0].k): s for s in grid.over_seeds(dataset)}
    settings = list(dict.fromkeys((name, k) for name, _, k in cells))

    what = "accuracy (%)" if is_accuracy else "hierarchical cost (lower is better)"
    note = [remarks.caption, "In brackets, the paper's figure." if figures else ""]
    rows = [[name, "" if k == OWN_K else k] for name, k in settings]
    header = ["Method", "k", *grid.features]
    table = Table(f"{dataset}: {what}", header, rows, " ".join(note).strip(), len(grid.seeds))
    table.paper = "SNCA paper, Tables 2 and 3" * is_accuracy
    for column, feature in enumerate(grid.features, 2):
        means = []
        for (name, k), row in zip(settings, rows, strict=True):
            value = over_seeds([results[run].scores for run in cells[name, feature, k]])[score]
            figure = f" ({figures[name, feature, k]})" if (name, feature, k) in figures else ""
            row.append(spread(value, 1 if is_accuracy else 3) + figure)
            means.append(value["mean"] * (1 if is_accuracy else -1))
        table.mark_best(column, means)
    return table


def detail_table(results: Results, grid: Grid, dataset: str) -> Table:
    header = ["Method", "Feature", *(title for title, _ in DETAILS.values())]
    rows = [
        [seeds[0].name, seeds[0].setting]
        + [
            f"{mean_score(results, seeds, score):.{digits}f}"
            for score, (_, digits) in DETAILS.items()
        ]
        for seeds in grid.over_seeds(dataset)
    ]
    note = f"Backing off aims at {grid.backoff:g}%."
    return Table(f"{dataset}: further scores", header, rows, note, len(grid.seeds))


def semantics_table(compared: pd.DataFrame, dataset: str, what: str = "semantics") -> Table:
    def interval(row: pd.Series, score: str, digits: int) -> str:
        return signed((row[f"{score}_{part}"] for part in ("difference", "low", "high")), digits)

    def cells(row: pd.Series) -> list[str]:
        run = Run(dataset, row["feature"], row["method"], row["measure"], row["k"] or OWN_K, "")
        gaps = interval(row, "accuracy", 1), interval(row, "cost", 4)
        return [run.name, run.setting, row["against"], *gaps, row["verdict"]]

    header = ["Method", "Feature", "Against", "Accuracy", "Hierarchical cost", "Verdict"]
    note = "Paired differences with 95% intervals, not corrected for the number of rows."
    rows = [cells(row) for _, row in compared.iterrows()]
    return Table(f"{dataset}: did {what} help?", header, rows, note)


def concept_tables(
    results: Results, grid: Grid, dataset: str, classes: Classes, shown: Iterable[int]
) -> Iterator[Table]:
    """The paper's Table 4, for each of these classes."""
    labels, lcs = classes.labels, classes.taxonomy.similarity("lcs")
    compared = compared_on_concepts(results, grid, dataset)
    shares = [taken_for(results, seeds, len(labels)) for seeds in compared]
    note = (
        "After each class stand the share of the images that were taken for it, and its lcs "
        f"similarity, both in percent. On {shared_setting(compared)}."
    )
    for own in shown:
        rows = []
        for seeds, share in zip(compared, shares, strict=True):
            top = [c for c in np.argsort(-share[own], kind="stable")[:5] if share[own, c]]
            cells = [f"{labels[c]}: {share[own, c]:.2f}, {100 * lcs[own, c]:.2f}" for c in top]
            rows.append([seeds[0].name, *cells, *[""] * (5 - len(cells))])
        header = ["Method", "1", "2", "3", "4", "5"]
        title = f"{labels[own]} is taken for"
        yield Table(title, header, rows, note, len(grid.seeds), paper="SNCA paper, Table 4")


def shared_setting(compared: list[list[Run]]) -> str:
    """The feature of these runs, and the k of those that take one."""
    runs = [seeds[0] for seeds in compared]
    ks = [f", with k = {run.k} where a method takes a k" for run in runs if run.k != OWN_K]
    return runs[0].feature + "".join(ks[:1])
