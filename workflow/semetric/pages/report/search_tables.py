"""Tables of retrieval, and of noticing unknown classes."""

import pandas as pd

from semetric.evaluation.comparisons import Results
from semetric.evaluation.retrieval import Retrieval
from semetric.evaluation.search_comparisons import (
    Cosines,
    OfLook,
    precision_lead,
    retrieval_scores,
    unknowns_over_seeds,
)
from semetric.grid import OWN_K, Grid, Run
from semetric.pages.report.tables import Table, signed, spread

CONTROLS = ("no semantics", "shuffled")
UNKNOWN_SCORES = {
    "novelty_auroc": "AUROC of novelty",
    "confidence_auroc": "AUROC of confidence",
    "known_flagged": "Known flagged",
    "new_flagged": "New flagged",
}


def retrieval_table(results: Results, cosines: Cosines, grid: Grid, dataset: str) -> Table:
    def scores(found: list[Retrieval]) -> list[str]:
        return [f"{value:.1f}" for value in retrieval_scores(found).values()]

    def of(seeds: list[Run], by: str) -> list[Retrieval]:
        return [results[run].retrieval[by] for run in seeds]

    rows = []
    for feature in grid.features:
        cosine = [cosines[OfLook(dataset, feature, str(seed))] for seed in grid.seeds]
        rows.append(["cosine", feature, "", *scores(cosine), "", "", ""])
        shown = (
            s
            for s in grid.over_seeds(dataset)
            if s[0].feature == feature and s[0].k in (OWN_K, str(grid.k[0]))
        )
        for seeds in shown:
            controls = [grid.controls_of(run) for run in seeds]
            for by in ("space", "meaning"):
                rivals = [cosine] + [
                    of([own[name] for own in controls], by) if name in controls[0] else []
                    for name in CONTROLS
                ]
                leads = [signed(precision_lead(of(seeds, by), r), 1) if r else "" for r in rivals]
                rows.append([seeds[0].name, seeds[0].setting, by, *scores(of(seeds, by)), *leads])
    header = [
        "Method",
        "Feature",
        "By",
        "mAHP",
        "Recall at 1",
        *(f"Over {n}" for n in ("cosine", *CONTROLS)),
    ]
    note = (
        "Each scored image queries the others: by distance in the method's space, or by the "
        "similarity to expect between their classes. Leads are in mean average hierarchical "
        "precision, with 95% intervals."
    )
    filled = [n for n in range(len(header)) if any(row[n] for row in rows)]
    header, *rows = ([row[n] for n in filled] for row in (header, *rows))
    return Table(f"{dataset}: retrieval", header, rows, note, len(grid.seeds))


def unknowns_table(runs: pd.DataFrame, dataset: str) -> Table:
    rows = [
        [*names, *(spread(scores[name]) for name in UNKNOWN_SCORES)]
        for names, scores in unknowns_over_seeds(runs, dataset).iterrows()
    ]
    note = "In percent, with a fifth of the classes left out of training."
    header = ["Method", "Feature", *UNKNOWN_SCORES.values()]
    return Table(f"{dataset}: unknown classes", header, rows, note, runs["seed"].nunique())
