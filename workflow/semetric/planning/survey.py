"""The planner's one look at a dataset, which it leaves in files for the jobs."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset import items
from semetric.dataset.images.ledger import Ledger, stamp
from semetric.dataset.shards import shard_rows
from semetric.errors import InputError
from semetric.planning.fingerprints import digest, of_texts
from semetric.stages.images.survey import DueJob, Listing, Shard, SurveyFiles
from semetric.storage.hdf5 import texts
from semetric.storage.records import read_artifact, write_artifact


@dataclass(frozen=True)
class Summary:
    """All that rules need to know. A cluster job's own Snakemake reads it, and lists nothing."""

    version: str
    columns: dict[str, str]  # a digest of each
    rows: int
    test_rows: int
    classes: int
    keywords: int
    splits: list[str]
    shards: list[tuple[str, str]]  # names and versions

    @cached_property
    def shard_versions(self) -> dict[str, str]:
        return dict(self.shards)


class Survey:
    def __init__(
        self, found: items.Listing, files: SurveyFiles, shard_size: int | None, test_fraction: float
    ) -> None:
        """Without `shard_size`, no image is needed."""
        kept = [item for item in found.items if not item.remove]
        columns = {
            f"{name}s": list(map(attrgetter(name), kept))
            for name in ("id", "path", "label", "split")
        }
        columns["group_names"] = [item.group for item in kept]
        columns["tags"] = ["|".join(item.tags) for item in kept]
        self.digests = {name: of_texts(column) for name, column in columns.items()}
        more = found.notices, found.imageless, found.keyword_parents
        self.listing = Listing(
            digest([self.digests, *more]),
            **{name: texts(column) for name, column in columns.items()},  # type: ignore[arg-type]
            notices=found.notices,
            imageless=found.imageless,
            keyword_parents=found.keyword_parents,
        )
        self.keywords = len({word for item in kept for word in item.tags})
        self.files, self.shard_size, self.test_fraction = files, shard_size, test_fraction
        self._new_shards: set[str] = set()
        self._published: set[str] = set()

    def refuse(self, problem: str) -> None:
        self.listing = replace(self.listing, problem=problem, version=digest([problem]))
        self.shard_size = None

    @cached_property
    def rows(self) -> dict[str, np.ndarray]:
        """Of each shard."""
        return shard_rows(self.listing.ids, self.shard_size) if self.shard_size else {}

    @cached_property
    def summary(self) -> Summary:
        own, names = self.listing, with_progress(self.rows, len(self.rows), "shards compared")
        tested = np.sum(own.splits == "test") + self.test_fraction * np.sum(own.splits == "")
        sizes = len(own.ids), int(tested), len(set(own.labels)), self.keywords
        shards = [(name, self._version(name)) for name in names]
        return Summary(own.version, self.digests, *sizes, sorted(set(own.splits) - {""}), shards)

    def is_new(self, shard: str) -> bool:
        return shard in self.summary.shard_versions and shard in self._new_shards

    def _version(self, shard: str) -> str:
        """Named after its files' stamps, it keeps that name while it keeps its pictures."""
        ids, paths = self.listing.ids[self.rows[shard]], self.listing.paths[self.rows[shard]]
        stamps, file = list(map(stamp, paths)), self.files.ledger(shard)
        with suppress(InputError):  # no ledger yet
            ledger = read_artifact(file, Ledger)
            if confirmed := ledger.confirmed(ids.tolist(), paths.tolist(), stamps):
                if confirmed is not ledger:
                    with suppress(OSError):  # a dry run may have no right to write
                        write_artifact(file, confirmed, "{}", "")
                return ledger.version
        self._new_shards.add(shard)
        return of_texts([*ids, *stamps])

    def publish_summary(self) -> None:
        self._publish(self.files.summary, self.summary)

    def publish_listing(self) -> None:
        self._publish(self.files.listing, self.listing)

    def publish_shard(self, name: str, due: list[DueJob]) -> None:
        ids, paths = self.listing.ids[self.rows[name]], self.listing.paths[self.rows[name]]
        shard = Shard(self.summary.shard_versions[name], ids, paths, due)
        self._publish(self.files.shard(name), shard)

    def _publish(self, path: str, artifact: object) -> None:
        if path not in self._published:
            write_artifact(path, artifact, "{}", "")
            self._published.add(path)
