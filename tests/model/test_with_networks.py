"""Models, `check` and the workflow on pretrained networks."""

import json

import numpy as np
import pytest

from semetric.descriptors.networks import has_deep
from semetric.errors import InputError

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import pandas as pd

from projects import Project, class_folders
from semetric import fit, load_model
from semetric.bundle import ROOT
from semetric.cli.findings import check_config
from semetric.dataset.images.reading import read_image
from semetric.descriptors.text import encode_texts
from tiny_networks import MODELS, SIZE, Network, edit_weights, saved, saved_tokenizer


@pytest.fixture
def reader(tmp_path):
    saved(tmp_path / "clip", "CLIPModel")
    saved_tokenizer(tmp_path / "clip", "CLIPModel")
    class_folders(tmp_path / "photos", ["cat", "dog"], 6)
    (tmp_path / "photos" / "owl").mkdir()
    return tmp_path / "clip"


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_a_model_keeps_its_texts_and_takes_a_local_copy_of_its_network(reader, tmp_path):
    (tmp_path / "words.csv").write_text("label,description\nowl,big eyes\n")
    settings = {"networks": {"mine": reader}, "size": SIZE, "descriptions": tmp_path / "words.csv"}
    fit(tmp_path / "photos", taxonomy="flat", **settings).save(tmp_path / "m.h5")
    copy, picture = reader.rename(tmp_path / "moved"), tmp_path / "photos/cat/0.png"
    with pytest.raises(InputError, match="--network mine=FOLDER"):
        load_model(tmp_path / "m.h5").predict(picture)

    model = load_model(tmp_path / "m.h5", networks=copy)
    assert model.classes == ["cat", "dog", "owl"] and model.predict(picture)[0].label == "cat"
    texts = encode_texts(str(copy), ["a photo of owl. big eyes", "a photo of emu.", "at night"])
    np.testing.assert_allclose(model.classifier.text.vectors[2], texts[0], atol=1e-5)
    class_folders(tmp_path / "new", ["emu"], 1, "new.png")
    (tmp_path / "new/emu/new.png").write_bytes((ROOT / "docs/report.png").read_bytes())
    np.testing.assert_allclose(
        model.update(tmp_path / "new").classifier.text.vectors[2], texts[1], atol=1e-5
    )
    cosines = model.classifier.training.vectors[0] @ texts[2]
    np.testing.assert_allclose(
        model.search("at night", top=12)["score"], np.sort(cosines)[::-1], atol=1e-4
    )

    edit_weights(copy, lambda weights: weights | {"logit_scale": weights["logit_scale"] + 1})
    with pytest.raises(InputError, match="other weights"):
        load_model(tmp_path / "m.h5", networks=copy).predict(picture)


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_names_alone_make_a_model_that_images_can_update(reader, tmp_path):
    (tmp_path / "names.csv").write_text("path,label\n,cat\n,dog\n")
    fit(tmp_path / "names.csv", taxonomy="flat", networks={"mine": reader}, size=SIZE).save(
        tmp_path / "m.h5"
    )
    model, picture = load_model(tmp_path / "m.h5"), tmp_path / "photos/cat/0.png"
    cosines = model.classifier.text.vectors @ Network(str(reader), SIZE)([read_image(picture)])[0]
    assert model.predict(picture)[0].label == model.classes[cosines.argmax()]
    assert model.update(tmp_path / "photos").info()["images"] == 12


def test_the_workflow_runs_the_control_without_text(reader, tmp_path):
    config = {
        "descriptors": {"mine": {"model": "clip", "size": SIZE}},
        "datasets": {"d": {"images": "photos", "taxonomy": "flat"}},
        "classification": {
            "features": "mine",
            "methods": "auto",
            "seeds": 0,
            "controls": "res",
            "unknowns": [],
        },
    }
    project = Project(tmp_path, config)
    project.run()
    page = (tmp_path / "results/report.html").read_text()
    assert "Did label text help?" in page and "a photo of owl" in page
    assert [row["against"] for row in project.table("semantics")] == ["no semantics", "no text"]
    assert load_model(tmp_path / "results/models/d.h5").classes == ["cat", "dog", "owl"]


def test_check_loads_the_network(tmp_path):
    saved(tmp_path / "vit", "Dinov2Model", MODELS["Dinov2Model"][0] | {"patch_size": 32})
    class_folders(tmp_path / "photos", "ab", 3)
    config = {
        "descriptors": {"vit": {"model": str(tmp_path / "vit"), "size": 16}},
        "datasets": {"d": {"images": str(tmp_path / "photos"), "taxonomy": "flat"}},
        "classification": {"features": "vit"},
    }
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    (error,) = check_config(str(tmp_path / "c.yaml")).errors
    assert "16" in error


@pytest.mark.parametrize(
    "settings", [{}, {"networks": {"resnet": "resnet18.a1_in1k"}}], ids=["default", "timm"]
)
def test_a_real_pretrained_model(settings):
    paths = [
        p for c in ("bird", "flag", "hat") for p in sorted(ROOT.glob(f"data/clipart/images/{c}/*"))
    ]
    table = pd.DataFrame({"path": paths, "label": [path.parent.name for path in paths]})
    model = fit(table[::2], taxonomy="flat", size=70, **settings)
    assert model.info()["features"].startswith("resnet" if settings else "dinov2+")
    assert model.evaluate(table[1::2])["accuracy"] > 80
