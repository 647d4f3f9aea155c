"""What `fit` gives with nothing but an effort: python benchmarks/efforts.py EFFORT DATASET...

Beside it stand each of its candidates alone, and a tuned linear probe on the same parts. With
`cost` for EFFORT and a released checkout for DATASET, it times the default on plankton.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import semetric
from described import halves, taxonomy_of
from networks import command
from semetric.bundle import ROOT
from semetric.classification.recipe import Recipe
from semetric.grid import NO_MEASURE
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.tasks.model import Model

SINGLE_RECIPES = (0,), (0, 1), (0, 2), (0, 3)  # dinov2 alone, and with each further part
SCORES = "accuracy", "macro_accuracy", "hierarchical_cost", "calibration_error"


def rivals(model: Model, test: pd.DataFrame) -> dict[str, float]:
    ours, found = model.classifier, {}
    training, vectors = ours.training, model.describers.read(model.descriptors, test["path"])

    def accuracy(problem: ClassificationProblem, **given: object) -> float:
        fitted = Classifier.fit(problem, **given)
        answers = fitted.votes(vectors.of(problem.training.descriptors)).ranking[:, 0]
        return 100 * float(np.mean(fitted.labels[answers] == test["label"]))

    for parts in SINGLE_RECIPES:
        descriptors, values = (
            [own[n] for n in parts] for own in (training.descriptors, training.vectors)
        )
        some = replace(training, descriptors=descriptors, vectors=values)
        found[some.feature] = accuracy(ClassificationProblem(some, ours.classes, ours.recipe))
    probe = Recipe("probe", NO_MEASURE, decision="softmax")
    problem = ClassificationProblem(training, ours.classes, probe)
    return found | {"probe": accuracy(problem, fusion=ours.fusion)}


def measure(effort: str, dataset: str) -> None:
    train, test = halves(dataset)
    started = time.process_time()
    model = semetric.fit(train, effort=effort, **taxonomy_of(dataset))
    minutes = (time.process_time() - started) / 60
    scores, expected = model.evaluate(test), model.classifier.expected
    weights = model.classifier.notes.settings.get("weights")
    print(f"{dataset}, {effort}: {model.classifier.training.feature} weighted {weights}")
    print(f"  {minutes:.1f} minutes of CPU time, less what the cache held")
    print(f"  promised {expected['accuracy']:.1f}, apart {expected['accuracy_apart']:.1f}")
    print("  " + ", ".join(f"{name} {scores[name]:.3f}" for name in SCORES), flush=True)
    print(
        "  " + ", ".join(f"{n} {score:.1f}" for n, score in rivals(model, test).items()), flush=True
    )


def cost(released: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        halves("plankton")[0].to_csv(manifest := Path(folder, "train.csv"), index=False)
        fit = "fit", manifest, "--taxonomy", taxonomy_of("plankton")["taxonomy"], "-o"
        old, new = (
            command(checkout, "off", *fit, Path(folder, f"{n}.h5"))[0]
            for n, checkout in enumerate((Path(released), ROOT))
        )
    print(f"fit on plankton: {new:.0f} s against {old:.0f}, {new / old:.2f} times the CPU time")


if __name__ == "__main__":
    for name in sys.argv[2:]:
        cost(name) if sys.argv[1] == "cost" else measure(sys.argv[1], name)
