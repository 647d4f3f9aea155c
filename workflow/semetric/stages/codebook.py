"""Fit visual words on patches of training images."""

import numpy as np

from semetric.blocks import with_progress
from semetric.dataset.images import read_image
from semetric.descriptors.codebook import fit_codebook
from semetric.descriptors.describer import patches_of
from semetric.stages.job import Job

MOST_IMAGES = 1_000
PATCHES_PER_WORD = 100


def run(job: Job) -> None:
    manifest, rng = job.read("manifest", "paths", "splits"), job.rng("codebook")
    test = job.read("split")["test"] if job.find("split") else manifest["splits"] == "test"
    paths = rng.permutation(manifest["paths"][~test])[:MOST_IMAGES]
    words = job["descriptor"]["settings"]["words"]
    share = -(-PATCHES_PER_WORD * words // len(paths))
    images = map(read_image, with_progress(paths, len(paths), "images"))
    patches = [
        p[rng.permutation(len(p))[:share]] for p in map(patches_of(job["descriptor"]), images)
    ]
    job.write("codebook", {"codebook": fit_codebook(np.concatenate(patches), words, rng)})
