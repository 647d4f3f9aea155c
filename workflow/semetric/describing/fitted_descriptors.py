"""What a descriptor needs before it can describe: a codebook, or a network's exact version."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset.images.reading import read_image
from semetric.descriptors.describer import Descriptor
from semetric.splits import rng_for
from semetric.storage.networks import fetch_network, weights_digest

MOST_IMAGES = 1_000
PATCHES_PER_WORD = 100


def with_codebook(descriptor: Descriptor, training_paths: np.ndarray) -> Descriptor:
    return with_codebooks([descriptor], training_paths)[0]


def with_codebooks(descriptors: list[Descriptor], training_paths: np.ndarray) -> list[Descriptor]:
    """Each gets the codebook that it would get alone, from one decoding of the sample."""
    from semetric.descriptors.codebook import fit_codebook  # scipy, which networks do without

    paths = (rng := rng_for(0, "codebook")).permutation(training_paths)[:MOST_IMAGES]
    words = [int(str(descriptor.settings["words"])) for descriptor in descriptors]
    rngs = [deepcopy(rng) for _ in descriptors]
    samples: list[list[np.ndarray]] = [[] for _ in descriptors]
    for image in map(read_image, with_progress(paths, len(paths), "visual words from images")):
        for descriptor, count, own, sample in zip(descriptors, words, rngs, samples, strict=True):
            patches, share = descriptor.patches()(image), -(-PATCHES_PER_WORD * count // len(paths))
            sample.append(patches[own.permutation(len(patches))[:share]])
    return [
        replace(descriptor, codebook=fit_codebook(np.concatenate(sample), count, own))
        for descriptor, count, own, sample in zip(descriptors, words, rngs, samples, strict=True)
    ]


def with_network(descriptor: Descriptor) -> tuple[Descriptor, str]:
    """Tied to the weights that its name stands for today, with the folder that holds them."""
    files = fetch_network(descriptor.model)
    settings = descriptor.settings | ({} if files.revision else {"model": files.folder})
    weights = weights_digest(files.folder)
    tied = replace(descriptor, settings=settings, revision=files.revision, weights=weights)
    return tied, files.folder
