"""A classifier's promises against test images: python benchmarks/promises.py [DATASET]...

Each model is `fit`'s default on the training images alone, with no group and no test split in view.
A dataset without a split of its own is halved anew for each seed. Figures are in percent.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import semetric
from described import SEEDS, listed, taxonomy_of
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.tasks.model import Model

DATASETS = ("grocery", "plankton", "cifar100n", "imagenet20-tiny")
SCORES = ("macro_accuracy", "calibration_error", "backoff_accuracy", "backoff_class_share")
PRECISION = 95


def sides(dataset: str, seed: int, most: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = listed(dataset)
    test = draw_split(columns_of(table), seed, 0.5).test
    training = table[~test].sample(frac=1, random_state=seed)[:most].sort_index()
    return training[["path", "label"]], table[test][["path", "label"]]


def measured(model: Model, test: pd.DataFrame) -> dict[str, float]:
    classifier, truth = model.classifier, test["label"].to_numpy()
    answers = pd.DataFrame(model.predict(test[["path"]], precision=PRECISION))
    right, accepted = (answers["label"] == truth).to_numpy(), answers["accepted"].to_numpy(bool)
    scores = model.evaluate(test)
    running = np.cumsum(right[np.argsort(-answers["confidence"])]) / np.arange(1, len(right) + 1)
    hindsight = np.flatnonzero(running >= PRECISION / 100).max(initial=-1) + 1
    likeliest = model.predict_proba(test[["path"]]).max(axis=1).to_numpy()
    return {
        "first figure": classifier.expected["accuracy"],
        "second figure": classifier.expected["accuracy_apart"],
        "rests on the second": 100 * classifier.rests_apart,
        "test accuracy": 100 * right.mean(),
        **{name: scores[name] for name in SCORES},
        "unknown": 100 * answers["unknown"].mean(),
        "promised to accept": classifier.accepted_share(PRECISION),
        "accepted": 100 * accepted.mean(),
        "right among them": 100 * right[accepted].mean() if accepted.any() else np.nan,
        "hindsight accepts": 100 * hindsight / len(right),
        "under a fifth of the likeliest": 100 * np.mean(answers["confidence"] < likeliest / 5),
    }


def without_look_alikes(model: Model) -> Model:
    """The model as it would be if images were only ever left out alone."""
    own = model.classifier
    problem = ClassificationProblem(
        own.training, own.classes, own.recipe, alike=own.training.items.groups
    )
    return replace(model, classifier=Classifier.fit(problem))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--most", type=int, help="training images, drawn anew for each seed")
    given, rows = parser.parse_args(), {}
    for name in given.datasets:
        for seed in SEEDS:
            training, test = sides(name, seed, given.most)
            model = semetric.fit(training, effort=given.effort, seed=seed, **taxonomy_of(name))
            rows[name, f"seed {seed}"] = measured(model, test)
            if seed == SEEDS[0]:
                rows[name, "left out alone"] = measured(without_look_alikes(model), test)
    print(pd.DataFrame(rows).T.round(1).to_string())
