"""Fit visual words on patches of training images."""

from semetric.dataset.splitting import Split
from semetric.describing.fitted_descriptors import with_codebook
from semetric.descriptors.describer import Descriptor
from semetric.stages.descriptors.artifacts import Codebook
from semetric.stages.images.artifacts import Manifest


def run(manifest: Manifest, split: Split | None, *, descriptor: Descriptor) -> Codebook:
    """Without `split`, the manifest gives one."""
    test = split.test if split else manifest.splits == "test"
    return Codebook(with_codebook(descriptor, manifest.paths[~test]).codebook)
