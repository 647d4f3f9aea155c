"""Models as a release stored them, with the answers that it gave. Never regenerate these."""

import json

import pandas as pd
import pytest

from semetric import InputWarning, load_model
from semetric.bundle import ROOT

MODELS = sorted(ROOT.glob("tests/data/format-*/*.h5"))


def test_each_kind_is_kept():
    assert {path.stem for path in MODELS} >= {"classifier", "tagger"}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_answers_as_it_did(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    answers = load_model(path).predict([ROOT / row.pop("path") for row in expected])
    for answer, row in zip(answers, expected, strict=True):
        if "tags" in row:  # tags that always occur together tie, so their order may vary
            row.pop("label")
            found = dict(zip(answer.tags, answer.tag_confidences, strict=True))
            for tag, confidence in zip(row.pop("tags"), row.pop("tag_confidences"), strict=True):
                assert found.get(tag, 0) == pytest.approx(confidence, abs=0.01), tag
        if "keywords" in row:
            assert sorted(answer.keywords) == sorted(row.pop("keywords"))
        for name, (value, confidence) in row.pop("fields", {}).items():
            assert answer.fields[name] == (value, pytest.approx(confidence, abs=0.01))
        for name, value in row.items():
            assert getattr(answer, name) == pytest.approx(value, abs=0.01), name


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_answers_alike_once_saved_again(path, tmp_path):
    model, image = load_model(path), next(ROOT.glob("data/clipart/images/fish/*"))
    model.save(tmp_path / "again.h5")
    assert load_model(tmp_path / "again.h5").predict(image) == model.predict(image)


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("kind", ["classifier", "tagger"])
def test_a_model_with_its_training_data_is_updated_and_audited(kind, version):
    model = load_model(ROOT / f"tests/data/format-{version}/{kind}.h5")
    ids = model.audit()["id"]
    assert model.update(remove=ids[0]).info()["images"] == len(ids) - 1


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_a_stored_model_still_knows_its_columns_ranks_fields_and_old_names():
    model = load_model(ROOT / "tests/data/format-4/fields.h5")
    assert [change.split()[0] for _, change in model.history.events] == ["fitted", "renamed"]
    paths = [next(ROOT.glob(f"data/clipart/images/{kind}/*")) for kind in ("bird", "fish")]
    export = pd.DataFrame({"path": paths, "type": ["bird", "eel"], "family": "creature"})
    with pytest.warns(InputWarning, match="bird → Vogel"):
        updated = model.update(export.assign(habitat=["air", "water"]))
    assert updated.classes == ["Vogel", "eel", "fish", "flag"]
    assert updated.classifier.lineage(1)[0] == ("animal", "eel")
    assert updated.fields["habitat"].labels.tolist() == ["sky", "water"]
