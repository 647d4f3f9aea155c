"""What made these models, from the repository's root. They stay as they are: never run it again."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import semetric

HERE = Path(__file__).parent

table = pd.read_csv("data/clipart/manifest.csv").query("label in ['bird', 'fish', 'flag']")
table["path"] = "data/clipart/" + table["path"]
asked, table = table["path"][::20].tolist(), table.drop(table.index[::20])[::2]
export = table[["path", "group"]].assign(
    type=table["label"],
    family=table["label"].map({"bird": "creature", "fish": "creature", "flag": "symbol"}),
    habitat=table["label"].map({"bird": "air", "fish": "water", "flag": ""}),
)
layout = {"columns": {"label": "type"}, "ranks": ["family"], "fields": ["habitat"]}
with_fields = semetric.fit(export, features="color", **layout)
models = {
    "classifier": semetric.fit(table[["path", "label"]], features="color+size", taxonomy="flat"),
    "tagger": semetric.fit(table[["path", "labels"]], features="color"),
    "fields": with_fields.update(rename={"bird": "Vogel", "creature": "animal", "air": "sky"}),
}


def without_paths(part):
    training = part.training
    items = replace(training.items, paths=np.full(len(training), "", object))
    return replace(part, training=replace(training, items=items))


for name, model in models.items():
    if model.classifier:
        model.classifier = without_paths(model.classifier)
    else:
        model.tagger = replace(model.tagger, problem=without_paths(model.tagger.problem))
    model.fields = {column: without_paths(field) for column, field in model.fields.items()}
    model.save(HERE / f"{name}.h5")
    rows = [
        {"path": path} | {field: value for field, value in vars(answer).items() if value}
        for path, answer in zip(asked, model.predict(asked), strict=True)
    ]
    (HERE / f"{name}.json").write_text(json.dumps(rows, indent=1) + "\n")
