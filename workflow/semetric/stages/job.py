"""The types that stages share: the job, results other than artifacts, and keys of inputs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semetric.storage.hdf5 import Content


@dataclass(frozen=True)
class Job:
    parameters: str  # JSON
    origin: str
    outputs: list[str]
    listings: str  # the folder in which the planner left each dataset's listing


def tracked(parameters: str, inputs: Mapping[str, list[str]]) -> list[str]:
    """The inputs that count towards the origin. The parameters say all that matters of the rest."""
    untracked = json.loads(parameters).get("untracked", [])
    return [path for name, paths in inputs.items() if name not in untracked for path in paths]


@dataclass(frozen=True)
class Texts:
    texts: Sequence["str | Folder"]  # one for each output


@dataclass(frozen=True)
class Folder:
    files: dict[str, str]  # text by file name


@dataclass(frozen=True)
class ModelFile:
    content: Content


# Keys by which a stage tells its many inputs of one kind apart. The fields are wildcards.


class OfDataset(NamedTuple):
    dataset: str


class OfSeed(NamedTuple):
    dataset: str
    seed: str


class OfFeature(NamedTuple):
    dataset: str
    feature: str


class OfSpace(NamedTuple):
    feature: str
    method: str
    measure: str


class OfMeasure(NamedTuple):
    measure: str
