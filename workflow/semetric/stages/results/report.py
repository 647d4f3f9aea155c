"""Write the self-contained report page, and a file for each of its tables."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from semetric.dataset.checks import class_notices, tag_notices
from semetric.dataset.splitting import Split
from semetric.dataset.table import table_of
from semetric.errors import warn
from semetric.evaluation.comparisons import AnnotationResults, Results, by_method
from semetric.evaluation.search_comparisons import Cosines, OfMethod, unknown_runs
from semetric.evaluation.unknowns import Unknowns
from semetric.grid import AnnotationGrid, Grid, Remarks
from semetric.model.formats.file import read_model
from semetric.model.parts import Parts
from semetric.pages.report.annotation_page import AnnotationPage, annotation_page
from semetric.pages.report.classification_page import ClassificationPage, classification_page
from semetric.pages.report.colours import method_keys
from semetric.pages.report.dataset_tables import statistics_table
from semetric.pages.report.page import IMAGES_IN_ALL, Section, report_files
from semetric.pages.report.reproduction import Experiment, data_digests
from semetric.pages.report.search_tables import retrieval_table, unknowns_table
from semetric.pages.report.svg import figures_in
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import Folder, OfDataset, OfFeature, OfSeed, Texts
from semetric.stages.results.dataset_table import first_seeds, statistics
from semetric.tasks.evaluating import warn_if_under_promise
from semetric.tasks.promises import expectations

MOST_LEAKS = 10


def run(
    manifests: Mapping[OfDataset, Manifest],
    splits: Mapping[OfSeed, Split],
    models: Mapping[OfDataset, Path],
    features: Mapping[OfFeature, Features],
    tagger_features: Mapping[OfFeature, Features],
    predictions: Results,
    annotations: AnnotationResults,
    cosines: Cosines,
    unknowns: Mapping[OfMethod, Unknowns],
    audits: list[Path],
    figures: list[Path],
    *,
    grid: Grid | None,
    annotation_grid: AnnotationGrid | None,
    remarks: dict[str, Remarks],
    focus: list[str],
    config: str,
    results: str,
) -> Texts:
    folders, sections = {folder.parts[-2:]: folder for folder in figures}, []
    tasks = list(first_seeds(grid, annotation_grid))
    most = IMAGES_IN_ALL // max(len(tasks), 2)
    for task, first in tasks:
        dataset, split = first.dataset, splits[first]
        manifest, remark = manifests[OfDataset(dataset)], remarks[dataset]
        model = read_model(str(models[OfDataset(dataset)]))
        classifier, tagger = model.classifier, model.tagger
        items, audit = manifest[split.scored], next(p for p in audits if p.stem == dataset)
        page: ClassificationPage | AnnotationPage
        retrieval = unseen = None
        if task == "classification":
            assert grid and classifier
            vectors = _scored(features, dataset, classifier.training.feature, split)
            chosen = classifier.recipe.run(dataset, classifier.training.feature)
            page = classification_page(
                predictions, grid, chosen, remark, classifier, items, vectors, audit, focus, most
            )
            seeds, names = grid.seeds, [run.name for run in grid.runs()]
            digests = data_digests(manifest, _imported(features, dataset), classifier.taxonomy)
            part, scores = Parts(classifier, None), {"accuracy": page.accuracy.value}
            by_name = bool(grid.text_features)
            notices = class_notices(table_of(manifest), split.test, grid.k, by_name)
            placed = classifier.classes.notices + classifier.text_notices()
            retrieval = retrieval_table(predictions, cosines, grid, dataset)
            retrieval.rows.sort(key=lambda row: -float(row[3]))
            unseen = unknowns_table(unknown_runs(unknowns), dataset) if unknowns else None
        else:
            assert annotation_grid and tagger
            vectors = _scored(tagger_features, dataset, tagger.training.feature, split)
            methods, own_audit = by_method(annotations, dataset), None if classifier else audit
            page = annotation_page(
                methods, dataset, remark, tagger, items, vectors, own_audit, most // 2
            )
            seeds, names = annotation_grid.seeds, list(methods)
            digests = data_digests(manifest, _imported(tagger_features, dataset), None)
            part, scores = Parts(None, tagger), {"micro_f1": page.micro_f1.value}
            notices, placed = tag_notices(table_of(manifest), split.test), []
        warn(*(f"{dataset}: {notice}" for notice in notices))
        if split.test.any():
            placed = _shortfalls(part, scores | {"images": len(items)}) + placed
        counts = statistics(task, manifest, split)
        section = Section(
            task=task,
            dataset=dataset,
            remarks=remark,
            seeds=seeds,
            digests=digests,
            promises=expectations(part),
            keys=method_keys(names),
            statistics=counts,
            statistics_table=statistics_table(counts, dataset, task, remark.published),
            skipped=manifest.skipped.tolist(),
            notices=[*manifest.notices, *placed, *notices, *manifest.leaks[:MOST_LEAKS]],
            figures=figures_in(folders[task, dataset]),
            page=page,
            retrieval=retrieval,
            unknowns=unseen,
        )
        sections.append(section)
    html, tables = report_files(sections, Experiment(config, results))
    return Texts([html, Folder(tables)])


def _shortfalls(model: Parts, scores: dict[str, float]) -> list[str]:
    """The model's job has already given these warnings in the terminal."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_if_under_promise(model, scores)
    return [str(warning.message) for warning in caught or ()]


def _imported(features: Mapping[OfFeature, Features], dataset: str) -> dict[str, np.ndarray]:
    own = (key for key in features if key.dataset == dataset and "+" not in key.feature)
    return {key.feature: features[key].vectors for key in own if features[key].descriptor.imported}


def _scored(
    features: Mapping[OfFeature, Features], dataset: str, feature: str, split: Split
) -> list[np.ndarray]:
    return [features[OfFeature(dataset, name)].vectors[split.scored] for name in feature.split("+")]
