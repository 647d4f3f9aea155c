"""The jobs of rules/descriptors.smk, and where a feature's vectors are."""

from pathlib import Path

from semetric.bundle import ROOT
from semetric.dataset import lear
from semetric.dataset.imports import Import
from semetric.planning import fingerprints
from semetric.planning.images import ImagePlan
from semetric.planning.jobs import Inputs, Wildcards, job


class DescriptorPlan:
    def __init__(self, images: ImagePlan) -> None:
        self.images, self.config, self.paths = images, images.config, images.paths

    def import_of(self, dataset: str, feature: str) -> Import | None:
        """Where a feature's vectors are read from. None if they are computed from images."""
        if file := self.config.datasets[dataset].embeddings.get(feature):
            return Import(feature, file)
        folder = self.images.source(dataset).lear
        if (
            folder
            and any(Path(folder).glob("*_dictionary.txt"))
            and lear.feature_files(folder, feature)
        ):
            return Import(feature, folder, True, self.config.descriptor(feature).distance)
        return None

    def computed(self, dataset: str) -> list[str]:
        return [name for name in self.config.features(dataset) if not self.import_of(dataset, name)]

    def networks(self) -> list[str]:
        names = {name for dataset in self.config.used_datasets for name in self.computed(dataset)}
        return sorted(name for name in names if self.config.descriptor(name).model)

    def features(self, dataset: str, names: list[str], seed: int | str) -> list[str]:
        self.images.unpacked(dataset)
        return [self._features(dataset, name, seed) for name in names]

    def _features(self, dataset: str, feature: str, seed: int | str) -> str:
        if self.import_of(dataset, feature):
            return self.paths.imported.format(dataset=dataset, feature=feature)
        fit = "plain"
        if self.config.descriptor(feature).needs_codebook:
            fit = "given" if self.images.given_splits(dataset) else f"seed{seed}"
        return self.paths.features.format(dataset=dataset, feature=feature, fit=fit)

    def per_shard(self, template: str, w: Wildcards) -> list[str]:
        self.images.unpacked(w.dataset)
        shards = self.images.shards(w.dataset) if self.computed(w.dataset) else {}
        return [template.format(**w, shard=name) for name in shards]

    def environment(self, w: Wildcards) -> str:
        name = "deep" if self.config.descriptor(w.feature).model else "semetric"
        return str(ROOT / "envs" / f"{name}.yaml")

    def codebook_split(self, w: Wildcards) -> list[str]:
        seed = w.fit.removeprefix("seed")
        return [] if seed == "given" else [self.paths.split.format(**w, seed=seed)]

    def fitted_parts(self, w: Wildcards) -> Inputs:
        descriptor = self.config.descriptor(w.feature)
        return {
            "codebook": [self.paths.codebook.format(**w)] * descriptor.needs_codebook,
            "network": [self.paths.network.format(**w)] * bool(descriptor.model),
        }

    def network_job(self, w: Wildcards) -> str:
        descriptor = self.config.descriptor(w.feature)
        stamps = fingerprints.of_stamps(sorted(Path(descriptor.model).expanduser().glob("*")))
        return job("descriptors.network", w, descriptor=descriptor, stamps=stamps)

    def describing_job(self, stage: str, w: Wildcards) -> str:
        descriptor = self.config.descriptor(w.feature)
        return job(stage, w, descriptor.code, descriptor=descriptor, entry=descriptor.code)

    def imported_job(self, w: Wildcards) -> str:
        source = self.import_of(w.dataset, w.feature)
        stamps = fingerprints.of_stamps(source.files() if source else [])
        return job("descriptors.imported", w, source=source, stamps=stamps)
