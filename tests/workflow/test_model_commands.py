"""The commands that work on a model, as a user types them."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

from made_up import World
from projects import class_folders
from semetric.bundle import ROOT
from semetric.cli import main

FORMAT_1 = ROOT / "tests/data/format-1"


def semetric(*arguments, status=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def rows(*arguments):
    return list(csv.DictReader(semetric(*arguments).stdout.splitlines()))


@pytest.fixture
def fitted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    class_folders(tmp_path / "photos", ["=cat", "dog", "owl"], 10)
    (tmp_path / "photos/dog/raw.cr3").write_bytes(b"x")
    return semetric("fit", "photos", "-o", "m.h5", "--features", "color", "--taxonomy", "flat")


def test_fit_shows_what_it_understood_and_left_out(fitted):
    assert "30 images, 3 classes" in fitted.stderr and "raw.cr3" in fitted.stderr
    assert "Expect an accuracy of" in fitted.stdout
    assert "classes (3): =cat, dog, owl" in semetric("info", "m.h5").stdout
    assert json.loads(semetric("info", "m.h5", "--format", "json").stdout)["images"] == 30


def test_predicts_columns_stay_and_new_ones_follow(fitted):
    done = semetric("predict", "m.h5", "photos/dog", "--only", "owl", "--only", "=cat")
    assert done.stdout.splitlines()[0] == (
        "path,label,confidence,concept,concept_confidence,neighbours,"
        "lineage,lineage_confidences,novelty,unknown"
    )
    assert ",dog," not in done.stdout and "raw.cr3" in done.stderr


def test_search_audit_evaluate_and_update(fitted):
    found = rows("search", "m.h5", "photos/dog/1.png", "owl", "--in", "photos", "--top", "3")
    assert [row["path"].split("/")[1] for row in found] == ["dog"] * 3 + ["owl"] * 3
    assert rows("search", "m.h5", "photos/dog/1.png", "--by", "look")[0]["id"] == "dog/1.png"
    assert {row["label"] for row in rows("audit", "m.h5")} == {"'=cat", "dog", "owl"}
    assert [row["images"] for row in rows("evaluate", "m.h5", "photos", "--by", "label")] == [
        "10"
    ] * 3
    assert (
        "removed 1 image"
        in semetric("update", "m.h5", "--remove", "dog/1.png", "-o", "m.h5").stdout
    )
    assert "images: 29" in semetric("info", "m.h5").stdout


def test_a_place_that_cannot_be_written_is_refused_before_the_work(fitted):
    for place in ("photos", "photos/dog/1.png", "photos/dog/1.png/m.h5"):
        assert "describing" not in semetric("fit", "photos", "-o", place, status=2).stderr


def test_imported_vectors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, X = World(3).each(10)
    table.to_csv("items.csv", index=False)
    np.save("mine.npy", X["x"])
    (tmp_path / "mine.ids.txt").write_text("\n".join(table["id"]))
    given = "--embeddings", "mine.npy"
    assert (
        "mine: 12 dimensions"
        in semetric("fit", "items.csv", "-o", "m.h5", *given, "--taxonomy", "flat").stderr
    )
    assert rows("evaluate", "m.h5", "items.csv", *given)[0]["seen_images"] == "30"
    for place in ([], ["--in", "items.csv"]):
        assert rows("search", "m.h5", "i00004", *given, *place, "--by", "look")[0]["id"] == "i00004"


@pytest.mark.parametrize("kind", ["classifier", "tagger"])
def test_a_format_1_model_does_what_it_can_and_says_what_it_cannot(kind, tmp_path):
    model, manifest = FORMAT_1 / f"{kind}.h5", ROOT / "data/clipart/manifest.csv"
    bird = sorted(ROOT.glob("data/clipart/images/bird/*"))[0]
    (tmp_path / "one.csv").write_text(f"path,label,labels\n{bird},newt,bird\n")
    assert "format_version: 1" in semetric("info", model).stdout
    assert "novelty" not in rows("predict", model, bird)[0]
    assert rows("evaluate", model, tmp_path / "one.csv")[0]["images"] == "1"
    assert len(rows("search", model, bird)) == 10
    for command in (["update", model, manifest, "-o", tmp_path / "new.h5"], ["audit", model]):
        assert "format 1" in semetric(*command, status=2).stderr
