"""The planner lists a dataset once, cuts it into shards, and leaves both in files for the jobs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset.images.reading import inspect_image
from semetric.dataset.images.shots import shot_of
from semetric.dataset.images.stamps import checksum, stamp
from semetric.dataset.items import Listing
from semetric.dataset.shards import shard_rows
from semetric.dataset.taxonomy_files.source import listed_taxonomy_source
from semetric.errors import InputError
from semetric.planning.fingerprints import digest, of_texts
from semetric.stages.images.artifacts import DatasetListing, TableLayout
from semetric.stages.images.inspected import Inspection
from semetric.stages.images.listings import ListingFiles, ShardListing
from semetric.storage.hdf5 import texts
from semetric.storage.origins import origin_of
from semetric.storage.records import read_artifact, write_artifact

Record = TypeVar("Record")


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


class ListedDataset:
    def __init__(
        self,
        found: Listing,
        name: str,
        files: ListingFiles,
        inspection_of: Callable[[str], str],
        shard_size: int | None,
        test_fraction: float,
    ) -> None:
        """`inspection_of` gives a shard's artifact. Without `shard_size`, no image is needed."""
        kept = [item for item in found.items if not item.remove]
        values = {
            f"{name}s": list(map(attrgetter(name), kept))
            for name in ("id", "path", "label", "split")
        }
        values["group_names"] = [item.group for item in kept]
        values["tags"] = ["|".join(item.tags) for item in kept]
        self.digests = {name: of_texts(column) for name, column in values.items()}
        self.columns = {name: texts(column) for name, column in values.items()}
        options, taxonomy_source = found.options, listed_taxonomy_source(found, name)
        layout = TableLayout(options.columns, list(options.ranks), taxonomy_source)
        more = found.notices, found.imageless, found.keyword_parents, layout
        self.listing = DatasetListing(digest([self.digests, *more]), self.columns, *more)
        self.keywords = len({word for item in kept for word in item.tags})
        self.files, self.inspection_of = files, inspection_of
        self.shard_size, self.test_fraction = shard_size, test_fraction
        self._changed_shards: dict[str, ShardListing] = {}

    def refuse(self, problem: str) -> None:
        self.listing = replace(self.listing, problem=problem, version=digest([problem]))

    @cached_property
    def summary(self) -> Summary:
        ids, labels, splits = (self.columns[name] for name in ("ids", "labels", "splits"))
        rows = shard_rows(ids, self.shard_size) if self.shard_size else {}
        names = with_progress(rows, len(rows), "shards compared")
        shards = [(name, self._version(name, rows[name])) for name in names]
        tested = np.sum(splits == "test") + self.test_fraction * np.sum(splits == "")
        sizes = len(ids), int(tested), len(set(labels)), self.keywords
        given = sorted(set(splits) - {""})
        return Summary(self.listing.version, self.digests, *sizes, given, shards)

    def store(self) -> None:
        """Write the files whose content has changed."""
        for path, content, version in (
            (self.files.whole, self.listing, self.listing.version),
            (self.files.summary, self.summary, digest([self.summary])),
        ):
            if origin_of(path) != version:
                write_artifact(path, content, "{}", version)
        while self._changed_shards:
            name, shard = self._changed_shards.popitem()
            write_artifact(self.files.shard(name), shard, "{}", "")

    def _version(self, shard: str, rows: np.ndarray) -> str:
        """A shard is named after its files' stamps, and keeps that name while its pictures stay."""
        ids, paths = self.columns["ids"][rows], self.columns["paths"][rows]
        stamps = texts(map(stamp, paths))
        listed = _earlier(self.files.shard(shard), ShardListing, ids)
        if listed and np.array_equal([listed.paths, listed.stamps], [paths, stamps]):
            return listed.version
        version = of_texts([*ids, *stamps])
        if (seen := _earlier(self.inspection_of(shard), Inspection, ids)) and seen.version:
            cleared = listed.stamps if listed and listed.version == seen.version else seen.stamps
            touched = np.flatnonzero(stamps != cleared).tolist()
            if all(_is_as_seen(paths[row], seen, row) for row in touched):
                version = seen.version
        self._changed_shards[shard] = ShardListing(version, ids, paths, stamps)
        return version


def _earlier(path: str, kind: type[Record], ids: np.ndarray) -> Record | None:
    """What an earlier run wrote, if that is of the same images."""
    with suppress(InputError):
        if np.array_equal(vars(found := read_artifact(path, kind))["ids"], ids):
            return found
    return None


def _is_as_seen(path: str, seen: Inspection, row: int) -> bool:
    """Only a file whose bytes changed is decoded: an edit to its metadata may have turned it."""
    if (content := checksum(path)) == seen.checksums[row]:
        return bool(content)
    return (*inspect_image(path), shot_of(path)) == (seen.digests[row], "", seen.shots[row])
