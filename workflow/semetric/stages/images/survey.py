"""What the planner found in a dataset, and leaves for the jobs, so that it is listed only once."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from semetric.dataset.columns import Columns
from semetric.errors import InputError
from semetric.storage.records import read_artifact


@dataclass(frozen=True)
class SurveyFiles:
    root: str
    dataset: str

    def _path(self, name: str) -> str:
        return f"{self.root}/{self.dataset}/{name}.h5"

    @property
    def listing(self) -> str:
        return self._path("listing")

    @property
    def summary(self) -> str:
        return self._path("summary")

    def shard(self, name: str) -> str:
        return self._path(f"shards/{name}")

    def ledger(self, name: str) -> str:
        return self._path(f"ledgers/{name}")


@dataclass(frozen=True)
class Listing:
    version: str
    ids: np.ndarray
    paths: np.ndarray
    labels: np.ndarray
    tags: np.ndarray
    splits: np.ndarray
    group_names: np.ndarray
    notices: list[str]
    imageless: list[str]  # classes that are named without an image
    keyword_parents: list[tuple[str, str]]
    problem: str = ""  # why an archive's content cannot be used

    def columns(self) -> Columns:
        known = {
            name: getattr(self, name)
            for name in ("paths", "labels", "tags", "splits", "group_names")
        }
        return Columns.of(self.ids, **known)


@dataclass(frozen=True)
class DueJob:
    """One that describes a shard. The inspection does its work, while it has the pictures."""

    parameters: str
    networks: list[str]  # the artifact of its network, if it has one
    output: str


@dataclass(frozen=True)
class Shard:
    version: str
    ids: np.ndarray
    paths: np.ndarray
    due: list[DueJob]


Part = TypeVar("Part", Listing, Shard)


def read_survey(path: str, kind: type[Part], version: str) -> Part:
    found = read_artifact(path, kind)
    if found.version != version:
        raise InputError(f"{path}: another run has replaced it. Start this one again")
    return found
