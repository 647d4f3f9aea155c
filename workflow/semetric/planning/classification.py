"""The jobs of rules/classification.smk."""

from dataclasses import replace

from semetric.bundle import ROOT
from semetric.classification.recipe import Recipe
from semetric.grid import NO_MEASURE, OWN_K, TEXTLESS, Run
from semetric.planning import fingerprints
from semetric.planning.config import Classification
from semetric.planning.descriptors import DescriptorPlan
from semetric.planning.jobs import Inputs, Wildcards, job
from semetric.registry import METHODS


class ClassificationPlan:
    def __init__(self, descriptors: DescriptorPlan) -> None:
        self.descriptors = descriptors
        self.config, self.paths = descriptors.config, descriptors.paths

    @property
    def section(self) -> Classification:
        assert self.config.classification
        return self.config.classification

    def runs(self, dataset: str | None = None, controls: bool = False) -> list[Run]:
        if not self.config.classification:
            return []
        every = self.section.runs_and_controls() if controls else self.section.runs()
        return [run for run in every if dataset in (None, run.dataset)]

    def first_runs(self, dataset: str) -> list[Run]:
        """Those of the first seed, which the model is chosen from."""
        return [run for run in self.runs(dataset) if run.seed == str(self.section.seeds[0])]

    def first_split(self, w: Wildcards) -> str:
        return self.paths.split.format(dataset=w.dataset, seed=self.section.seeds[0])

    def unknown_runs(self) -> list[Run]:
        """Each method at the first k and measure."""
        if not self.config.classification:
            return []
        own = self.section
        return replace(own, methods=own.unknowns, measures=own.measures[:1], k=own.k[:1]).runs()

    def parts(self, w: Wildcards) -> list[str]:
        return self.descriptors.features(w.dataset, w.feature.split("+"), w.seed)

    def features(self, w: Wildcards) -> list[str]:
        is_fused = "+" in w.feature
        fused = self.paths.fused.format(dataset=w.dataset, feature=w.feature, seed=w.seed)
        return [fused] if is_fused else self.parts(w)

    def metric_inputs(self, w: Wildcards) -> Inputs:
        method, networks = METHODS[w.method], []
        if method.adapts and w.measure != NO_MEASURE and not w.measure.startswith(TEXTLESS):
            networks = [n for n in w.feature.split("+") if n in self.config.text_networks][:1]
        return {
            "classes": [self.paths.taxonomy.format(**w)] * (w.measure != NO_MEASURE),
            "features": [] if method.on_pca else self.features(w),
            "pca": [self.paths.pca.format(**w)] * method.on_pca,
            "text": [self.paths.label_text.format(dataset=w.dataset, feature=n) for n in networks],
            "text_features": self.descriptors.features(w.dataset, networks, w.seed),
        }

    def taxonomy_job(self, w: Wildcards) -> str:
        own = self.config.datasets[w.dataset]
        files = [
            path
            for path in (own.taxonomy, own.concepts, own.ic, own.descriptions)
            if path and path != "flat"
        ]
        wordnet = [] if own.taxonomy else sorted(map(str, ROOT.glob("data/wordnet/*.zip")))
        content = fingerprints.of_content(files + wordnet)
        return job(
            "classification.taxonomy",
            w,
            **own.taxonomy_keys,
            descriptions=own.descriptions,
            by_name=self.config.reads_text,
            content=content,
        )

    def pca_job(self, w: Wildcards) -> str:
        return job("classification.pca", w, components=self.section.pca)

    def metric_job(self, w: Wildcards) -> str:
        """Its recipe leaves out what only the vote depends on."""
        recipe = Recipe(training=self.section.training).for_run(Run(**w, k=OWN_K))
        entry = METHODS[w.method]
        return job("classification.metric", w, entry.code, recipe=recipe, entry=entry)

    def unknowns_job(self, w: Wildcards) -> str:
        run = next(r for r in self.unknown_runs() if all(getattr(r, n) == w[n] for n in dict(w)))
        entry = METHODS[w.method]
        return job(
            "classification.unknowns", w, entry.code, recipe=self.section.recipe.for_run(run)
        )

    def predictions_job(self, w: Wildcards) -> str:
        recipe = replace(self.section.recipe, pca=Recipe.pca).for_run(Run(**w))
        return job("classification.predictions", w, recipe=recipe)
