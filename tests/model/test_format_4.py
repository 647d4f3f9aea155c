"""What a model's file holds beside its classifier and its tagger."""

from dataclasses import replace

import numpy as np
import pytest

import semetric
from made_up import World
from semetric.model.candidates import Candidate
from semetric.model.history import History

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")


def test_fields_history_and_candidates_come_back_from_the_file(tmp_path):
    table, vectors = World(4).each(12)
    model = semetric.fit(table, embeddings=vectors, taxonomy="flat")
    for name, rows in {"size / kind": np.arange(48), "colour": np.arange(5, 48, 2)}.items():
        values = table.iloc[rows].assign(label=np.array(["red", "blue"])[rows // 2 % 2])
        own = semetric.fit(values, embeddings={"x": vectors["x"][rows]}, taxonomy="flat")
        model.fields[name] = own.classifier
    renames = {"label": {"T/shirts": "T-Shirts"}, "colour": {"rot": "red", "0": "blue"}}
    model.history = replace(History.fitted(48, {"label": "type"}, ["family"]), renames=renames)
    model.candidates = Candidate("x", 81.5, 2.0, True), Candidate("x+y", 80.0, 3.5)
    model.save(tmp_path / "model.h5")

    stored = semetric.load_model(tmp_path / "model.h5")
    assert (stored.history, stored.candidates) == (model.history, model.candidates)
    assert list(stored.fields) == ["size / kind", "colour"]
    for name, field in model.fields.items():
        np.testing.assert_array_equal(
            stored.fields[name].training.vectors[0], field.training.vectors[0]
        )
    assert stored.predict(embeddings=vectors) == model.predict(embeddings=vectors)
