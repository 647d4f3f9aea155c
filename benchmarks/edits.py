"""How well an update tells an edited picture from a new one: python benchmarks/edits.py"""

import io
import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from semetric.bundle import ROOT
from semetric.dataset.columns import Columns
from semetric.dataset.images.reading import read_image
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.model.training_set import TrainingSet
from semetric.tasks.held_images import are_edits

DATA = Path(os.environ.get("SEMETRIC_DATA", ROOT.parent / "shared" / "data"))
DATASETS = ("caltech101-animals", "grocery", "plankton")
FEATURES = ("color+gist", "dinov2+dinov2-inner+color")
FOLDERS, PER_FOLDER, EDITED = 8, 24, 20


def recompressed(picture: Image.Image) -> Image.Image:
    picture.save(file := io.BytesIO(), "JPEG", quality=60)
    return Image.open(file).convert("RGB")


EDITS = {
    "recompressed": recompressed,
    "shrunk by a third": lambda p: p.resize((p.width * 2 // 3, p.height * 2 // 3)),
    "15% brighter": lambda p: ImageEnhance.Brightness(p).enhance(1.15),
    "cropped by 3% a side": lambda p: p.crop(tuple(np.repeat([0.03, 0.97], 2) * (p.size * 2))),
}


def measure(dataset: str, features: str, describers: Describers) -> None:
    """Half of each class trains. Each of the others is tried at every classmate's path."""
    rng = np.random.default_rng(0)
    files = sorted(f for f in (DATA / dataset).rglob("*") if f.suffix in (".jpg", ".png"))
    folders = rng.choice(sorted({file.parent for file in files}), FOLDERS, replace=False)
    files = [f for folder in folders for f in [f for f in files if f.parent == folder][:PER_FOLDER]]
    labels = np.array([file.parent.name for file in files], object)
    descriptors = [describers.settled(Descriptor.named(name)) for name in features.split("+")]
    vectors, old = describers.read(descriptors, files).of(descriptors), np.arange(0, len(files), 2)
    items = Columns.of(old.astype(str), labels=labels[old])
    training = TrainingSet(items, old < 0, descriptors, [part[old] for part in vectors])

    rows, new = np.nonzero(labels[old, None] == labels[1::2])
    wrong = are_edits(training, rows, [part[1::2][new] for part in vectors])
    found = [f"new taken for an edit {wrong.sum()} of {len(wrong)}"]
    rows = rng.permutation(len(old))[:EDITED]
    for name, edit in EDITS.items():
        edited = [edit(Image.fromarray(read_image(files[row]))) for row in old[rows]]
        told = are_edits(training, rows, describers.read(descriptors, edited).of(descriptors))
        found.append(f"{name} {told.sum()} of {EDITED}")
    print(f"{dataset}, {features}: {'; '.join(found)}", flush=True)


if __name__ == "__main__":
    shared = Describers()
    for feature in FEATURES:
        for own in DATASETS:
            measure(own, feature, shared)
