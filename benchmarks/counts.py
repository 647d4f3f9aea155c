"""Counts and answers on lopsided batches: python benchmarks/counts.py [DATASET...]

Each model learns from a dataset's training images, and each batch is drawn from its test images.
A count's error is the percentage of the batch that is put in a wrong class.
"""

import sys

import numpy as np
import pandas as pd

import semetric
from described import Described, described, halves, taxonomy_of

DATASETS = ("plankton", "cifar100n", "grocery")
BATCHES, IMAGES, CHECKED = 12, 1_000, 200
LOPSIDED = 0.1  # the concentration of the Dirichlet distribution that a batch's mix is drawn from
LARGE_CLASS = 0.05  # of a batch


def sides(name: str) -> tuple[Described, Described]:
    """The training and the test images."""
    images = described(name)[0]
    training, test = (images[half.index.to_numpy()] for half in halves(name))
    return training, test


def fitted(name: str, training: Described):
    table = training.table[["id", "label"]]
    return semetric.fit(table, embeddings=training.embeddings, **taxonomy_of(name))


def drawn(test: Described, mix: pd.Series, rng: np.random.Generator) -> Described:
    """With replacement, since a class may have few test images."""
    labels = test.table["label"]
    weights = (labels.map(mix).fillna(0) / labels.map(labels.value_counts())).to_numpy()
    return test[rng.choice(len(labels), IMAGES, p=weights / weights.sum())]


def measured(model, batch: Described, rng: np.random.Generator) -> dict[str, float]:
    table, given = batch.table.assign(id=range(len(batch.table)))[["id", "label"]], batch.embeddings
    truth = table["label"].value_counts().reindex(model.classes, fill_value=0)
    large, row = truth >= LARGE_CLASS * len(table), {"large classes": 0.0}
    for mix in ("batch", "training"):
        answers = model.predict(embeddings=given, mix=mix, precision=90)
        labels = pd.Series([answer.label for answer in answers], table.index)
        right, accepted = labels == table["label"], np.array([a.accepted for a in answers])
        row |= {f"accuracy, {mix} mix": 100 * right.mean()}
        row |= {f"accepted {mix}": accepted.sum(), f"right {mix}": right[accepted].sum()}
    row["error, counted labels"] = 50 * labels.value_counts().sub(truth, fill_value=0).abs().sum()
    row["error, counted labels"] /= len(table)
    for kind, checked in (("count", None), ("checked", table.sample(CHECKED, random_state=rng))):
        counts = model.count(embeddings=given, checked=checked)
        row[f"error, {kind}"] = 50 * (counts["count"] - truth).abs().sum() / len(table)
        row[f"covered {kind}"] = truth.between(counts["low"], counts["high"])[large].sum()
        row[f"width {kind}"] = 100 * (counts["high"] - counts["low"])[large].sum() / len(table)
    low, high = counts.attrs["accuracy_low"], counts.attrs["accuracy_high"]
    row["accuracy covered"] = 100 * (low <= row["accuracy, training mix"] <= high)
    return row | {"large classes": large.sum()}


def summary(rows: list[dict[str, float]]) -> pd.Series:
    """Means over the batches. Coverage and width are those of the large classes' intervals."""
    means = pd.DataFrame(rows).mean()
    with np.errstate(invalid="ignore", divide="ignore"):
        for kind in ("count", "checked"):
            means[f"covered {kind}"] *= 100 / means["large classes"]
            means[f"width {kind}"] /= means["large classes"]
        for mix in ("batch", "training"):
            means[f"right at 90, {mix} mix"] = (
                100 * means.pop(f"right {mix}") / means.pop(f"accepted {mix}")
            )
    return means.sort_index()


def main() -> None:
    found = {}
    for name in sys.argv[1:] or DATASETS:
        (training, test), rng = sides(name), np.random.default_rng(0)
        model, usual = fitted(name, training), training.table["label"].value_counts()
        mixes = rng.dirichlet(np.full(len(usual), LOPSIDED), BATCHES)
        batches = {
            "lopsided": [drawn(test, pd.Series(mix, usual.index), rng) for mix in mixes],
            "as trained": [drawn(test, usual, rng) for _ in range(BATCHES // 4)],
        }
        for kind, own in batches.items():
            found[name, kind] = summary([measured(model, batch, rng) for batch in own])
    print(pd.DataFrame(found).round(1).to_string())


if __name__ == "__main__":
    main()
