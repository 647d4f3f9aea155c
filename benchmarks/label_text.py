"""What the labels' names add on grocery with SigLIP: python benchmarks/label_text.py

Each seed takes other training images. The test images are up to 12 of each product's, since SigLIP
takes over half a second an image on a core.
"""

import hashlib
from dataclasses import replace

import numpy as np

from described import DATA, SEEDS
from semetric.classification.recipe import Recipe
from semetric.dataset.data import read_data
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
from semetric.describing.describing import Describers
from semetric.describing.fitted_descriptors import with_network
from semetric.descriptors.describer import Descriptor
from semetric.evaluation.comparisons import differences
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.label_texts import LabelText
from semetric.model.training_set import TrainingSet
from semetric.pages.report.tables import signed

PER_CLASS = 12
SHOTS = (0, 1, 2, 4)

table = read_data(DATA / "grocery" / "manifest.csv").table
table = table.iloc[np.argsort([hashlib.md5(name.encode()).hexdigest() for name in table["id"]])]
table = table.assign(place=table.groupby(["split", "label"]).cumcount())
table = table[table["place"] < PER_CLASS].sort_values("id")
items, places = columns_of(table), table["place"].to_numpy()
test = items.splits == "test"

siglip, folder = with_network(Descriptor.named("siglip"))
(vectors,) = Describers({"siglip": folder}).read([siglip], items.paths).of([siglip])
classes = Classes.placed(items.labels, read_taxonomy_source(str(DATA / "grocery" / "taxonomy.csv")))
names = LabelText.of("siglip", folder, classes.prompts)
numbers = np.random.default_rng(0).permutation(len(classes.labels))
codes = LabelText.of("siglip", folder, [f"a photo of c{number}." for number in numbers])
PROBE = Recipe("probe", "none", decision="softmax")
RUNS = {
    "auto": (Recipe(), names),
    "auto, no text": (Recipe(), None),
    "auto, codes": (Recipe(), codes),
    "probe": (PROBE, None),
    "svm": (replace(PROBE, method="svm"), None),
}


def answers(run: str, shots: int, seed: int):
    first = seed * max(SHOTS)
    rows = ~test & (places >= first) & (places < first + shots)
    chosen, (recipe, text) = items[rows], RUNS[run]
    training = TrainingSet(chosen, draw_split(chosen, seed).validation, [siglip], [vectors[rows]])
    fitted = Classifier.fit(
        ClassificationProblem(training, classes, replace(recipe, seed=seed), text)
    )
    return fitted.assess(fitted.votes([vectors[test]]), items[test])


print(f"{test.sum()} test images")
for shots in SHOTS:
    found = {
        run: [answers(run, shots, seed) for seed in SEEDS] for run in (RUNS if shots else ["auto"])
    }
    for run, seeds in found.items():
        print(f"{shots} a class  {run:<14}{np.mean([s.scores['accuracy'] for s in seeds]):5.1f}")
    for ours, theirs in [
        ("auto", "probe"),
        ("auto", "auto, no text"),
        ("auto, codes", "auto, no text"),
    ] * bool(shots):
        lead = differences(found[ours], found[theirs])["accuracy"]
        print(
            f"           {ours} − {theirs}: {signed(lead, 1)}",
            flush=True,
        )
