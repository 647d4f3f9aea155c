"""Further columns in the same model."""

import numpy as np
import pandas as pd
import pytest

import semetric
from projects import class_folders
from semetric.describing import pictures

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")


def catalogue(rng, rows):
    """The part `shape` tells the label, and `tint` the colour."""
    kind, colour = rng.integers(0, 3, (2, rows))
    table = pd.DataFrame({"id": [f"i{n}" for n in range(rows)]})
    table["label"], table["colour"] = (
        np.array(["a", "b", "c"])[kind],
        np.array(["R", "G", "B"])[colour],
    )
    noise = rng.normal(size=(2, rows, 8))
    return table, {
        "shape": 4 * np.eye(8)[kind] + noise[0],
        "tint": 4 * np.eye(8)[colour] + noise[1],
    }


def test_a_field_is_the_model_that_its_labelled_rows_alone_would_give(rng, tmp_path):
    (table, parts), (_, new) = catalogue(rng, 150), catalogue(rng, 40)
    table.loc[::5, "colour"] = ""
    semetric.fit(table, embeddings=parts, fields=["colour"], taxonomy="flat").save(
        tmp_path / "m.h5"
    )
    model, known = semetric.load_model(tmp_path / "m.h5"), (table["colour"] != "").to_numpy()
    own = semetric.fit(
        table[known][["id", "colour"]].rename(columns={"colour": "label"}),
        embeddings={name: part[known] for name, part in parts.items()},
        taxonomy="flat",
    )
    for answer, alone in zip(*(m.predict(embeddings=new) for m in (model, own)), strict=True):
        assert answer.fields["colour"] == (alone.label, pytest.approx(alone.confidence, abs=1e-4))
    assert (len(model.classifier.training), len(model.fields["colour"].training)) == (150, 120)
    weights = [
        [part.scale for part in c.fusion] for c in (model.classifier, model.fields["colour"])
    ]
    assert np.argmax(weights, axis=1).tolist() == [0, 1]


def test_fields_cost_no_further_pass_over_the_images(tmp_path, monkeypatch):
    class_folders(tmp_path, "ab", 4)
    paths, decoded, decode = sorted(tmp_path.glob("*/*.png")), [], pictures.as_picture
    table = pd.DataFrame(
        {"path": paths, "label": [*"aaaabbbb"], "x": [*"pqpqpqpq"], "y": [*"uuvvuuvv"]}
    )
    monkeypatch.setattr(pictures, "as_picture", lambda p: decoded.append(p) or decode(p))
    model = semetric.fit(table, features="color", fields=["x", "y"], taxonomy="flat")
    assert list(model.fields) == ["x", "y"] and len(decoded) == 8


def test_a_field_with_one_value_and_idle_options_are_named(rng):
    table, parts = catalogue(rng, 40)
    with pytest.raises(semetric.InputError, match=r"'colour' needs two values.*only 'R'"):
        semetric.fit(table.assign(colour="R"), embeddings=parts, fields="colour", taxonomy="flat")
    keywords = table[["id"]].assign(labels=table["label"] + "|" + table["colour"])
    with pytest.warns(semetric.InputWarning) as caught:
        semetric.fit(keywords, embeddings=parts, taxonomy="flat", balance="equal", effort="quick")
    said = " ".join(str(warning.message) for warning in caught)
    assert "balance is for classes" in said and "effort quick does nothing here" in said
