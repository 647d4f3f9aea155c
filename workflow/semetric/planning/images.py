"""The jobs of rules/images.smk."""

import os
from pathlib import Path
from typing import Any

from semetric.dataset.columns import Columns
from semetric.dataset.sources import lear
from semetric.dataset.sources.listing import Listing, Source, list_items
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, named
from semetric.planning import fingerprints
from semetric.planning.config import Config
from semetric.planning.jobs import Wildcards, job
from semetric.planning.layout import Layout
from semetric.planning.listing import ListedDataset, Summary
from semetric.stages.images.listings import ListingFiles
from semetric.storage.records import read_artifact


class ImagePlan:
    def __init__(self, config: Config, paths: Layout) -> None:
        self.config, self.paths = config, paths
        self.checkpoints: Any = None  # Snakemake's, once the rules are loaded
        self.is_in_job = False  # in a cluster job's own Snakemake
        self.listed: dict[str, ListedDataset] = {}
        self._summaries: dict[str, Summary] = {}

    def source(self, dataset: str) -> Source:
        own = self.config.datasets[dataset]
        root = self.paths.unpacked.format(dataset=dataset) if own.archive else ""
        images, manifest, in_lear = (
            p and os.path.join(root, p) for p in (own.images, own.manifest, own.lear)
        )
        labels = "folders" if "classification" in self.config.sections(dataset) else "keywords"
        return Source(
            images, manifest, in_lear, own.classes, labels, TableOptions.of(own.columns, own.ranks)
        )

    def is_imported(self, dataset: str, feature: str) -> bool:
        if feature in self.config.datasets[dataset].embeddings:
            return True
        folder = self.source(dataset).lear
        return bool(
            folder
            and any(Path(folder).glob("*_dictionary.txt"))
            and lear.feature_files(folder, feature)
        )

    def unpacked(self, dataset: str) -> list[str]:
        """The dataset's unpacked archive. Snakemake plans on from here once it exists."""
        if self.checkpoints is None or not self.config.datasets[dataset].archive:
            return []
        return list(self.checkpoints.unpack.get(dataset=dataset).output)

    def summary(self, dataset: str) -> Summary:
        self.unpacked(dataset)
        return self._summary(dataset)

    def _summary(self, dataset: str) -> Summary:
        if not self.is_in_job:
            return self.dataset(dataset).summary
        if dataset not in self._summaries:
            file = ListingFiles(self.paths.listings, dataset).summary
            self._summaries[dataset] = read_artifact(file, Summary)
        return self._summaries[dataset]

    def known_summaries(self, dataset: str | None) -> list[Summary]:
        """Of that dataset or of all, less those in an archive that is yet to be unpacked."""
        return [
            self._summary(name)
            for name in ([dataset] if dataset else self.config.used_datasets)
            if name in self.listed
            or (self.is_in_job and os.path.exists(ListingFiles(self.paths.listings, name).summary))
        ]

    def dataset(self, name: str) -> ListedDataset:
        if name not in self.listed:
            try:
                self.listed[name] = self._listed(name, list_items(self.source(name)))
                self._require_usable(name)
            except (InputError, OSError) as error:
                if not self.config.datasets[name].archive:
                    raise
                # Mid-run, this would be a traceback: the manifest job reports it.
                self.listed[name] = self._listed(name, Listing([]))
                self.listed[name].refuse(str(error))
        return self.listed[name]

    def _listed(self, dataset: str, found: Listing) -> ListedDataset:
        own = self.config.datasets[dataset]
        is_unseen = all(self.is_imported(dataset, name) for name in self.config.features(dataset))
        return ListedDataset(
            found,
            own.manifest or dataset,
            ListingFiles(self.paths.listings, dataset),
            lambda shard: self.paths.kept_inspection.format(dataset=dataset, shard=shard),
            None if is_unseen else self.config.shard_size,
            own.test_fraction,
        )

    def given_splits(self, dataset: str) -> list[str]:
        return self.summary(dataset).splits

    def has_test_images(self, dataset: str) -> bool:
        given = self.given_splits(dataset)
        return "test" in given if given else self.config.datasets[dataset].test_fraction > 0

    def per_shard(self, template: str, w: Wildcards) -> list[str]:
        return [template.format(**w, shard=name) for name, _ in self.summary(w.dataset).shards]

    def shard_version(self, w: Wildcards) -> str:
        return self.summary(w.dataset).shard_versions[w.shard]

    def require_usable(self) -> None:
        """Stop before any job on what is wrong with the datasets that are at hand."""
        for name in self.config.used_datasets:
            if not self.config.datasets[name].archive:
                self.dataset(name)

    def _require_usable(self, dataset: str) -> None:
        from semetric.dataset import checks, table  # pandas, which a job's own Snakemake can spare

        items = table.table_of(Columns.of(**self.listed[dataset].columns))
        checks.require_usable(items, **self._needs(dataset), about=f"dataset {dataset}")
        self.require_test_images(dataset, set(items["split"]))

    def require_test_images(self, dataset: str, splits: set[str]) -> None:
        """Without them, runs are scored on validation images, which an adapted network sees."""
        features = map(self.config.descriptor, self.config.features(dataset))
        is_tested = "test" in splits if any(splits) else self.config.datasets[dataset].test_fraction
        if not is_tested and (adapted := [d.name for d in features if d.needs_adapting]):
            raise InputError(
                f"dataset {dataset}: {named(adapted)} can be compared only on test images. "
                "Give a test split or a `test_fraction`, or use `semetric fit`"
            )

    def require_focus(self) -> None:
        section = self.config.classification
        if not section or any(self.config.datasets[name].archive for name in section.datasets):
            return
        datasets = section.datasets if section.focus else []
        labels = {label for name in datasets for label in self.dataset(name).columns["labels"]}
        if unknown := [label for label in section.focus if label not in labels]:
            choices = named(sorted(labels), 40)
            raise InputError(
                f"classification.focus: no class {named(unknown)}. Choose from: {choices}"
            )

    def unpack_job(self, w: Wildcards) -> str:
        return job("images.unpack", w, **vars(self.config.datasets[w.dataset].archive))

    def inspection_job(self, w: Wildcards) -> str:
        return job("images.inspection", w, version=self.shard_version(w))

    def manifest_job(self, w: Wildcards) -> str:
        own, needs = self.config.datasets[w.dataset], self._needs(w.dataset)
        keys = own.taxonomy_keys if "annotation" in needs["tasks"] else {}
        tree = keys.get("taxonomy") if own.taxonomy != "flat" else None
        return job(
            "images.manifest",
            w,
            version=self.summary(w.dataset).version,
            skip_unreadable=own.skip_unreadable,
            **needs,
            keyword_taxonomy=keys,
            content=fingerprints.of_content(filter(None, [tree])),
        )

    def split_job(self, w: Wildcards) -> str:
        return job("images.split", w, test_fraction=self.config.datasets[w.dataset].test_fraction)

    def training_pictures(self, dataset: str) -> str:
        """A digest of all that decides which pictures are for training, and not of their paths."""
        summary = self.summary(dataset)
        deciding = ["ids", "splits"] if summary.splits else ["ids", "labels", "group_names"]
        fraction = 0 if summary.splits else self.config.datasets[dataset].test_fraction
        stages = (f"stages.images.{name}" for name in ("inspection", "manifest", "split"))
        columns = [summary.columns[name] for name in deciding]
        return fingerprints.digest(
            [columns, summary.shards, fraction, fingerprints.of_code(*stages)]
        )

    def _needs(self, dataset: str) -> Any:
        tested = self.config.datasets[dataset].test_fraction > 0
        return {"tasks": list(self.config.sections(dataset)), "tested": tested}
