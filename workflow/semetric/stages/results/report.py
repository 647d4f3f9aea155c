"""Write the self-contained report page."""

from collections.abc import Mapping
from pathlib import Path

from semetric.dataset.checks import class_notices, tag_notices
from semetric.dataset.splitting import Split
from semetric.dataset.table import table_of
from semetric.errors import warn
from semetric.evaluation.comparisons import AnnotationResults, Results, by_method
from semetric.evaluation.search_comparisons import Cosines, OfMethod, unknown_runs
from semetric.evaluation.unknowns import Unknowns
from semetric.grid import AnnotationGrid, Grid, Remarks
from semetric.model.formats import read_model
from semetric.pages.annotation_page import AnnotationPage, annotation_page
from semetric.pages.classification_page import ClassificationPage, classification_page
from semetric.pages.pictures import figures_in
from semetric.pages.report import Section, report_html
from semetric.pages.search_tables import retrieval_table, unknowns_table
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import OfDataset, OfFeature, OfSeed, Texts

MOST_LEAKS = 10


def run(
    manifests: Mapping[OfDataset, Manifest],
    splits: Mapping[OfSeed, Split],
    models: Mapping[OfDataset, Path],
    features: Mapping[OfFeature, Features],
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
) -> Texts:
    folders, sections = {folder.parts[-2:]: folder for folder in figures}, []
    for task, axes in (("classification", grid), ("annotation", annotation_grid)):
        for dataset in axes.datasets if axes else []:
            assert axes
            manifest, remark = manifests[OfDataset(dataset)], remarks[dataset]
            split = splits[OfSeed(dataset, str(axes.seeds[0]))]
            classifier, tagger, _ = read_model(str(models[OfDataset(dataset)]))
            page: ClassificationPage | AnnotationPage
            if isinstance(axes, Grid):
                assert classifier
                vectors = [
                    features[OfFeature(dataset, d.name)].vectors
                    for d in classifier.training.descriptors
                ]
                audit = next(path for path in audits if path.stem == dataset)
                page = classification_page(
                    predictions, axes, dataset, remark, classifier, manifest, vectors, audit
                )
                notices = class_notices(
                    table_of(manifest), split.test, axes.k, bool(axes.text_features)
                )
                placed = classifier.classes.notices + classifier.text_notices()
                more = [retrieval_table(predictions, cosines, axes, dataset)]
                more += [unknowns_table(unknown_runs(unknowns), dataset)] if unknowns else []
            else:
                assert tagger
                methods = by_method(annotations, dataset)
                page = annotation_page(methods, dataset, remark, tagger.method, manifest)
                notices, placed, more = tag_notices(table_of(manifest), split.test), [], []
            warn(*(f"{dataset}: {notice}" for notice in notices))
            section = Section(
                task=task,
                dataset=dataset,
                note=remark.note,
                seeds=len(axes.seeds),
                training=int((~split.test).sum()),
                test=int(split.test.sum()),
                skipped=manifest.skipped.tolist(),
                notices=[*manifest.notices, *placed, *notices, *manifest.leaks[:MOST_LEAKS]],
                figures=figures_in(folders[task, dataset]),
                page=page,
                further_tables=more,
            )
            sections.append(section)
    return Texts([report_html(sections)])
