"""Runs against each other in retrieval, and in noticing unknown classes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from semetric.evaluation.comparisons import Results, axes_of
from semetric.evaluation.intervals import Interval, paired_interval
from semetric.evaluation.retrieval import Retrieval
from semetric.evaluation.unknowns import Unknowns
from semetric.grid import NO_MEASURE, OWN_K, Grid, Run


class OfLook(NamedTuple):
    dataset: str
    feature: str
    seed: str


class OfMethod(NamedTuple):
    dataset: str
    feature: str
    method: str
    seed: str


Cosines = Mapping[OfLook, Retrieval]


def retrieval_runs(results: Results, cosines: Cosines, grid: Grid, dataset: str) -> pd.DataFrame:
    """A row for the cosine of each feature, and for both rankings of each run and control."""
    found = [
        (Run(dataset, key.feature, "cosine", NO_MEASURE, OWN_K, key.seed), "space", cosines[key])
        for key in cosines
        if key.dataset == dataset
    ]
    for run in (run for run in grid.runs_and_controls() if run.dataset == dataset):
        found += [(run, by, retrieval) for by, retrieval in results[run].retrieval.items()]
    return pd.DataFrame(
        {**axes_of(run), "seed": run.seed, "by": by, **retrieval_scores([retrieval])}
        for run, by, retrieval in found
    )


def retrieval_scores(seeds: Sequence[Retrieval]) -> dict[str, float]:
    return {
        "mahp": float(np.mean([found.precision.mean() for found in seeds])),
        "recall_at_1": float(np.mean([found.first_is_right.mean() for found in seeds])),
    }


def precision_lead(ours: Sequence[Retrieval], theirs: Sequence[Retrieval]) -> Interval:
    """Paired by query."""
    gaps = [one.precision - other.precision for one, other in zip(ours, theirs, strict=True)]
    return paired_interval(np.concatenate([found.groups for found in ours]), np.concatenate(gaps))


def unknown_runs(unknowns: Mapping[OfMethod, Unknowns]) -> pd.DataFrame:
    return pd.DataFrame(key._asdict() | found.scores() for key, found in unknowns.items())


def unknowns_over_seeds(runs: pd.DataFrame, dataset: str) -> pd.DataFrame:
    own = runs[runs["dataset"] == dataset].drop(columns=["dataset", "seed"])
    return own.groupby(["method", "feature"], sort=False).agg(["mean", "std"])
