"""Runs against each other: a row per run, means over seeds, paired differences and verdicts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from semetric.evaluation.annotation import PROTOCOLS, Annotations
from semetric.evaluation.classification import Predictions
from semetric.evaluation.intervals import Interval, paired_interval
from semetric.grid import OWN_K, AnnotationGrid, AnnotationRun, Grid, Run

Results = Mapping[Run, Predictions]
AnnotationResults = Mapping[AnnotationRun, Annotations]


def classification_runs(results: Results, grid: Grid) -> pd.DataFrame:
    def row(run: Run) -> dict[str, str | float]:
        found = results[run]
        chosen = " ".join(f"{name}={value}" for name, value in found.notes.settings.items())
        return {**axes_of(run), "seed": run.seed, **found.scores, "chosen": chosen}

    return pd.DataFrame(map(row, grid.runs()))


def annotation_runs(results: AnnotationResults, grid: AnnotationGrid) -> pd.DataFrame:
    return pd.DataFrame(
        {"dataset": run.dataset, "method": run.method, "protocol": protocol, "seed": run.seed}
        | results[run].scores(protocol)
        | {"validation_f1": results[run].tuning.f1[protocol]}
        | {"features": "+".join(grid.features)}
        | (results[run].keyword_scores() if protocol == "independent" else {})
        for run in grid.runs()
        for protocol in PROTOCOLS
    )


def over_seeds(scores: Sequence[Mapping[str, float]]) -> pd.DataFrame:
    """The rows "mean" and "std", with a column per score. One seed has no deviation."""
    return pd.DataFrame(scores).agg(["mean", "std"])


def mean_score(results: Results, seeds: Sequence[Run], score: str) -> float:
    return float(np.mean([results[run].scores[score] for run in seeds]))


def differences(ours: Sequence[Predictions], theirs: Sequence[Predictions]) -> dict[str, Interval]:
    """Ours less theirs on the same images, in "accuracy" and in "cost"."""

    def per_image(seeds: Sequence[Predictions]) -> np.ndarray:
        return np.concatenate([[100.0 * found.right, found.costs] for found in seeds], axis=1)

    groups = np.concatenate([found.groups for found in ours])
    gaps = zip(("accuracy", "cost"), per_image(ours) - per_image(theirs), strict=True)
    return {score: paired_interval(groups, gap) for score, gap in gaps}


def semantics(results: Results, grid: Grid, dataset: str) -> pd.DataFrame:
    """A row for each semantic run and each of its controls."""
    rows = []
    for seeds in grid.over_seeds(dataset):
        for against in grid.controls_of(seeds[0]):
            controls = [results[grid.controls_of(run)[against]] for run in seeds]
            gaps = differences([results[run] for run in seeds], controls)
            figures = {
                f"{score}_{part}": value
                for score, gap in gaps.items()
                for part, value in zip(("difference", "low", "high"), gap, strict=True)
            }
            rows.append(
                {**axes_of(seeds[0]), "against": against, **figures, "verdict": verdict(gaps)}
            )
    return pd.DataFrame(rows)


def verdict(gaps: Mapping[str, Interval]) -> str:
    findings = {
        "more accurate": gaps["accuracy"].low > 0,
        "less accurate": gaps["accuracy"].high < 0,
        "lower cost": gaps["cost"].high < 0,
        "higher cost": gaps["cost"].low > 0,
    }
    return ", ".join(finding for finding, holds in findings.items() if holds) or "no clear effect"


def by_method(results: AnnotationResults, dataset: str) -> dict[str, list[Annotations]]:
    methods: dict[str, list[Annotations]] = {}
    for run in (run for run in results if run.dataset == dataset):
        methods.setdefault(run.method, []).append(results[run])
    return methods


def taken_for(results: Results, seeds: Sequence[Run], classes: int) -> np.ndarray:
    """The confusion matrix over all seeds, each true class's row in percent."""
    counts = np.zeros((classes, classes))
    for run in seeds:
        np.add.at(counts, (results[run].truth, results[run].ranking[:, 0]), 1)
    return 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def compared_on_concepts(results: Results, grid: Grid, dataset: str) -> list[list[Run]]:
    """The runs of the paper's Table 4 and Figure 3: the best feature, at the first k."""
    every = grid.over_seeds(dataset)
    best = max(every, key=lambda seeds: mean_score(results, seeds, "validation_accuracy"))[0]
    ks = (str(grid.k[0]), OWN_K)
    return [seeds for seeds in every if seeds[0].feature == best.feature and seeds[0].k in ks]


def focus_classes(found: Predictions, labels: list[str], focus: Sequence[str]) -> list[int]:
    """Those of `focus` that the dataset has, or else the one with the lowest recall."""
    sizes = np.bincount(found.truth)
    recalls = np.where(sizes, np.bincount(found.truth, found.right) / sizes.clip(1), np.inf)
    return [labels.index(label) for label in focus if label in labels] or [int(recalls.argmin())]


def axes_of(run: Run) -> dict[str, str]:
    axes = run._asdict() | {"k": "" if run.k == OWN_K else run.k}
    return {name: value for name, value in axes.items() if name != "seed"}
