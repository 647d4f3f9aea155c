"""Open every image of a shard, to find the unreadable and the identical ones."""

from dataclasses import dataclass

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset.images import inspect_image
from semetric.dataset.listing import Source, list_items
from semetric.dataset.shards import in_shard
from semetric.storage.hdf5 import texts


@dataclass(frozen=True)
class Inspection:
    ids: np.ndarray
    paths: np.ndarray
    digests: np.ndarray
    problems: np.ndarray


def run(*, source: Source, shard: str) -> Inspection:
    items = [i for i in list_items(source).items if in_shard(i.id, shard) and not i.remove]
    ids, paths = texts(item.id for item in items), texts(item.path for item in items)
    found = map(inspect_image, with_progress(paths, len(paths), "images"))
    return Inspection(ids, paths, *map(texts, zip(*found, strict=True)))
