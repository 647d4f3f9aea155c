"""What made these models, from the repository's root. They stay as they are: never run it again."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from semetric.model.model import Model

import semetric

HERE = Path(__file__).parent
TREE = "child,parent\nbird,creature\nfish,creature\npenguin,bird\nflag,symbol\n"

table = pd.read_csv("data/clipart/manifest.csv").query("label in ['bird', 'fish', 'flag']")
table["path"] = "data/clipart/" + table["path"]
asked, training = table["path"][::20].tolist(), table.drop(table.index[::20])
with tempfile.TemporaryDirectory() as folder:
    (tree := Path(folder, "tree.csv")).write_text(TREE)
    both = semetric.fit(training, features="color", taxonomy=tree)


def without_paths(training_set):
    blank = np.full(len(training_set), "", object)
    return replace(training_set, items=replace(training_set.items, paths=blank))


classes = replace(
    both.classifier.classes, hierarchy=replace(both.classifier.classes.hierarchy, name="tree.csv")
)
classifier = replace(
    both.classifier, training=without_paths(both.classifier.training), classes=classes
)
problem = replace(both.tagger.problem, training=without_paths(both.tagger.training))
tagger = replace(both.tagger, problem=problem)
for name, model in {"classifier": Model(classifier, None), "tagger": Model(None, tagger)}.items():
    model.save(HERE / f"{name}.h5")
    rows = [
        {"path": path} | {field: value for field, value in vars(answer).items() if value}
        for path, answer in zip(asked, model.predict(asked), strict=True)
    ]
    (HERE / f"{name}.json").write_text(json.dumps(rows, indent=1) + "\n")
