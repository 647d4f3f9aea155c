"""The jobs of rules/descriptors.smk, and where a feature's vectors are."""

import re
from pathlib import Path

from semetric import registry
from semetric.dataset.embeddings.imports import Import
from semetric.planning import fingerprints
from semetric.planning.config import plain_network
from semetric.planning.images import ImagePlan
from semetric.planning.jobs import Wildcards, job


class DescriptorPlan:
    def __init__(self, images: ImagePlan) -> None:
        self.images, self.config, self.paths = images, images.config, images.paths

    def import_of(self, dataset: str, feature: str) -> Import | None:
        """Where a feature's vectors are read from. None if they are computed from images."""
        if not self.images.is_imported(dataset, feature):
            return None
        if file := self.config.datasets[dataset].embeddings.get(feature):
            return Import(feature, file)
        folder = str(self.images.source(dataset).lear)
        return Import(feature, folder, True, self.config.descriptor(feature).distance)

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
        fit, descriptor = "plain", self.config.descriptor(feature)
        if descriptor.needs_codebook and self.images.given_splits(dataset):
            fit = "given"
        elif descriptor.needs_codebook or descriptor.needs_adapting:
            fit = f"seed{seed}"
        return self.paths.features.format(dataset=dataset, feature=feature, fit=fit)

    def pattern(self, networks: bool) -> str:
        """Matches the names of the networks, or all others."""
        names = {*registry.DESCRIPTORS, *self.config.descriptors}
        own = [name for name in names if bool(self.config.descriptor(name).model) == networks]
        return "|".join(map(re.escape, sorted(own)))

    def shards(self, w: Wildcards) -> list[str]:
        name = self._passes(w.dataset).get(w.feature, w.feature)
        return self.images.per_shard(self.paths.descriptors.replace("{feature}", name), w)

    def _passes(self, dataset: str) -> dict[str, str]:
        """For each by-product of a pass, the plain network whose job computes it too."""
        every = list(map(self.config.descriptor, self.computed(dataset)))
        pairs = ((own, plain_network(own, every)) for own in every if own.is_by_product)
        return {own.name: plain.name for own, plain in pairs if plain and plain.dtype == own.dtype}

    def split(self, w: Wildcards) -> list[str]:
        seed = w.fit.removeprefix("seed")
        return [] if seed == "given" else [self.paths.split.format(**w, seed=seed)]

    def classes(self, w: Wildcards) -> list[str]:
        """As in `fit`, a network that learns from the classes serves the keywords too."""
        has_classes = "classification" in self.config.sections(w.dataset)
        return [self.paths.taxonomy.format(**w)] * has_classes

    def frozen(self, w: Wildcards) -> list[str]:
        """The parts that it is first fused with. As in `fit`, they tell the look-alikes."""
        fused = (
            name.split("+") if task == "classification" else section.features
            for task, section in self.config.sections(w.dataset).items()
            for name in section.features
        )
        parts = next((own for own in fused if w.feature in own), [])
        names = [name for name in parts if not self.config.descriptor(name).needs_adapting]
        return self.features(w.dataset, names, w.fit.removeprefix("seed"))

    def adapted(self, w: Wildcards) -> list[str]:
        is_adapted = self.config.descriptor(w.feature).needs_adapting
        return [self.paths.adapted_network.format(**w)] * is_adapted

    def codebook(self, w: Wildcards) -> list[str]:
        return [self.paths.codebook.format(**w)] * self.config.descriptor(w.feature).needs_codebook

    def network(self, w: Wildcards) -> list[str]:
        is_network = bool(self.config.descriptor(w.feature).model)
        return self.adapted(w) or [self.paths.network.format(**w)] * is_network

    def network_job(self, w: Wildcards) -> str:
        descriptor = self.config.descriptor(w.feature)
        content = self._content(sorted(Path(descriptor.model).expanduser().glob("*")))
        text = {"planned_with_text": w.feature in self.config.text_networks}
        return job("descriptors.network", w, descriptor=descriptor, content=content, **text)

    def codebook_job(self, w: Wildcards) -> str:
        pictures = self.images.training_pictures(w.dataset)
        return self._describing("codebook", w, pictures=pictures, untracked=["manifest", "split"])

    def descriptors_job(self, w: Wildcards) -> str:
        version, passes = self.images.shard_version(w), self._passes(w.dataset)
        inner = [self.config.descriptor(name) for name in passes if passes[name] == w.feature]
        return self._describing("descriptors", w, version=version, inner=inner)

    def _describing(self, stage: str, w: Wildcards, **more: object) -> str:
        descriptor = self.config.descriptor(w.feature)
        return job(f"descriptors.{stage}", w, descriptor.code, descriptor=descriptor, **more)

    def imported_files(self, w: Wildcards) -> list[Path]:
        source = self.import_of(w.dataset, w.feature)
        return source.files() if source else []

    def imported_job(self, w: Wildcards) -> str:
        source, files = self.import_of(w.dataset, w.feature), self.imported_files(w)
        return job("descriptors.imported", w, source=source, content=self._content(files))

    def _content(self, files: list[Path]) -> str:
        memory = f"{self.paths.listings}/.checksums"
        return fingerprints.of_large_files(files, memory) if files else ""
