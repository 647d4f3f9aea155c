"""A DINOv2 that learns from labelled pictures, and is a fitted descriptor from then on."""

import io
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from semetric.blocks import in_threads, with_progress
from semetric.dataset.images.reading import read_image
from semetric.describing.cache import Cache
from semetric.descriptors.describer import Descriptor
from semetric.descriptors.networks import load_for_training
from semetric.descriptors.pixels import square

SECONDS_BETWEEN_SAVES = 120
BATCH, FEWEST_PER_EPOCH = 32, 640

log = logging.getLogger("semetric")


class Checkpoint(Protocol):
    """Where a run keeps what it needs to go on after it was killed."""

    def get(self, key: str, /) -> np.ndarray | None: ...

    def __setitem__(self, key: str, value: np.ndarray, /) -> None: ...


@dataclass(frozen=True)
class CachedCheckpoint:
    run: str  # all that the run depends on

    def get(self, key: str) -> np.ndarray | None:
        found = Cache().get([self.run + key])
        return np.frombuffer(found[self.run + key], np.uint8) if found else None

    def __setitem__(self, key: str, value: np.ndarray) -> None:
        Cache().put({self.run + key: value.tobytes()})


@dataclass(frozen=True)
class Lesson:
    """The pictures that a network learns from."""

    paths: Sequence[str]
    digests: np.ndarray
    frozen: np.ndarray  # their vectors from the network as it is
    labels: np.ndarray  # a class for each, or a mask of pictures × keywords
    weights: np.ndarray | None  # between the classes, for Semantic NCA. None for cross-entropy


def adapted(
    descriptor: Descriptor, folder: str, lesson: Lesson, seed: int, checkpoint: Checkpoint
) -> Descriptor:
    """With the changes to its network's weights, and the digests of the pictures that it saw."""
    packed = checkpoint.get("adapting")
    state = {} if packed is None else dict(np.load(io.BytesIO(packed.tobytes())))
    is_finished = state and "done" not in state
    changes = (
        state if is_finished else _trained(descriptor, folder, lesson, seed, checkpoint, state)
    )
    return replace(descriptor, changes=changes, seen=np.unique(lesson.digests))


def steps_for(descriptor: Descriptor, pictures: int) -> int:
    """Few pictures are seen more often than the descriptor's `epochs`, as if there were more."""
    return int(str(descriptor.settings["epochs"])) * max(pictures, FEWEST_PER_EPOCH) // BATCH


def _trained(
    descriptor: Descriptor,
    folder: str,
    lesson: Lesson,
    seed: int,
    checkpoint: Checkpoint,
    state: dict[str, np.ndarray],
) -> dict[str, np.ndarray]:
    network = load_for_training(descriptor, folder)
    # Only now is it sure that PyTorch is there.
    from semetric.descriptors.dinov2.adapting import Adapter, Schedule, has_no_upright
    from semetric.descriptors.dinov2.losses import CrossEntropy, SemanticNca

    def keep(arrays: dict[str, np.ndarray]) -> None:
        np.savez(stream := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        checkpoint["adapting"] = np.frombuffer(stream.getbuffer(), np.uint8)

    log.info("%s learns on %s, in %s", descriptor.name, network.device, network.dtype)
    squares = np.empty((len(lesson.paths), descriptor.size, descriptor.size, 3), np.uint8)
    read = in_threads(lambda path: square(read_image(path), descriptor.size), lesson.paths)
    for row, pixels in enumerate(with_progress(read, len(squares), "reading images")):
        squares[row] = pixels
    frozen, labels, weights = lesson.frozen, lesson.labels, lesson.weights
    loss = CrossEntropy(frozen, labels) if weights is None else SemanticNca(frozen, labels, weights)
    turns = has_no_upright(network, squares, frozen, labels)
    schedule = Schedule(steps_for(descriptor, len(squares)), BATCH, turns=turns, seed=seed)
    adapter = Adapter(network, loss, squares, frozen, schedule)
    if state:
        adapter.resume(state)
        log.info("going on from step %d of %d", adapter.done, adapter.schedule.steps)
    saved, left = time.monotonic(), adapter.schedule.steps - adapter.done
    for _ in with_progress(adapter.steps(), left, "adapting to batches of images"):
        if time.monotonic() - saved >= SECONDS_BETWEEN_SAVES:
            keep(adapter.state())
            saved = time.monotonic()
    keep(changes := dict(adapter.changes()))
    return changes
