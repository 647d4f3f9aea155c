"""What the rules ask about a config: which inputs a job has, and which parameters."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from semetric import grid, registry
from semetric.bundle import PACKAGE, ROOT
from semetric.dataset import lear
from semetric.dataset.listing import Item
from semetric.dataset.shards import shard_ids
from semetric.errors import InputError
from semetric.planning import fingerprints
from semetric.planning.config import SOURCES, Config, descriptor, features_of, tasks
from semetric.planning.layout import Layout
from semetric.stages.listing import usable_items

Wildcards = Any


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.paths = config, Layout(config["output"])
        self.classification = config.get("classification", {})
        self.annotation = config.get("annotation", {})
        self.datasets = [name for name in config["datasets"] if features_of(config, name)]
        self.checkpoints: Any = None  # Snakemake's, once the rules are loaded
        self._items: dict[str, dict[str, Item]] = {}
        self._shards: dict[str, dict[str, list[str]]] = {}

    def job(self, stage: str, wildcards: Wildcards, *code: str, **parameters: Any) -> str:
        """A stage's parameters as JSON, with a fingerprint of the code that it will run."""
        fingerprint = fingerprints.of_code(f"stages.{stage}", *code)
        return json.dumps({"stage": stage, **dict(wildcards), **parameters, "code": fingerprint})

    def targets(self) -> list[str]:
        return [self.paths.report, *(self.paths.model.format(dataset=d) for d in self.datasets)]

    def tasks_of(self, dataset: str) -> list[str]:
        return [task for task in tasks(self.config) if dataset in self.config[task]["datasets"]]

    # Images

    def source(self, dataset: str) -> Config:
        """The keys that say which images the dataset has."""
        settings = self.config["datasets"][dataset]
        root = self.paths.unpacked.format(dataset=dataset) if "archive" in settings else ""
        source = {key: os.path.join(root, settings[key]) for key in SOURCES if key in settings}
        return source | {key: settings[key] for key in ["classes"] if key in settings}

    def unpacked(self, wildcards: Wildcards) -> list[str]:
        """The dataset's unpacked archive. Snakemake plans on from here once it exists."""
        if self.checkpoints is None or "archive" not in self.config["datasets"][wildcards.dataset]:
            return []
        return list(self.checkpoints.unpack.get(dataset=wildcards.dataset).output)

    def items(self, dataset: str) -> dict[str, Item]:
        if dataset not in self._items:
            try:
                items = usable_items(dataset, self.source(dataset), self.tasks_of(dataset))
            except (InputError, OSError):
                if "archive" not in self.config["datasets"][dataset]:
                    raise
                items = []  # mid-run, this would be a traceback: the listing job reports it
            self._items[dataset] = {item.id: item for item in items}
        return self._items[dataset]

    def listing(self, wildcards: Wildcards) -> str:
        self.unpacked(wildcards)
        source, items = self.source(wildcards.dataset), self.items(wildcards.dataset)
        tasks, digest = self.tasks_of(wildcards.dataset), fingerprints.digest(items.values())
        return self.job("listing", wildcards, source=source, tasks=tasks, digest=digest)

    def shards(self, dataset: str) -> dict[str, list[str]]:
        if dataset not in self._shards:
            self._shards[dataset] = shard_ids(self.items(dataset), self.config["shard_size"])
        return self._shards[dataset]

    def inspecting(self, wildcards: Wildcards) -> str:
        self.unpacked(wildcards)
        items, members = self.items(wildcards.dataset), self.shards(wildcards.dataset)
        digest = fingerprints.of_stamps(items[name].path for name in members[wildcards.shard])
        return self.job(
            "inspection", wildcards, source=self.source(wildcards.dataset), digest=digest
        )

    def per_shard(self, template: str, wildcards: Wildcards) -> list[str]:
        self.unpacked(wildcards)
        if not self.needs_images(wildcards.dataset):
            return []
        return [template.format(**wildcards, shard=name) for name in self.shards(wildcards.dataset)]

    # Features

    def needs_images(self, dataset: str) -> bool:
        return not all(self.import_of(dataset, f) for f in features_of(self.config, dataset))

    def import_of(self, dataset: str, feature: str) -> Config:
        """Where a feature's vectors are read from. Empty if they are computed from images."""
        if file := self.config["datasets"][dataset].get("embeddings", {}).get(feature):
            stamps = fingerprints.of_stamps([file, Path(file).with_suffix(".ids.txt")])
            return {"file": file, "distance": "l2", "stamps": stamps}
        folder = self.source(dataset).get("lear")
        is_there = folder and any(Path(folder).glob("*_dictionary.txt"))
        if is_there and (files := lear.feature_files(str(folder), feature)):
            distance = registry.DESCRIPTORS[feature].distance
            return {"lear": folder, "distance": distance, "stamps": fingerprints.of_stamps(files)}
        return {}

    def descriptor(self, wildcards: Wildcards) -> Config:
        return descriptor(self.config, wildcards.feature)

    def describing(self, stage: str, wildcards: Wildcards) -> str:
        spec = self.descriptor(wildcards)
        return self.job(stage, wildcards, spec["code"], descriptor=spec)

    def networks(self) -> list[str]:
        return sorted(
            {
                feature
                for dataset in self.datasets
                for feature in features_of(self.config, dataset)
                if "model" in descriptor(self.config, feature)["settings"]
                and not self.import_of(dataset, feature)
            }
        )

    def environment(self, wildcards: Wildcards) -> str:
        name = "deep" if "model" in self.descriptor(wildcards)["settings"] else "semetric"
        return str(ROOT / "envs" / f"{name}.yaml")

    def network_source(self, wildcards: Wildcards) -> Config:
        model = self.descriptor(wildcards)["settings"]["model"]
        files = sorted(Path(model).expanduser().glob("*"))
        return {"model": model, "stamps": fingerprints.of_stamps(files)}

    def descriptor_aids(self, wildcards: Wildcards) -> list[str]:
        settings = self.descriptor(wildcards)["settings"]
        aids = {"words": self.paths.codebook, "model": self.paths.network}
        return [path.format(**wildcards) for key, path in aids.items() if key in settings]

    def codebook_split(self, wildcards: Wildcards) -> list[str]:
        seed = wildcards.fit.removeprefix("seed")
        return [] if seed == "given" else [self.paths.split.format(**wildcards, seed=seed)]

    def features(self, wildcards: Wildcards, names: list[str] | None = None) -> list[str]:
        self.unpacked(wildcards)
        names = names or [wildcards.feature]
        return [self._feature(wildcards.dataset, name, wildcards.seed) for name in names]

    def _feature(self, dataset: str, feature: str, seed: int | str) -> str:
        if self.import_of(dataset, feature):
            return self.paths.imported.format(dataset=dataset, feature=feature)
        fit = "plain"
        if "words" in descriptor(self.config, feature)["settings"]:
            first = next(iter(self.items(dataset).values()), None)
            fit = "given" if first and first.split else f"seed{seed}"
        return self.paths.features.format(dataset=dataset, feature=feature, fit=fit)

    # Classification

    def taxonomy_source(self, dataset: str) -> Config:
        settings = self.config["datasets"][dataset]
        source = {k: settings[k] for k in ("taxonomy", "concepts", "within", "ic") if k in settings}
        files = [path for key, path in source.items() if key != "within" and path != "flat"]
        draft = f"{self.paths.output}/{dataset}-concepts.csv"
        return source | {"draft": draft, "content": fingerprints.of_content(files)}

    def metric_inputs(self, wildcards: Wildcards) -> list[str]:
        on_pca = registry.METHODS[wildcards.method].on_pca
        vectors = [self.paths.pca.format(**wildcards)] if on_pca else self.features(wildcards)
        if wildcards.measure == grid.NO_MEASURE:
            return vectors
        measure = wildcards.measure.removeprefix(grid.SHUFFLED)
        return [*vectors, self.paths.similarity.format(dataset=wildcards.dataset, measure=measure)]

    def learning(self, wildcards: Wildcards) -> str:
        method = registry.METHODS[wildcards.method]
        settings = self.classification["training"] if method.trains else {}
        return self.job("metric", wildcards, method.code, learner=method.code, settings=settings)

    def decision(self, method: str) -> str:
        return registry.METHODS[method].decision or self.classification["decision"]

    def per_run(self, template: str, controls: bool = False, **only: Any) -> list[str]:
        """The template filled in for each classification run that matches `only`."""
        if not self.classification:
            return []
        every = (grid.runs_and_controls if controls else grid.runs)(self.classification)
        runs = (run._asdict() for run in every)
        return _filled(template, [r for r in runs if all(r[k] == str(v) for k, v in only.items())])

    # Annotation

    def corpus(self, wildcards: Wildcards) -> list[str]:
        shared = [path.format(**wildcards) for path in (self.paths.manifest, self.paths.split)]
        return [*shared, *self.features(wildcards, self.annotation["features"])]

    def learned_before(self, wildcards: Wildcards) -> list[str]:
        start = registry.ANNOTATORS[wildcards.method].starts_from
        parts = range(self.annotation["label_shards"] if start == "label" else 0)
        shards = [self.paths.label_metrics.format(**wildcards, part=part) for part in parts]
        return [] if start == "base" else [self.paths.global_metric.format(**wildcards), *shards]

    def annotating(self, stage: str, wildcards: Wildcards, *keys: str, **more: Any) -> str:
        settings = {key: self.annotation[key] for key in ("features", "root", *keys)} | more
        if stage != "annotations":
            return self.job(stage, wildcards, **settings)
        code = registry.ANNOTATORS[wildcards.method].code
        return self.job(stage, wildcards, code, annotator=code, **settings)

    def per_annotation(self, template: str, **only: Any) -> list[str]:
        axes = {axis: self.annotation.get(f"{axis}s", []) for axis in ("dataset", "method", "seed")}
        axes |= {axis: [v for v in axes[axis] if v == value] for axis, value in only.items()}
        runs = [
            {"dataset": dataset, "method": method, "seed": seed}
            for dataset in axes["dataset"]
            for method in axes["method"]
            for seed in axes["seed"]
        ]
        return _filled(template, runs)

    # Results

    def first_seed_inputs(self, wildcards: Wildcards, task: str) -> list[str]:
        """Everything that a model of this task is chosen and built from."""
        paths, dataset = self.paths, wildcards.dataset
        if task not in self.tasks_of(dataset):
            return []
        self.unpacked(wildcards)
        seed = self.first_seeds(dataset)[task]
        only = {"dataset": dataset, "seed": seed}
        inputs = [self._feature(dataset, name, seed) for name in self.config[task]["features"]]
        inputs += _filled(paths.manifest, [only]) + _filled(paths.split, [only])
        if task == "annotation":
            return inputs + self.per_annotation(paths.annotations, **only)
        for method in self.classification["methods"]:
            if registry.METHODS[method].on_pca:
                inputs += self.per_run(paths.pca, method=method, **only)
        templates = paths.taxonomy, paths.metric, paths.predictions
        return inputs + [path for t in templates for path in self.per_run(t, **only)]

    def first_seeds(self, dataset: str) -> dict[str, int]:
        return {task: self.config[task]["seeds"][0] for task in self.tasks_of(dataset)}

    def tables(self) -> list[str]:
        names = tasks(self.config) + ["semantics"] * bool(self.classification)
        concepts = self.per_run(self.paths.concept_table)
        return [path for name in names for path in self.paths.table(name)] + concepts

    def report_inputs(self) -> list[str]:
        paths = self.paths
        shared = paths.manifest, paths.split, paths.model
        classified = *shared, paths.taxonomy, paths.figures("classification")
        annotated = *shared, paths.annotations, paths.figures("annotation")
        inputs = self.tables() + self.per_run(paths.predictions, controls=True)
        inputs += [path for template in classified for path in self.per_run(template)]
        inputs += [path for template in annotated for path in self.per_annotation(template)]
        return list(dict.fromkeys(inputs))

    def presentation(self, *task_names: str) -> Config:
        """What tables and the report show: the grid's axes, and each dataset's remarks."""
        shown = ("datasets", "features", "methods", "measures", "k", "seeds", "controls", "backoff")
        sections = {
            task: {key: value for key, value in self.config.get(task, {}).items() if key in shown}
            for task in task_names or tasks(self.config)
        }
        remarks = {
            name: {key: settings[key] for key in ("note", "published") if key in settings}
            for name, settings in self.config["datasets"].items()
        }
        files = sorted([*ROOT.glob("data/published/*.csv"), *PACKAGE.glob("pages/templates/*")])
        return sections | {"remarks": remarks, "files": fingerprints.of_content(files)}


def _filled(template: str, runs: list[Mapping[str, Any]] | list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(template.format(**run) for run in runs))
