"""The jobs of rules/annotation.smk."""

from dataclasses import replace

from semetric.annotation.settings import Lsdm, TaggerRecipe
from semetric.grid import AnnotationRun
from semetric.planning.config import Annotation
from semetric.planning.descriptors import DescriptorPlan
from semetric.planning.jobs import Inputs, Wildcards, job
from semetric.registry import ANNOTATORS


class AnnotationPlan:
    def __init__(self, descriptors: DescriptorPlan) -> None:
        self.descriptors = descriptors
        self.config, self.paths = descriptors.config, descriptors.paths

    @property
    def section(self) -> Annotation:
        assert self.config.annotation
        return self.config.annotation

    def runs(self, dataset: str | None = None) -> list[AnnotationRun]:
        every = self.section.runs() if self.config.annotation else []
        return [run for run in every if dataset in (None, run.dataset)]

    def first_runs(self, dataset: str) -> list[AnnotationRun]:
        """Those of the first seed, which the model is chosen from."""
        return [run for run in self.runs(dataset) if run.seed == str(self.section.seeds[0])]

    def features(self, w: Wildcards) -> list[str]:
        return self.descriptors.features(w.dataset, self.section.features, w.seed)

    def learned_before(self, w: Wildcards) -> Inputs:
        entry = ANNOTATORS[w.method]
        parts = range(self.section.label_shards if entry.starts_from == "label" else 0)
        return {
            "neighbourhoods": [self.paths.neighbourhoods.format(**w)] * entry.on_pairs,
            "start": [self.paths.global_metric.format(**w)] * (entry.starts_from != "base"),
            "label_metrics": [self.paths.label_metrics.format(**w, part=part) for part in parts],
        }

    def neighbourhoods_job(self, w: Wildcards) -> str:
        return self._job("neighbourhoods", w, Lsdm(), ratio=TaggerRecipe.ratio)

    def global_metric_job(self, w: Wildcards) -> str:
        return self._job("global_metric", w, Lsdm(start=self.section.lsdm.start))

    def label_metrics_job(self, w: Wildcards) -> str:
        return self._job("label_metrics", w, self.section.lsdm)

    def annotations_job(self, w: Wildcards) -> str:
        return self._job("annotations", w, Lsdm())

    def _job(self, stage: str, w: Wildcards, lsdm: Lsdm, ratio: int | None = None) -> str:
        """Settings that a stage does not read keep their defaults, so they rerun nothing."""
        recipe = replace(
            self.section.recipe, seed=int(w.seed), lsdm=lsdm, ratio=ratio or self.section.ratio
        )
        more: dict[str, object] = {"features": self.section.features}
        code = []
        if stage == "label_metrics":
            more["parts"] = self.section.label_shards
        elif stage == "annotations":
            recipe, more["entry"] = replace(recipe, method=w.method), ANNOTATORS[w.method]
            code.append(ANNOTATORS[w.method].code)
        return job(f"annotation.{stage}", w, *code, recipe=recipe, **more)
