"""Gather a descriptor's shards, in the manifest's order."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from semetric.errors import InputError, warn
from semetric.stages.descriptors.artifacts import Descriptors, Features, Network
from semetric.stages.images.artifacts import Manifest
from semetric.storage.records import read_artifact


def run(
    manifest: Manifest, shards: list[Path], adapted: Network | None, *, feature: str
) -> Features:
    """The shards are read one at a time, so that the vectors are in memory only once."""
    row_of, gathered = {name: row for row, name in enumerate(manifest.ids)}, None
    for shard in (read_artifact(path, Descriptors).of(feature) for path in shards):
        if len(shard.ids):
            if gathered is None:
                vectors = np.empty((len(manifest), shard.descriptor.width), np.float32)
                changes = adapted.descriptor.changes if adapted else None
                gathered = Features(
                    manifest.ids, vectors, replace(shard.descriptor, changes=changes)
                )
            if shard.descriptor.weights != gathered.descriptor.weights:
                raise InputError(
                    f"{shard.descriptor.name}: its weights changed between shards. "
                    "Add `--forcerun descriptors`"
                )
            if shard.descriptor.dtype != gathered.descriptor.dtype:
                warn(f"{shard.descriptor.name}: its shards differ in number type. Set its `dtype`")
            gathered.vectors[[row_of[name] for name in shard.ids]] = shard.vectors
    assert gathered
    return gathered
