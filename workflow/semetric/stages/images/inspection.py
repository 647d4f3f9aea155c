"""Decode every image of a shard: find the unreadable and the identical ones, and describe them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset.images.ledger import Ledger, checksum, stamp
from semetric.dataset.images.reading import digest_of, read_image
from semetric.descriptors.describer import NETWORK_BATCH, Descriptor
from semetric.errors import InputError
from semetric.stages.descriptors.artifacts import Network
from semetric.stages.descriptors.describing import described, describer_for
from semetric.stages.images.inspected import Inspection
from semetric.stages.images.survey import Shard, SurveyFiles, read_survey
from semetric.stages.job import Job, made_ahead
from semetric.storage.hdf5 import texts
from semetric.storage.origins import origin, origin_of
from semetric.storage.records import read_artifact, typed, write_artifact

PICTURES_IN_MEMORY = 4 * NETWORK_BATCH


@dataclass
class _Notes:
    stamps: list[str] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def pictures(self, paths: np.ndarray) -> Iterator[np.ndarray]:
        """The readable ones."""
        for path in with_progress(paths, len(paths), "images"):
            self.stamps.append(stamp(path))  # first, so that a write during the read shows later
            self.checksums.append(checksum(path))
            try:
                picture = read_image(path)
            except InputError as error:
                self.digests.append("")
                self.problems.append(str(error).removeprefix(f"{path}: "))  # the folder may move
            else:
                self.digests.append(digest_of(picture))
                self.problems.append("")
                yield picture


def run(*, job: Job, dataset: str, shard: str, version: str) -> Inspection:
    files, notes = SurveyFiles(job.survey, dataset), _Notes()
    members = read_survey(files.shard(shard), Shard, version)
    describers = [
        describer_for(
            typed(json.loads(due.parameters)["descriptor"], Descriptor),
            *(read_artifact(path, Network) for path in due.networks),
        )
        for due in members.due
    ]
    pictures, vectors = notes.pictures(members.paths), [[] for _ in describers]  # type: ignore[var-annotated]
    while some := list(islice(pictures, PICTURES_IN_MEMORY)):
        for describe, rows in zip(describers, vectors, strict=True):
            rows.extend(describe(some))

    found = Inspection(members.ids, texts(notes.digests), texts(notes.problems))
    for due, describe, rows in zip(members.due, describers, vectors, strict=True):
        own = origin(due.parameters, [job.origin, *map(origin_of, due.networks)])
        result = described(found, describe, np.array(rows, np.float32))
        write_artifact(made_ahead(due.output), result, due.parameters, own)
    seen = map(texts, (notes.stamps, notes.checksums, notes.digests))
    write_artifact(files.ledger(shard), Ledger(version, members.ids, *seen), "{}", "")
    return found
