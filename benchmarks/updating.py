"""An update against a fit on everything, on plankton with DINOv2: python benchmarks/updating.py"""

import subprocess
import tempfile
import time

import numpy as np
import pandas as pd

import semetric
from described import DATA, SEEDS, described
from inputs import SEMETRIC
from semetric.splits import draw_validation

FIRST_CLASSES, WRONG_LABELS, ADDED_IMAGES, TIMED_IMAGES = 100, 50, 100, 4_000
TREE = DATA / "plankton" / "taxonomy.csv"

images, _ = described("plankton")
classes, y = np.unique(images.table["label"], return_inverse=True)


def accuracy(seed: int) -> None:
    """The first fit lacks 21 classes and has 50 wrong labels. One update mends both."""
    rng = np.random.default_rng(seed)
    is_test = draw_validation(y, images.table["group"].to_numpy(), 0.5, rng.random(len(y)))
    test, training = images[np.flatnonzero(is_test)], images[np.flatnonzero(~is_test)]
    early = rng.permutation(classes)[:FIRST_CLASSES]
    is_early = training.table["label"].isin(early).to_numpy()
    labels, wrong = training.table["label"].to_numpy().copy(), np.zeros(len(is_early), bool)
    wrong[rng.permutation(np.flatnonzero(is_early))[:WRONG_LABELS]] = True
    labels[wrong] = [rng.choice(early[early != label]) for label in labels[wrong]]

    first, later = training[np.flatnonzero(is_early)], training[np.flatnonzero(~is_early | wrong)]
    model = semetric.fit(
        first.table.assign(label=labels[is_early]), embeddings=first.embeddings, taxonomy=TREE
    )
    updated = model.update(later.table, embeddings=later.embeddings)
    whole = semetric.fit(training.table, embeddings=training.embeddings, taxonomy=TREE)
    scores = [
        m.evaluate(test.table, embeddings=test.embeddings)["accuracy"] for m in (updated, whole)
    ]
    print(f"seed {seed}: updated {scores[0]:.1f}, fit on everything {scores[1]:.1f}", flush=True)


def speed() -> None:
    """The two commands, from the image files."""
    table = images.table.sample(TIMED_IMAGES + ADDED_IMAGES, random_state=0)
    paths = [DATA.resolve() / "plankton" / "images" / name for name in table["id"]]
    rows, seconds = pd.DataFrame({"path": paths, "label": table["label"]}), []
    with tempfile.TemporaryDirectory() as work:
        rows[:TIMED_IMAGES].to_csv(f"{work}/first.csv", index=False)
        rows[TIMED_IMAGES:].to_csv(f"{work}/more.csv", index=False)
        fit = [
            "fit",
            "first.csv",
            "--features",
            "dinov2",
            "--size",
            "112",
            "--taxonomy",
            TREE.resolve(),
        ]
        for command in (fit, ["update", "m.h5", "more.csv"]):
            start = time.perf_counter()
            subprocess.run(
                [*SEMETRIC, *command, "-o", "m.h5"], cwd=work, check=True, capture_output=True
            )
            seconds.append(time.perf_counter() - start)
    print(f"fit {seconds[0]:.0f} s, update {seconds[1]:.0f} s: {seconds[1] / seconds[0]:.0%}")


if __name__ == "__main__":
    for seed in SEEDS:
        accuracy(seed)
    speed()
