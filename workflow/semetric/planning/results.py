"""The jobs of rules/results.smk."""

from dataclasses import replace
from typing import NamedTuple

from semetric.bundle import PACKAGE, ROOT
from semetric.grid import BASELINE, Remarks
from semetric.planning import fingerprints
from semetric.planning.annotation import AnnotationPlan
from semetric.planning.classification import ClassificationPlan
from semetric.planning.descriptors import DescriptorPlan
from semetric.planning.jobs import Inputs, Wildcards, filled, job
from semetric.registry import METHODS


class ResultPlan:
    def __init__(
        self,
        descriptors: DescriptorPlan,
        classification: ClassificationPlan,
        annotation: AnnotationPlan,
    ) -> None:
        self.descriptors, self.config, self.paths = (
            descriptors,
            descriptors.config,
            descriptors.paths,
        )
        self.classification, self.annotation = classification, annotation

    def predictions(self, dataset: str | None = None, controls: bool = False) -> list[str]:
        self._await_archives(dataset)
        return filled(self.paths.predictions, self.classification.runs(dataset, controls))

    def cosines(self) -> list[str]:
        return filled(self.paths.cosine, self.classification.runs())

    def unknowns(self) -> list[str]:
        self._await_archives()
        return filled(self.paths.unknowns, self.classification.unknown_runs())

    def annotations(self, dataset: str | None = None) -> list[str]:
        self._await_archives(dataset)
        return filled(self.paths.annotations, self.annotation.runs(dataset))

    def dataset_inputs(self, w: Wildcards) -> Inputs:
        self._await_archives()
        runs: list[NamedTuple] = [*self.classification.runs(), *self.annotation.runs()]
        return {
            "manifests": filled(self.paths.manifest, runs),
            "splits": filled(self.paths.split, runs),
        }

    def model_inputs(self, w: Wildcards) -> Inputs:
        """Everything that the model is chosen and built from."""
        paths, runs = self.paths, self.classification.first_runs(w.dataset)
        tagged, features = self.annotation.first_runs(w.dataset), []
        if tagged:
            features = self.annotation.features(tagged[0])
        return {
            "split": filled(paths.split, runs),
            "classes": filled(paths.taxonomy, runs),
            "features": self._first_features(w.dataset),
            "pcas": filled(paths.pca, (run for run in runs if METHODS[run.method].on_pca)),
            "metrics": filled(paths.metric, runs),
            "predictions": filled(paths.predictions, runs),
            "tagger_split": filled(paths.split, tagged),
            "tagger_features": features,
            "annotations": filled(paths.annotations, tagged),
        }

    def figure_inputs(self, w: Wildcards) -> Inputs:
        of_model, measures = self.model_inputs(w), self.classification.section.measures
        return {name: of_model[name] for name in ("split", "features", "metrics")} | {
            "predictions": self.predictions(w.dataset),
            "similarities": [self.paths.similarity.format(**w, measure=m) for m in measures],
        }

    def report_inputs(self, w: Wildcards) -> Inputs:
        paths, runs, tagged = self.paths, self.classification.runs(), self.annotation.runs()
        methods, datasets = {run.method for run in tagged}, self.config.used_datasets
        names = (
            ["datasets"]
            + ["classification", "semantics", "retrieval"] * bool(runs)
            + ["unknowns"] * bool(self.unknowns())
            + ["annotation"] * bool(tagged)
            + ["gains"] * (len(methods) > 1 and BASELINE in methods)
        )
        figures = filled(paths.figures("classification"), runs)
        firsts = (run for name in datasets for run in self.annotation.first_runs(name)[:1])
        return self.dataset_inputs(w) | {
            "models": filled(paths.model, [*runs, *tagged]),
            "features": [path for name in datasets for path in self._first_features(name)],
            "tagger_features": [path for run in firsts for path in self.annotation.features(run)],
            "predictions": self.predictions(controls=True),
            "annotations": self.annotations(),
            "cosines": self.cosines(),
            "unknowns": self.unknowns(),
            "audits": filled(paths.audit, [*runs, *tagged]),
            "figures": figures + filled(paths.figures("annotation"), tagged),
            "tables": [p for name in names for p in paths.table(name)]
            + filled(paths.concept_table, runs)
            + filled(paths.class_table, runs)
            + filled(paths.keyword_table, tagged),
        }

    def model_job(self, w: Wildcards) -> str:
        recipe = tagger_recipe = None
        if self.classification.runs(w.dataset):
            recipe = self.classification.section.recipe
        if self.annotation.runs(w.dataset):
            section = self.annotation.section
            tagger_recipe = replace(section.recipe, seed=section.seeds[0])
        # The order of the runs settles a tie.
        order = [*self.classification.first_runs(w.dataset), *self.annotation.first_runs(w.dataset)]
        return job(
            "results.model",
            w,
            recipe=recipe,
            tagger_recipe=tagger_recipe,
            order=fingerprints.digest(order),
        )

    def classification_job(self, stage: str, w: Wildcards, **more: object) -> str:
        return self._shown(stage, w, grid=self.classification.section.grid, **more)

    def annotation_job(self, stage: str, w: Wildcards) -> str:
        return self._shown(stage, w, grid=self.annotation.section.grid)

    def both_tasks_job(self, stage: str, w: Wildcards, **more: object) -> str:
        classification, annotation = self.config.classification, self.config.annotation
        grids = {
            "grid": classification and classification.grid,
            "annotation_grid": annotation and annotation.grid,
        }
        return self._shown(stage, w, **grids, **more)

    def report_job(self, w: Wildcards) -> str:
        section = self.config.classification
        templates = fingerprints.of_content(sorted(PACKAGE.glob("pages/**/templates/*")))
        focus = section.focus if section else []
        as_run = {"config": self.config.text, "results": self.paths.output}
        return self.both_tasks_job("report", w, focus=focus, templates=templates, **as_run)

    def _shown(self, stage: str, w: Wildcards, **parameters: object) -> str:
        remarks = {
            name: Remarks(
                own.note, own.published, not self.descriptors.images.has_test_images(name)
            )
            for name, own in self.config.datasets.items()
            if name in self.config.used_datasets and name == w.get("dataset", name)
            if "annotation_grid" in parameters
            or name in getattr(parameters["grid"], "datasets", [])
        }
        content = fingerprints.of_content(sorted(ROOT.glob("data/published/*.csv")))
        return job(f"results.{stage}", w, **parameters, remarks=remarks, content=content)

    def _first_features(self, dataset: str) -> list[str]:
        """Fused ones, and their parts."""
        plan = self.classification
        runs = {run.feature: run for run in plan.first_runs(dataset)}.values()
        return list(dict.fromkeys(p for run in runs for p in plan.features(run) + plan.parts(run)))

    def _await_archives(self, dataset: str | None = None) -> None:
        """A table's remarks depend on the listings."""
        for name in [dataset] if dataset else self.config.used_datasets:
            self.descriptors.images.unpacked(name)
