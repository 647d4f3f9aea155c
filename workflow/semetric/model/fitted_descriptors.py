"""What a descriptor needs before it can describe: a codebook, or a network's exact version."""

from dataclasses import replace

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset.images import read_image
from semetric.descriptors.describer import Descriptor
from semetric.splits import rng_for
from semetric.storage.networks import fetch_network, require_deep, weights_digest

MOST_IMAGES = 1_000
PATCHES_PER_WORD = 100


def with_codebook(descriptor: Descriptor, training_paths: np.ndarray) -> Descriptor:
    from semetric.descriptors.codebook import fit_codebook  # scipy, which networks do without

    rng, words = rng_for(0, "codebook"), int(str(descriptor.settings["words"]))
    paths = rng.permutation(training_paths)[:MOST_IMAGES]
    share = -(-PATCHES_PER_WORD * words // len(paths))
    images = map(
        read_image, with_progress(paths, len(paths), f"{descriptor.name} words from images")
    )
    patches = [p[rng.permutation(len(p))[:share]] for p in map(descriptor.patches(), images)]
    return replace(descriptor, codebook=fit_codebook(np.concatenate(patches), words, rng))


def with_network(descriptor: Descriptor) -> tuple[Descriptor, str]:
    """Tied to the weights that its name stands for today, with the folder that holds them."""
    require_deep(descriptor.name)
    files = fetch_network(descriptor.model)
    settings = descriptor.settings | ({} if files.revision else {"model": files.folder})
    weights = weights_digest(files.folder)
    tied = replace(descriptor, settings=settings, revision=files.revision, weights=weights)
    return tied, files.folder
