"""One project with awkward names throughout, run once and then examined."""

import csv
import io
import json
import shutil

import numpy as np
import pytest

from projects import Project, class_folders, write_csv
from semetric import SNAKEFILE, load_model
from semetric.dataset.images import read_image
from semetric.storage.hdf5 import read_content
from viewer import view

LABELS = ["<script>alert(1)", "=SUM(A1)", 'a "b", [c] {d}', "שלום $猫$", "007"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    dataset = {"images": "my photos", "taxonomy": "tree.csv", "skip_unreadable": True}
    grid = {
        "features": "color",
        "methods": ["knn", "lmnn", "snca", "graded-nca", "semantic-linear", "probe", "svm", "auto"],
        "k": [3, 500],
        "seeds": 1,
        "controls": "lcs",
    }
    config = {"datasets": {"odd.set": dataset}, "classification": grid}
    project = Project(tmp_path_factory.mktemp("home") / "user's data", config)
    photos = project.folder / "my photos"
    class_folders(photos, LABELS, 24, "it's {}, (ü).JPG")
    class_folders(photos, ["single"], 1)
    (photos / "single" / "0.png").write_bytes((photos / "007" / "it's 0, (ü).JPG").read_bytes())
    (photos / "007" / "it's 0, (ü).JPG").write_bytes(b"")
    rows = [[label, f"family {n // 2}"] for n, label in enumerate([*LABELS, "single"])]
    write_csv(project.folder / "tree.csv", [["child", "parent"], *rows])
    project.first_run = project.run()
    return project


def test_the_tidy_table_has_a_row_per_run(project):
    rows = project.table("classification")
    assert list(rows[0])[:8] == [
        "dataset",
        "feature",
        "method",
        "measure",
        "k",
        "seed",
        "accuracy",
        "hierarchical_cost",
    ]
    assert len(rows) == 5 * 2 + 3
    accuracy = {(row["method"], row["k"]): float(row["accuracy"]) for row in rows}
    assert accuracy["auto", ""] > 50 and accuracy["knn", "3"] > accuracy["knn", "500"] > 0
    compared = {(row["method"], row["against"]) for row in project.table("semantics")}
    assert {("snca", "no semantics"), ("snca", "shuffled"), ("auto", "shuffled")} <= compared


def test_retrieval_unknowns_and_the_audit_have_their_tables(project):
    found = {
        (r["method"], r["measure"], r["by"]): float(r["mahp"]) for r in project.table("retrieval")
    }
    assert ("snca", "shuffled-lcs", "space") in found
    assert found["auto", "lcs", "meaning"] > found["cosine", "none", "space"] + 5
    (unknowns,) = project.table("unknowns")
    assert float(unknowns["novelty_auroc"]) > 55
    assert len(project.table("audit/odd.set")) == 60


def test_a_run_ends_by_naming_what_it_made(project):
    facts = load_model(project.folder / "results/models/odd.set.h5").info()
    for done in (project.first_run, project.run()):
        assert done.stdout.startswith(
            "Report: results/report.html\nModel: results/models/odd.set.h5"
        )
        assert (
            f"is {facts['method']}" in done.stdout
            and f"{facts['expected_accuracy']:.1f}%" in done.stdout
        )


def test_the_workflows_model_is_updated_by_its_own_method(project):
    model = load_model(project.folder / "results/models/odd.set.h5")
    updated = model.update(project.folder / "my photos", skip_unreadable=True)
    assert updated.info()["images"] == 120 and updated.classifier.recipe == model.classifier.recipe


def test_small_classes_and_a_large_k_are_warned_of(project):
    for warning in ("one image: 'single'", "k = 500 is above", "skipped 1 unreadable"):
        assert warning in project.first_run.output


def test_a_second_run_has_nothing_to_do(project):
    plain = project.call("snakemake", "-s", SNAKEFILE, "--configfile", "my.yaml", "--cores", "2")
    assert "Nothing to be done" in plain.output


def test_a_copy_of_the_model_gives_the_workflows_predictions(project, tmp_path):
    results = project.folder / "results"
    recipe = load_model(results / "models/odd.set.h5").classifier.recipe
    dataset, feature, method, measure, k, seed = recipe.run("odd.set", "color")
    path = f"artifacts/{dataset}/predictions/{feature}/{method}/{measure}/k{k}-seed{seed}.h5"
    stored = read_content(results / path, "predictions")
    shutil.copy(results / "models/odd.set.h5", tmp_path / "model.h5")
    for name in stored["ids"]:
        (tmp_path / "new" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project.folder / "my photos" / name, tmp_path / "new" / name)

    project.folder.rename(moved := project.folder.with_name("moved"))
    try:
        elsewhere = Project(tmp_path)
        rows = json.loads(
            elsewhere.semetric("predict", "model.h5", "new", "--format", "json").stdout
        )
        sheet = list(
            csv.reader(io.StringIO(elsewhere.semetric("predict", "model.h5", "new").stdout))
        )
    finally:
        moved.rename(project.folder)
    found = {row["path"].removeprefix("new/"): row for row in rows}
    labels = np.array(sorted([*LABELS, "single"]))
    assert [found[name]["label"] for name in stored["ids"]] == labels[
        stored["ranking"][:, 0]
    ].tolist()
    confidence = [found[name]["confidence"] for name in stored["ids"]]
    np.testing.assert_allclose(confidence, stored["confidence"], atol=1e-3)
    assert sheet[0][:3] == ["path", "label", "confidence"]
    assert {row[1] for row in sheet[1:]} >= {"'=SUM(A1)", *LABELS[2:]}


def test_the_python_model_takes_arrays_and_backs_off(project):
    model = load_model(project.folder / "results/models/odd.set.h5")
    path = project.folder / "my photos" / "007" / "it's 5, (ü).JPG"
    assert model.predict(path) == model.predict([read_image(path)])
    (bold,), (timid,) = (model.predict([path], backoff=b, neighbours=7) for b in (2, 100))
    assert (
        bold.concept == bold.label and timid.concept == "(anything)" and len(bold.neighbours) == 7
    )


def test_predict_names_an_unreadable_image_and_answers_for_the_rest(project):
    done = project.semetric("predict", "results/models/odd.set.h5", "my photos/007", fails=True)
    assert len(done.stdout.splitlines()) == 1 + 23 and "empty file" in done.stderr


def test_the_report_shows_users_text_as_text(project):
    text = view(project.folder / "results" / "report.html")
    assert "leads with" in text[:400] and "1 unreadable image skipped" in text
    assert all(label in text for label in LABELS)


def test_snakemakes_own_report_has_captions(project):
    project.run("--report", "full.html")
    assert "paired differences" in (project.folder / "full.html").read_text()
