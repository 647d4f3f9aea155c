import csv
import io
import shutil

import numpy as np
import pytest
import yaml

from projects import Project, lear_folder, picture, write_csv, write_lear_file
from semetric import load_model
from semetric.bundle import ROOT
from semetric.storage.hdf5 import read_content
from viewer import block, go, look_through, report, rows_of

WORDS = ["red", "green", "blue", "yellow", "violet"]


def tagged_rows(test_words):
    rows = [["path", "labels", "split"], ["0.png", "", "train"], ["1.png", "once|green", "train"]]
    for n in range(2, 90):
        words, split = (test_words, "test") if n >= 70 else (WORDS, "train")
        rows.append(
            [f"{n}.png", f"{words[n % 5]}|<b>{'warm' if n % 5 in (0, 3) else 'cold'}", split]
        )
    return rows


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    config = {
        "descriptors": {"sift": {"words": 20}},
        "datasets": {"tags": {"manifest": "items.csv"}},
        "annotation": {
            "features": ["rgb", "sift"],
            "methods": ["lsdm", "auto", "2pknn"],
            "label_shards": 2,
        },
    }
    project, rng = Project(tmp_path_factory.mktemp("tags"), config), np.random.default_rng(0)
    for n in range(90):
        picture(n % 5, rng).save(project.folder / f"{n}.png")
    write_csv(project.folder / "items.csv", tagged_rows([*WORDS[:4], "unseen"]))
    project.run()
    return project


@pytest.fixture(scope="module")
def page(project):
    with report(project.folder / "results" / "report.html") as opened:
        yield opened


def stored_tags(project, method):
    stored = read_content(
        project.folder / f"results/artifacts/tags/annotations/{method}/seed0.h5", "annotations"
    )
    return {
        protocol: dict(zip(stored["ids"], stored["labels"][tags].tolist(), strict=True))
        for protocol, tags in stored["tags"].items()
    }


def test_odd_labels_run_and_are_counted(project):
    log = (project.folder / "results/logs/report.log").read_text()
    for count in (
        "1 image without a label",
        "1 label with one training",
        "1 label missing from the training",
        "2 labels missing from the test",
    ):
        assert count in log
    rows = project.table("annotation")
    assert [(row["method"], row["protocol"]) for row in rows[:2]] == [
        ("lsdm", "independent"),
        ("lsdm", "batch"),
    ]
    assert list(rows[0])[3:8] == ["seed", "precision", "recall", "f1", "n_plus"]


def test_the_model_tags_an_image_as_the_workflow_did(project, tmp_path):
    shutil.copy(project.folder / "results/models/tags.h5", tmp_path)
    names = [
        shutil.copy(project.folder / f"{n}.png", tmp_path) and f"{n}.png" for n in range(70, 90)
    ]
    rows = csv.DictReader(
        io.StringIO(Project(tmp_path).semetric("predict", "tags.h5", *names).stdout)
    )
    method = load_model(tmp_path / "tags.h5").info()["method"]
    assert {row["path"]: row["tags"].split("|") for row in rows} == stored_tags(project, method)[
        "independent"
    ]


def test_the_dataset_its_keywords_and_the_gains_have_their_tables(project):
    (counts,) = project.table("datasets")
    expected = {"images": 90, "labels": 9, "training_images": 70, "test_images": 20}
    expected |= {"labels_per_image": 138 / 70, "most_labels_per_image": 2}
    assert {name: float(counts[name]) for name in expected} == pytest.approx(expected, abs=1e-5)

    rows = {r["label"]: r for r in project.table("keywords/tags") if r["method"] == "lsdm"}
    tags = stored_tags(project, "lsdm")["independent"].values()
    for word, row in rows.items():
        assert int(row["predicted"]) == sum(word in own for own in tags)
    assert [rows["unseen"][name] for name in ("training_images", "images")] == ["0", "4"]

    scores = {(row["method"], row["protocol"]): row for row in project.table("annotation")}
    assert len(project.table("gains")) == 2 * 3
    for row in project.table("gains"):
        protocol = row["protocol"].replace("keywords", "independent")
        score = "micro_f1" if row["protocol"] == "keywords" else "f1"
        ours, theirs = (float(scores[name, protocol][score]) for name in (row["method"], "2pknn"))
        assert float(row["low"]) <= float(row["gain"]) <= float(row["high"])
        assert float(row["gain"]) == pytest.approx(ours - theirs, abs=1e-4)


def test_a_keywords_count_leads_to_the_images_that_the_model_gives_it(project, page):
    model = load_model(project.folder / "results/models/tags.h5")
    names = [f"{n}.png" for n in range(70, 90)]
    answers = dict(zip(names, model.predict([project.folder / n for n in names]), strict=True))
    given = sorted(name for name, answer in answers.items() if "<b>warm" in answer.keywords)
    go(page, "annotation-tags/keywords")
    table = block(page, "where it holds")
    assert [row[6] for row in rows_of(table) if row[0] == "<b>warm"] == [str(len(given))]
    table.locator("tr", has_text="<b>warm").locator("a").last.click()
    page.wait_for_selector(".card:visible")
    assert sorted(page.locator(".card .id:visible").all_text_contents()) == given

    page.get_by_label("Predicted keyword").select_option(label="any")
    page.get_by_label("True keyword").select_option(label="unseen")
    for only, count in (("wrong", 4), ("right", 0)):
        page.get_by_label("Show").select_option(only)
        assert page.locator(".card:visible").count() == count


def test_weak_keywords_are_named_and_not_put_down_to_the_test_images(project, page):
    weak = load_model(project.folder / "results/models/tags.h5").info()["weak_keywords"]
    go(page, "verdict")
    assert "once" in weak and page.locator(".own bdi").all_text_contents() == list(weak)
    assert "left-out" in page.inner_text(".own") and "trust" not in page.inner_text(".tiles")
    go(page, "annotation-tags/keywords")
    assert page.locator(".weak bdi").all_text_contents() == list(weak)


def test_only_the_stored_models_answers_come_with_its_reasons(project, page):
    method = load_model(project.folder / "results/models/tags.h5").info()["method"]
    go(page, "annotation-tags/images")
    for name in project.config["annotation"]["methods"]:
        page.locator("[name=run]").select_option(label=f"{name}, five tags")
        assert page.locator(".card:visible").count()
        assert bool(page.locator(".card:visible .ground").count()) == (name == method)


def test_every_view_of_the_report_is_readable(page):
    text = look_through(page, 390, "light")
    assert "<b>warm" in text
    for number in ("Table 1", "Table 2", "Figure 1", "Figure 2, top", "Figure 3"):
        assert f"LSDM paper, {number}" in text


def test_changing_the_test_labels_changes_no_prediction(project):
    before = (
        [stored_tags(project, method) for method in ("lsdm", "auto")],
        project.table("annotation"),
    )
    write_csv(project.folder / "items.csv", tagged_rows(["aaa", "violet", "red", "red", "green"]))
    project.run("results/tables/annotation.csv")
    assert [stored_tags(project, method) for method in ("lsdm", "auto")] == before[0]
    assert project.table("annotation") != before[1]


@pytest.mark.parametrize("name", ["espgame", "iaprtc12"])
def test_the_other_benchmarks_run_from_feature_files_of_their_layout(name, tmp_path):
    config = yaml.safe_load((ROOT / "experiments" / f"{name}.yaml").read_text())
    config["output"] = "results"
    config["annotation"] |= {"seeds": 0, "label_shards": 1, "methods": ["2pknn", "lsdm"]}
    project = Project(tmp_path, config)
    lear_folder(tmp_path / "downloads" / name, name, words=12)
    project.run("results/tables/annotation.csv")
    assert all(float(row["image_recall"]) > 70 for row in project.table("annotation"))
    assert {"espgame": "44.1 / 26.2", "iaprtc12": "47.6 / 36.1"}[name] in (
        tmp_path / "results/tables/annotation.md"
    ).read_text()


def test_a_feature_file_of_the_wrong_length_is_named(tmp_path):
    project = Project(tmp_path, {"datasets": {"d": {"lear": "d"}}, "annotation": {}})
    lear_folder(tmp_path / "d", "d")
    write_lear_file(tmp_path / "d" / "d_test_Gist.fvec", np.ones((7, 24)))
    assert "d_test_Gist.fvec: 7 rows" in project.semetric("check", "my.yaml", fails=True).output
