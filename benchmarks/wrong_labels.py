"""The audit against a cross-validated probe: python benchmarks/wrong_labels.py [DATASET]...

Labels are spoiled in several ways, and CIFAR-100 also has crowd workers' real mistakes. The probe
gets five folds, with the preparation and tuning that it has in the workflow, and suspects a label
by how unlikely it finds it. With --cleanlab, cleanlab flags images from the probe's probabilities.
It runs in .venv-peer, which `make .venv-peer/installed` makes.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import cross_val_predict

import semetric
from described import DATA, listed, taxonomy_of
from run import PEER_PYTHON
from semetric.classification.probe import MAX_ITER, probe
from semetric.classification.space import Problem
from semetric.learners.preparation import preparations
from semetric.tasks.auditing import left_out_probabilities
from semetric.tasks.model import Model

DATASETS = ("caltech101-animals", "cifar100n")
SHARE, SMALL_SHARE, RELATIVES = 0.15, 0.05, 8
CLEANLAB = """
import sys, numpy as np
from cleanlab.filter import find_label_issues
given = np.load(sys.argv[1])
np.savez(sys.argv[1], flagged=find_label_issues(given["y"], given["p"], n_jobs=1))
"""


def spoiled(y: np.ndarray, lcs: np.ndarray, looks: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each kind of mistake with its labels. `looks` has each image's chance of each class."""
    rng, others = np.random.default_rng(0), ~np.eye(len(lcs), dtype=bool)

    def moved(
        weights: np.ndarray, share: float = SHARE, among: np.ndarray | float = 1.0
    ) -> np.ndarray:
        chances = np.broadcast_to(among, len(y)) / np.broadcast_to(among, len(y)).sum()
        labels = y.copy()
        for row in rng.choice(len(y), round(share * len(y)), replace=False, p=chances):
            labels[row] = rng.choice(len(lcs), p=weights[row] / weights[row].sum())
        return labels

    related = np.where(others, lcs, -1)
    closest = related == related.max(axis=1, keepdims=True)
    ranks = np.argsort(np.argsort(-related + 1e-9 * rng.random(lcs.shape), axis=1), axis=1)
    partners = np.roll(np.eye(len(lcs)), len(lcs) // 3, axis=1)
    yield "a closest relative", moved(closest[y])
    yield "a closest relative, seldom", moved(closest[y], SMALL_SHARE)
    yield "one of eight relatives", moved(ranks[y] < RELATIVES)
    yield "any class", moved(others[y])
    yield "a class that the image resembles", moved(looks * others[y] + 1e-30 * others[y])
    yield "one fixed class, for every third class", moved(partners[y], 2 * SMALL_SHARE, y % 3 == 0)


def probe_probabilities(X: np.ndarray, y: np.ndarray, validation: np.ndarray) -> np.ndarray:
    problem = Problem(X, y, np.arange(len(y)), validation, None, np.random.default_rng(0))
    chosen = probe(problem).notes.settings
    model = LogisticRegression(C=chosen["C"], max_iter=MAX_ITER)
    inputs = preparations(X)[float(chosen["whitening"])](X).astype(np.float32)
    return cross_val_predict(model, inputs, y, cv=5, method="predict_proba")


def cleanlab_flags(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(file.name, y=y, p=probabilities)
        subprocess.run([PEER_PYTHON, "-c", CLEANLAB, file.name], check=True)
        return np.load(file.name)["flagged"]


def compare(dataset: str, table: pd.DataFrame, X: np.ndarray, with_cleanlab: bool) -> pd.DataFrame:
    classes, truth = np.unique(table["label"], return_inverse=True)

    def fitted(y: np.ndarray) -> Model:
        labelled = table[["id"]].assign(label=classes[y])
        return semetric.fit(labelled, embeddings={"dinov2": X}, **taxonomy_of(dataset))

    clean = fitted(truth)
    kinds = dict(spoiled(truth, clean.classifier.lcs, left_out_probabilities(clean.classifier)))
    if dataset == "cifar100n":
        crowd = pd.read_csv(DATA / dataset / "noisy.csv", index_col="path")["label"]
        kinds["crowd workers' own"] = np.searchsorted(classes, crowd[table["id"]])
    rows = {"none": {"flagged": clean.audit()["flagged"].mean()}}
    for kind, y in kinds.items():
        model, wrong = fitted(y), y != truth
        audit = model.audit().set_index("id").loc[table["id"]]
        chances = probe_probabilities(X, y, model.classifier.training.validation)
        rows[kind] = {
            "wrong": wrong.mean(),
            "flagged": audit["flagged"].mean(),
            "F1": f1_score(wrong, audit["flagged"]),
            "average precision": average_precision_score(wrong, audit["suspicion"]),
            "the probe's": average_precision_score(wrong, -chances[np.arange(len(y)), y]),
        }
        if with_cleanlab:
            rows[kind]["cleanlab's F1"] = f1_score(wrong, cleanlab_flags(y, chances))
    return 100 * pd.DataFrame(rows).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--most", type=int, default=10_000, help="images of each dataset")
    parser.add_argument("--cleanlab", action="store_true")
    given = parser.parse_args()
    for name in given.datasets:
        table = listed(name).query("split != 'test'").sample(frac=1, random_state=0)[: given.most]
        X = semetric.describe(table[["path"]], features="dinov2", size=given.size).to_numpy()
        print(
            name, compare(name, table, X, given.cleanlab).round(1).to_string(), sep="\n", flush=True
        )
