"""The audit against cleanlab on CIFAR-100's training images: python benchmarks/wrong_labels.py

cleanlab gets five-fold probabilities of the probe, with the preparation and tuning that it has in
the workflow. It runs in .venv-peer, which `make .venv-peer/installed` makes.
"""

import subprocess
import tempfile

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import cross_val_predict

import semetric
from described import DATA, described
from run import PEER_PYTHON
from semetric.classification.probe import MAX_ITER, probe
from semetric.classification.space import Problem
from semetric.learners.preparation import preparations

CLEANLAB = """
import sys, numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
given = np.load(sys.argv[1])
y, p = given["y"], given["p"]
flagged = find_label_issues(y, p, n_jobs=1)
np.savez(sys.argv[1], suspicion=1 - get_label_quality_scores(y, p), flagged=flagged)
"""

everything, splits = described("cifar100n")
images = everything[np.flatnonzero(splits == "train")]
truth, tree = images.table["label"].to_numpy(), DATA / "cifar100n" / "taxonomy.csv"
classes, true_classes = np.unique(truth, return_inverse=True)


def moved_to_relatives(share: float, lcs: np.ndarray) -> np.ndarray:
    rng, y = np.random.default_rng(0), true_classes.copy()
    others = lcs - 2 * np.eye(len(lcs))
    for row in rng.permutation(len(y))[: round(share * len(y))]:
        y[row] = rng.choice(np.flatnonzero(others[y[row]] == others[y[row]].max()))
    return classes[y]


def cleanlab(y: np.ndarray, validation: np.ndarray) -> dict[str, np.ndarray]:
    X = images.vectors
    chosen = probe(
        Problem(X, y, np.arange(len(y)), validation, None, np.random.default_rng(0))
    ).notes.settings
    inputs, model = (
        preparations(X)[chosen["whitening"]](X),
        LogisticRegression(C=chosen["C"], max_iter=MAX_ITER),
    )
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(
            file.name, y=y, p=cross_val_predict(model, inputs, y, cv=5, method="predict_proba")
        )
        subprocess.run([PEER_PYTHON, "-c", CLEANLAB, file.name], check=True)
        return dict(np.load(file.name))


def compare(name: str, labels: np.ndarray) -> np.ndarray:
    """Returns the classes' lcs."""
    model = semetric.fit(
        images.table.assign(label=labels), embeddings=images.embeddings, taxonomy=tree
    )
    wrong, sides = labels != truth, {"audit": model.audit().set_index("id").loc[images.table["id"]]}
    if wrong.any():
        sides["cleanlab"] = cleanlab(
            np.searchsorted(classes, labels), model.classifier.training.validation
        )
    for side, found in sides.items():
        line = f"{name} ({wrong.mean():.1%} wrong)  {side:<9}flagged {found['flagged'].mean():.1%}"
        if wrong.any():
            precision = average_precision_score(wrong, found["suspicion"])
            line += f"  average precision {100 * precision:.1f}"
            line += f"  F1 {100 * f1_score(wrong, found['flagged']):.1f}"
        print(line, flush=True)
    return model.classifier.taxonomy.similarity("lcs")


crowd = pd.read_csv(DATA / "cifar100n" / "noisy.csv", index_col="path")["label"]
lcs = compare("crowd workers", crowd[images.table["id"]].to_numpy())
for share in (0.05, 0.15):
    compare("close relatives", moved_to_relatives(share, lcs))
compare("original", truth)
