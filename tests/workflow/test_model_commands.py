"""The commands that work on a model, as a user types them."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from made_up import World
from projects import class_folders, write_csv
from semetric import InputError, load_model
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


def test_predict_and_count_take_a_table_and_can_keep_its_columns(fitted, tmp_path):
    (tmp_path / "lists").mkdir()
    lines = ["File;Label;SKU", "../photos/owl/2.png;bird;007", "../photos/dog/gone.png;;8"]
    (tmp_path / "lists/new.csv").write_text("\n".join([*lines, "../photos/dog/1.png;;=9"]))
    given = "m.h5", "lists/new.csv", "--column", "path=file"
    done = semetric("predict", *given, "--keep-columns", "--precision", 80, status=1)
    found = list(csv.DictReader(done.stdout.splitlines()))
    assert list(found[0])[-5:] == ["unknown", "accepted", "File", "given_Label", "SKU"]
    assert [(row["label"], row["given_Label"], row["SKU"]) for row in found] == [
        ("owl", "bird", "007"),
        ("dog", "", "'=9"),
    ]
    assert "gone.png" in done.stderr and all(os.path.exists(row["path"]) for row in found)
    done = semetric("count", *given, status=1)
    counts = {row["label"]: float(row["count"]) for row in csv.DictReader(done.stdout.splitlines())}
    assert counts == pytest.approx({"'=cat": 0, "dog": 1, "owl": 1}, abs=0.2)
    assert "not counted" in done.stderr
    assert len(rows("search", *given[:1], "owl", "--in", *given[1:])) == 2
    assert (
        "is for a table" in semetric("predict", "m.h5", "photos", "--keep-columns", status=2).stderr
    )


def test_a_note_among_the_images_costs_them_no_answer(fitted, tmp_path):
    (tmp_path / "notes.txt").write_text("Seen at dusk")
    done = semetric("predict", "m.h5", "notes.txt", "photos/owl/1.png", status=1)
    assert ",owl," in done.stdout and "notes.txt" in done.stderr
    assert (
        "counted each time" in semetric("count", "m.h5", "photos/owl", "./photos/owl/1.png").stderr
    )


def test_python_answers_a_dataframe_row_for_row(fitted):
    paths = ["photos/owl/2.png", "photos/dog/1.png", "photos/owl/2.png"]
    answers = load_model("m.h5").predict(pd.DataFrame({"path": paths}))
    assert [answer.label for answer in answers] == ["owl", "dog", "owl"]
    with pytest.raises(InputError, match="names no image"):
        load_model("m.h5").predict(pd.DataFrame({"path": [*paths, None]}))


def test_count_matches_a_checked_sample_by_its_paths(fitted, tmp_path):
    paths = [tmp_path / f"photos/{label}/{n}.png" for label in ("dog", "owl") for n in range(10)]
    checked = [[path, "owl" if path.stem == "0" else path.parent.name] for path in paths]
    write_csv(tmp_path / "checked.csv", [["path", "label"], *checked])
    done = semetric("count", "m.h5", "photos/dog", "./photos/owl", "--checked", "checked.csv")
    assert done.stdout.splitlines()[0] == "label,count,low,high"
    assert done.stdout.splitlines()[2:] == ["dog,9.0,9,9", "owl,11.0,11,11"]
    assert "on this batch is 95.0%" in done.stderr


def test_evaluate_against_a_model_of_other_features(fitted):
    semetric("fit", "photos", "-o", "other.h5", "--features", "hsv", "--taxonomy", "flat")
    done = semetric("evaluate", "m.h5", "photos", "--against", "other.h5")
    assert done.stdout.splitlines()[0] == "score,this,other,difference,low,high"
    assert done.stdout.splitlines()[1].startswith("accuracy,100.0,")
    assert "the other model was trained on 30" in done.stderr and "By accuracy" in done.stderr


@pytest.mark.parametrize("name", [b"a\rb", b"a\nb", b"M\xf6we", b"x" * 240])
def test_an_odd_file_name_gives_valid_tables(fitted, name):
    os.mkdir("odd")
    shutil.copy("photos/owl/1.png", path := b"odd/" + name + b".png")
    for command in (["predict", "m.h5", "odd"], ["search", "m.h5", "owl", "--in", "odd"]):
        (row,) = json.loads(semetric(*command, "--format", "json").stdout_bytes.decode("utf-8"))
        assert os.fsencode(row["path"]) == path
        text = io.StringIO(semetric(*command).stdout_bytes.decode("utf-8"), newline="")
        (row,) = csv.DictReader(text)
        assert (row["path"], row["label"]) == (path.decode(errors="backslashreplace"), "owl")


def test_predict_imports_no_slow_library(fitted):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "semetric",
        "predict",
        "m.h5",
        "photos/owl",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "scipy", "sklearn", "numba", "nltk", "snakemake", "torch"}


def test_every_command_serves_fields(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, X = World(4, spread=0.3).each(40)
    table["colour"] = table["label"].map({"c00": "red", "c01": "red", "c02": "blue", "c03": "blue"})
    table.loc[:9, "colour"] = ""
    table.to_csv("items.csv", index=False)
    np.save("mine.npy", X["x"])
    (tmp_path / "mine.ids.txt").write_text("\n".join(table["id"]))
    given = "items.csv", "--embeddings", "mine.npy"
    done = semetric("fit", *given, "-o", "m.h5", "--taxonomy", "flat", "--field", "colour")
    assert "The field colour" in done.stdout and "answers for colour are accepted" in done.stdout
    found = rows("predict", "m.h5", *given, "--precision", 90, "--mix", "batch", "--keep-columns")
    assert list(found[0])[9:] == [
        *("unknown", "accepted", "colour", "colour_confidence", "colour_accepted"),
        *("id", "given_label", "given_colour"),
    ]
    assert [row["colour"] for row in found[10:]] == list(table["colour"][10:])
    assert [row["path"] for row in found] == list(table["id"])
    assert sum(row["colour_accepted"] == "true" for row in found) > 100
    (scores,) = rows("evaluate", "m.h5", *given)
    assert (scores["colour_accuracy"], scores["colour_images"]) == ("100.0", "150")
    by_label = rows("evaluate", "m.h5", *given, "--by", "label")
    assert [row["label"] for row in by_label if row["kind"] == "colour"] == ["blue", "red"]
    assert (
        "colour_accuracy,100.0,100.0,0.0"
        in semetric("evaluate", "m.h5", *given, "--against", "m.h5").stdout
    )
    assert set(load_model("m.h5").audit(field="colour")["label"]) == {"blue", "red"}
    facts = json.loads(semetric("info", "m.h5", "--format", "json").stdout)
    assert facts["colour_values"] == ["blue", "red"] and facts["colour_expected_accuracy"] == 100
