"""Tables of classification results."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from semetric.evaluation.classification import paired_interval
from semetric.grid import OWN_K, Run, controls, runs
from semetric.pages.tables import Table, grouped, published, spread

Results = dict[Run, dict[str, Any]]

DETAILS = {
    "macro_accuracy": ("Macro accuracy", 1),
    "top5_accuracy": ("Top 5", 1),
    "mistake_severity": ("Mistake severity", 3),
    "ancestor_height": ("Ancestor height", 2),
    "calibration_error": ("Calibration error", 1),
    "backoff_accuracy": ("Backed-off accuracy", 1),
    "backoff_specificity": ("Specificity", 2),
}


def by_run(predictions: list[dict[str, Any]]) -> Results:
    return {Run.of(stored["parameters"]): stored for stored in predictions}


def over_seeds(grid: list[Run], dataset: str) -> list[list[Run]]:
    """The dataset's runs, those that differ only in their seed together."""
    own = (run for run in grid if run.dataset == dataset)
    return list(grouped(own, lambda run: run._replace(seed="")).values())


def records(results: Results, section: dict[str, Any]) -> list[dict[str, Any]]:
    def record(run: Run) -> dict[str, Any]:
        chosen = results[run]["notes"].get("settings", {})
        settings = " ".join(f"{name}={value}" for name, value in chosen.items())
        return _axes(run) | {"seed": run.seed} | results[run]["scores"] | {"chosen": settings}

    return list(map(record, runs(section)))


def score_table(
    results: Results, section: dict[str, Any], dataset: str, remarks: dict[str, str], score: str
) -> Table:
    """The layout of the paper's Tables 2 and 3: a row per method, a column per feature and k."""
    is_accuracy = score == "accuracy"
    paper = published("classification", remarks.get("published") if is_accuracy else None)
    figures = {(row["method"], row["feature"], row["k"]): row["accuracy"] for row in paper}
    grid = [run for run in runs(section) if run.dataset == dataset]
    values = grouped(grid, lambda run: (run.name, run.feature, run.k))
    names = list(dict.fromkeys(run.name for run in grid))
    ks = list(dict.fromkeys(run.k for run in grid if run.k != OWN_K)) or [OWN_K]

    what = "accuracy (%)" if is_accuracy else "hierarchical cost (lower is better)"
    note = [remarks.get("note", ""), "In brackets, the paper's figure." if figures else ""]
    table = Table(f"{dataset}: {what}", ["Method"], [[n] for n in names], " ".join(note).strip())
    for feature in section["features"]:
        for k in ks:
            table.header.append(feature if k == OWN_K else f"{feature}, k = {k}")
            means = []
            for name, row in zip(names, table.rows, strict=True):
                seeds = values.get((name, feature, k)) or values[name, feature, OWN_K]
                scores = [results[run]["scores"][score] for run in seeds]
                figure = figures.get((name, feature, k))
                row.append(
                    spread(scores, 1 if is_accuracy else 3) + (f" ({figure})" if figure else "")
                )
                means.append(float(np.mean(scores)) * (1 if is_accuracy else -1))
            table.mark_best(len(table.header) - 1, means)
    return table


def detail_table(results: Results, section: dict[str, Any], dataset: str) -> Table:
    header = ["Method", "Feature", *(title for title, _ in DETAILS.values())]
    rows = [
        [seeds[0].name, seeds[0].setting]
        + [
            f"{np.mean([results[run]['scores'][score] for run in seeds]):.{digits}f}"
            for score, (_, digits) in DETAILS.items()
        ]
        for seeds in over_seeds(runs(section), dataset)
    ]
    return Table(
        f"{dataset}: further scores", header, rows, f"Backing off aims at {section['backoff']}%."
    )


def difference(results: Results, ours: list[Run], theirs: list[Run]) -> dict[str, float]:
    """Ours less theirs on the same test images, with 95% intervals."""

    def per_image(seeds: list[Run]) -> np.ndarray:
        stored = [results[run] for run in seeds]
        right = [100.0 * (s["ranking"][:, 0] == s["truth"]) for s in stored]
        return np.array([np.concatenate(right), np.concatenate([s["costs"] for s in stored])])

    links = np.concatenate([results[run]["links"] for run in ours])
    found: dict[str, float] = {}
    for score, gaps in zip(("accuracy", "cost"), per_image(ours) - per_image(theirs), strict=True):
        names = f"{score}_difference", f"{score}_low", f"{score}_high"
        found |= dict(zip(names, paired_interval(links, gaps), strict=True))
    return found


def semantics(
    results: Results, section: dict[str, Any], dataset: str
) -> Iterator[tuple[Run, dict]]:
    for seeds in over_seeds(runs(section), dataset):
        for against in controls(seeds[0], section):
            gap = difference(results, seeds, [controls(run, section)[against] for run in seeds])
            yield (
                seeds[0],
                _axes(seeds[0]) | {"against": against} | gap | {"verdict": _verdict(gap)},
            )


def semantics_table(results: Results, section: dict[str, Any], dataset: str) -> Table:
    def interval(row: dict[str, Any], score: str, digits: int) -> str:
        mean, low, high = (
            f"{row[f'{score}_{n}']:+.{digits}f}" for n in ("difference", "low", "high")
        )
        return f"{mean} ({low} to {high})"

    header = ["Method", "Feature", "Against", "Accuracy", "Hierarchical cost", "Verdict"]
    rows = [
        [
            run.name,
            run.setting,
            row["against"],
            interval(row, "accuracy", 1),
            interval(row, "cost", 4),
            row["verdict"],
        ]
        for run, row in semantics(results, section, dataset)
    ]
    note = "Paired differences with 95% intervals, not corrected for the number of rows."
    return Table(f"{dataset}: did semantics help?", header, rows, note)


def taken_for(results: Results, seeds: list[Run], classes: int) -> np.ndarray:
    """The confusion matrix over all seeds, each true class's row in percent."""
    counts = np.zeros((classes, classes))
    for run in seeds:
        np.add.at(counts, (results[run]["truth"], results[run]["ranking"][:, 0]), 1)
    return 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def compared_on_concepts(
    results: Results, section: dict[str, Any], dataset: str
) -> list[list[Run]]:
    """The runs of the paper's Table 4 and Figure 3: the best feature, at the first k."""
    grid = over_seeds(runs(section), dataset)
    best = max(grid, key=lambda seeds: mean_score(results, seeds, "validation_accuracy"))[0]
    ks = (str(section["k"][0]), OWN_K)
    return [seeds for seeds in grid if seeds[0].feature == best.feature and seeds[0].k in ks]


def concept_tables(
    results: Results, section: dict[str, Any], dataset: str, labels: np.ndarray, lcs: np.ndarray
) -> Iterator[Table]:
    """The paper's Table 4, for every class."""
    compared = compared_on_concepts(results, section, dataset)
    shares = [taken_for(results, seeds, len(labels)) for seeds in compared]
    note = f"Share of its test images, and lcs similarity, in percent ({compared[0][0].setting})."
    for own, label in enumerate(labels):
        rows = []
        for seeds, share in zip(compared, shares, strict=True):
            top = [c for c in np.argsort(-share[own], kind="stable")[:5] if share[own, c]]
            cells = [f"{labels[c]}: {share[own, c]:.2f}, {100 * lcs[own, c]:.2f}" for c in top]
            rows.append([seeds[0].name, *cells, *[""] * (5 - len(cells))])
        yield Table(f"{label} is taken for", ["Method", "1", "2", "3", "4", "5"], rows, note)


def mean_score(results: Results, seeds: list[Run], score: str) -> float:
    return float(np.mean([results[run]["scores"][score] for run in seeds]))


def _axes(run: Run) -> dict[str, Any]:
    axes = run._asdict() | {"k": "" if run.k == OWN_K else run.k}
    return {name: value for name, value in axes.items() if name != "seed"}


def _verdict(gap: dict[str, float]) -> str:
    findings = {
        "more accurate": gap["accuracy_low"] > 0,
        "less accurate": gap["accuracy_high"] < 0,
        "lower cost": gap["cost_high"] < 0,
        "higher cost": gap["cost_low"] > 0,
    }
    return ", ".join(finding for finding, holds in findings.items() if holds) or "no clear effect"
