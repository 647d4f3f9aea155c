"""What is flagged as unknown, in percent: python benchmarks/strangers.py

Each seed trains on four fifths of a dataset's training images, and keeps the rest as known ones.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

import semetric
from described import DATA, SEEDS, described
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.splits import draw_validation

DATASETS = ("grocery", "plankton", "caltech101-animals", "imagenet20-tiny", "cifar100n")
COLOURS = [(level,) * 3 for level in range(0, 256, 51)] + [(255, 0, 0), (0, 128, 0), (0, 0, 255)]

sets = {name: described(name) for name in DATASETS}
dinov2 = Descriptor.named("dinov2")
blanks = Describers().read([dinov2], [np.full((64, 64, 3), c, np.uint8) for c in COLOURS])
rows = []
for name in DATASETS[:2]:
    images, splits = sets[name]
    own = images[np.flatnonzero(splits != "test")]
    y, groups = np.unique(own.table["label"], return_inverse=True)[1], own.table["group"].to_numpy()
    for seed in SEEDS:
        known = draw_validation(y, groups, 0.2, np.random.default_rng(seed).random(len(y)))
        training, tree = own[np.flatnonzero(~known)], DATA / name / "taxonomy.csv"
        model = semetric.fit(
            training.table, embeddings=training.embeddings, taxonomy=tree, seed=seed
        )
        asked = {"known": own.vectors[known], "own test split": images.vectors[splits == "test"]}
        asked |= {other: sets[other][0].vectors[seed::5] for other in DATASETS if other != name}
        answers = {what: model.predict(embeddings={"dinov2": X}) for what, X in asked.items()}
        # With their pixels, as `predict` has them, and by their descriptor alone.
        vectors = {model.descriptors[0].key: blanks.vectors[dinov2.key]}
        answers["blank"] = model.predict(replace(blanks, vectors=vectors))
        answers["blank, as vectors"] = model.predict(
            embeddings={"dinov2": blanks.vectors[dinov2.key]}
        )
        rates = {
            what: 100 * np.mean([a.unknown for a in found])
            for what, found in answers.items()
            if found
        }
        rows.append({"model": name} | rates)
print(pd.DataFrame(rows).groupby("model").mean().T.round(1).to_string())
