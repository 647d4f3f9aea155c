"""Write the annotation paper's Table 1, for every dataset and task."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from semetric.dataset.splitting import Split
from semetric.dataset.taxonomy_files.keyword_taxonomy import words_in
from semetric.evaluation.dataset_statistics import dataset_statistics
from semetric.grid import AnnotationGrid, Grid, Remarks
from semetric.pages.report.dataset_tables import statistics_table
from semetric.pages.report.tables import in_all_forms
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import OfDataset, OfSeed, Texts


def run(
    manifests: Mapping[OfDataset, Manifest],
    splits: Mapping[OfSeed, Split],
    *,
    grid: Grid | None,
    annotation_grid: AnnotationGrid | None,
    remarks: dict[str, Remarks],
) -> Texts:
    rows, tables = [], []
    for task, first in first_seeds(grid, annotation_grid):
        dataset = first.dataset
        found = statistics(task, manifests[OfDataset(dataset)], splits[first])
        rows.append({"dataset": dataset, "task": task, **found})
        tables.append(statistics_table(found, dataset, task, remarks[dataset].published))
    return Texts(in_all_forms(pd.DataFrame(rows), tables))


def first_seeds(
    grid: Grid | None, annotation_grid: AnnotationGrid | None
) -> Iterator[tuple[str, OfSeed]]:
    for task, axes in (("classification", grid), ("annotation", annotation_grid)):
        if axes:
            yield from ((task, OfSeed(name, str(axes.seeds[0]))) for name in axes.datasets)


def statistics(task: str, manifest: Manifest, split: Split) -> dict[str, float]:
    """An image counts for the keywords that its own imply, as it does in training."""
    if task == "annotation":
        has = manifest.keyword_tree.indicators(manifest.tags[~split.test], words_in(manifest.tags))
        per_image, per_label = has.sum(axis=1), has.sum(axis=0)
    else:
        classes, own = np.unique(manifest.labels, return_inverse=True)
        per_label = np.bincount(own[~split.test], minlength=len(classes))
        per_image = np.ones(per_label.sum(), int)
    return dataset_statistics(per_image, per_label, int(split.test.sum()))
