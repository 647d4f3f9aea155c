"""The losses of adapting: python benchmarks/losses.py DATASET PIXELS CLASSES IMAGES JOBS

Of the dataset's largest CLASSES, it trains on IMAGES and tests on as many. Each loss is scored as
`fit` would use it: beside the frozen network, under `auto`. The validation score is on the training
images that the network did not see. JOBS adaptations run at once.
"""

import multiprocessing
import sys
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

import semetric
from described import SEEDS, halves, taxonomy_of
from semetric.descriptors.describer import Descriptor
from semetric.evaluation.intervals import paired_interval
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.tasks.choosing import Chooser

DATASET, PIXELS, CLASSES, IMAGES, JOBS = sys.argv[1], *map(int, sys.argv[2:])
VARIANTS = {
    "frozen": {},
    "cross-entropy": {"loss": "cross-entropy"},
    "nca": {"loss": "nca"},
    "snca": {"loss": "snca"},
    "snca, shuffled": {"loss": "snca", "measure": "shuffled-lcs"},
    "graded-nca": {"loss": "graded-nca"},
    "graded-nca, shuffled": {"loss": "graded-nca", "measure": "shuffled-lcs"},
}
PAIRS = [("cross-entropy", "frozen"), ("nca", "cross-entropy")] + [
    (loss, other) for loss in ("snca", "graded-nca") for other in ("nca", f"{loss}, shuffled")
]


@cache
def frozen() -> tuple:
    train, test = halves(DATASET)
    largest = train["label"].value_counts().index[:CLASSES]
    train, test = (
        table[table["label"].isin(largest)].sample(frac=1, random_state=0)[:IMAGES]
        for table in (train, test)
    )
    return semetric.fit(train, features="dinov2", size=PIXELS, **taxonomy_of(DATASET)), test


def run(name: str, seed: int) -> tuple[float, np.ndarray]:
    """The validation score, and each test image's accuracy and cost, all times 100."""
    model, test = frozen()
    classifier = model.classifier
    if VARIANTS[name]:
        plain, chooser = (
            model.descriptors[0],
            Chooser(model.describers, classifier.classes, None, seed),
        )
        settings = Descriptor.named("dinov2-adapted").settings | plain.settings | VARIANTS[name]
        training = chooser.adapted(
            classifier.training, replace(plain, name="dinov2-adapted", settings=settings)
        )
        classifier = Classifier.fit(
            ClassificationProblem(training, classifier.classes, classifier.recipe)
        )
    descriptors = classifier.training.descriptors
    answers = classifier.votes(model.describers.read(descriptors, test["path"]).of(descriptors))
    truth, best = np.searchsorted(classifier.labels, test["label"]), answers.ranking[:, 0]
    validation = classifier.expected["accuracy"]
    print(f"{name}, seed {seed}: validation {validation:.1f}", file=sys.stderr, flush=True)
    return validation, 100 * np.array([best == truth, 1 - classifier.lcs[truth, best]])


if __name__ == "__main__":
    jobs = list(product(VARIANTS, SEEDS))
    with multiprocessing.get_context("spawn").Pool(JOBS) as pool:
        found = dict(zip(jobs, pool.starmap(run, jobs, chunksize=1), strict=True))
    scores = {name: np.mean([found[name, seed][1] for seed in SEEDS], axis=0) for name in VARIANTS}
    for name, (right, cost) in scores.items():
        validation = np.mean([found[name, seed][0] for seed in SEEDS])
        print(
            f"{name}: validation {validation:.1f}, test {right.mean():.1f}, cost {cost.mean():.1f}"
        )
    for name, other in PAIRS:
        gaps = (paired_interval(np.arange(len(own)), own) for own in scores[name] - scores[other])
        print(f"{name} − {other}:", *("{:+.2f} ({:+.2f} to {:+.2f})".format(*gap) for gap in gaps))
