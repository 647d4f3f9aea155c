"""The jobs of rules/images.smk."""

import os
from typing import Any

from semetric.dataset.listing import Listing, Source, list_items
from semetric.dataset.shards import shard_ids
from semetric.errors import InputError, named
from semetric.planning import fingerprints
from semetric.planning.config import Config
from semetric.planning.jobs import Wildcards, job
from semetric.planning.layout import Layout


class ImagePlan:
    def __init__(self, config: Config, paths: Layout) -> None:
        self.config, self.paths = config, paths
        self.checkpoints: Any = None  # Snakemake's, once the rules are loaded
        self._listings: dict[str, Listing] = {}
        self._shards: dict[str, dict[str, list[str]]] = {}

    def source(self, dataset: str) -> Source:
        own = self.config.datasets[dataset]
        root = self.paths.unpacked.format(dataset=dataset) if own.archive else ""
        images, manifest, lear = (
            p and os.path.join(root, p) for p in (own.images, own.manifest, own.lear)
        )
        return Source(images, manifest, lear, own.classes)

    def unpacked(self, dataset: str) -> list[str]:
        """The dataset's unpacked archive. Snakemake plans on from here once it exists."""
        if self.checkpoints is None or not self.config.datasets[dataset].archive:
            return []
        return list(self.checkpoints.unpack.get(dataset=dataset).output)

    def listing(self, dataset: str) -> Listing:
        self.unpacked(dataset)
        if dataset not in self._listings:
            try:
                found = list_items(self.source(dataset))
            except (InputError, OSError):
                if not self.config.datasets[dataset].archive:
                    raise
                found = Listing(
                    []
                )  # mid-run, this would be a traceback: the listing job reports it
            found.items = [item for item in found.items if not item.remove]
            self._listings[dataset] = found
        return self._listings[dataset]

    def given_splits(self, dataset: str) -> set[str]:
        return {item.split for item in self.listing(dataset).items} - {""}

    def has_test_images(self, dataset: str) -> bool:
        given = self.given_splits(dataset)
        return "test" in given if given else self.config.datasets[dataset].test_fraction > 0

    def shards(self, dataset: str) -> dict[str, list[str]]:
        """The paths in each."""
        if dataset not in self._shards:
            paths = {item.id: item.path for item in self.listing(dataset).items}
            shards = shard_ids(paths, self.config.shard_size).items()
            self._shards[dataset] = {name: [paths[i] for i in ids] for name, ids in shards}
        return self._shards[dataset]

    def require_usable(self) -> None:
        """Stop before any job on what is wrong with the datasets that are at hand."""
        from semetric.dataset import checks, table  # pandas, which a job's own Snakemake can spare

        for name in self.config.used_datasets:
            if not self.config.datasets[name].archive:
                items = table.as_table(self.listing(name).items)
                checks.require_usable(items, **self._needs(name), about=f"dataset {name}")

    def require_focus(self) -> None:
        section = self.config.classification
        if not section or any(self.config.datasets[name].archive for name in section.datasets):
            return
        labels = {item.label for name in section.datasets for item in self.listing(name).items}
        if unknown := [label for label in section.focus if label not in labels]:
            choices = named(sorted(labels), 40)
            raise InputError(
                f"classification.focus: no class {named(unknown)}. Choose from: {choices}"
            )

    def unpack_job(self, w: Wildcards) -> str:
        return job("images.unpack", w, **vars(self.config.datasets[w.dataset].archive))

    def listing_job(self, w: Wildcards) -> str:
        found = self.listing(w.dataset)
        digest = fingerprints.digest(
            [*found.items, found.notices, found.imageless, found.keyword_parents]
        )
        source = self.source(w.dataset)
        return job("images.listing", w, source=source, digest=digest, **self._needs(w.dataset))

    def inspection_job(self, w: Wildcards) -> str:
        digest = fingerprints.of_stamps(self.shards(w.dataset)[w.shard])
        return job("images.inspection", w, source=self.source(w.dataset), digest=digest)

    def manifest_job(self, w: Wildcards) -> str:
        own, needs = self.config.datasets[w.dataset], self._needs(w.dataset)
        tree = own.taxonomy if "annotation" in needs["tasks"] and own.taxonomy != "flat" else None
        keywords = {
            "keyword_taxonomy": tree,
            "content": fingerprints.of_content(filter(None, [tree])),
        }
        return job("images.manifest", w, skip_unreadable=own.skip_unreadable, **needs, **keywords)

    def split_job(self, w: Wildcards) -> str:
        return job("images.split", w, test_fraction=self.config.datasets[w.dataset].test_fraction)

    def _needs(self, dataset: str) -> Any:
        tested = self.config.datasets[dataset].test_fraction > 0
        return {"tasks": list(self.config.sections(dataset)), "tested": tested}
