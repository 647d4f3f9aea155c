"""Adapt a network to the labels of one split's training images."""

from semetric.dataset.splitting import Split
from semetric.model.adapting import adapt
from semetric.model.classes import Classes
from semetric.stages.checkpoint import Checkpoint
from semetric.stages.descriptors.artifacts import Features, Network
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import Job


def run(
    manifest: Manifest,
    split: Split,
    classes: Classes | None,
    frozen: list[Features],
    network: Network,
    *,
    fit: str,
    job: Job,
) -> Network:
    """Without `classes`, it learns from the keywords."""
    training, checkpoint = training_set(manifest, split, frozen), Checkpoint(job)
    seed = int(fit.removeprefix("seed"))
    adapted = adapt(network.descriptor, network.folder, training, classes, seed, checkpoint)
    checkpoint.discard()
    return Network(adapted, network.folder)
