"""Join vectors that were computed elsewhere to the manifest, by image id."""

from semetric.dataset.embeddings.imports import Import
from semetric.descriptors.describer import Descriptor
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def run(manifest: Manifest, *, source: Import) -> Features:
    vectors = source.vectors(manifest.ids.tolist())
    descriptor = Descriptor(source.feature, source.distance, width=vectors.shape[1], imported=True)
    return Features(manifest.ids, vectors, descriptor)
