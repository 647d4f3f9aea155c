"""The files in which the planner leaves a dataset's listing, so that no job lists it again."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from semetric.errors import InputError
from semetric.storage.records import read_artifact

Part = TypeVar("Part")


@dataclass(frozen=True)
class ListingFiles:
    root: str
    dataset: str

    @property
    def whole(self) -> str:
        return f"{self.root}/{self.dataset}/listing.h5"

    @property
    def summary(self) -> str:
        return f"{self.root}/{self.dataset}/summary.h5"

    def shard(self, name: str) -> str:
        return f"{self.root}/{self.dataset}/shards/{name}.h5"


@dataclass(frozen=True)
class ShardListing:
    version: str  # the name of this set of pictures
    ids: np.ndarray
    paths: np.ndarray
    stamps: np.ndarray  # with these, the files are known to hold those pictures


def read_listing(path: str, kind: type[Part], version: str) -> Part:
    found = read_artifact(path, kind)
    if vars(found)["version"] != version:
        raise InputError(f"{path}: another run has replaced it. Start this one again")
    return found
