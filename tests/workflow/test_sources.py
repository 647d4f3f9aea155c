"""Other ways in: archives, imported embeddings, `fit`, and no test images."""

import csv
import hashlib
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from projects import Project, class_folders, write_csv
from semetric import load_model

TABLE = "results/tables/classification.csv"
QUICK = {"features": "color", "methods": "knn", "k": 3, "seeds": 0}


def test_an_archive_from_a_server(tmp_path):
    class_folders(
        tmp_path / "set" / "256_ObjectCategories", ["049.cormorant", "158.penguin", "257.clutter"]
    )
    (tmp_path / "set/256_ObjectCategories/158.penguin/RENAME2").write_text("#!/bin/sh")
    (tmp_path / "set/256_ObjectCategories/158.penguin/greg").mkdir()
    shutil.make_archive(tmp_path / "set", "tar", tmp_path / "set")
    checksum = hashlib.md5((tmp_path / "set.tar").read_bytes()).hexdigest()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    archive = {
        "source": f"http://127.0.0.1:{server.server_port}/set.tar",
        "checksum": "md5:" + "0" * 32,
    }
    dataset = {
        "archive": archive,
        "images": "256_ObjectCategories",
        "classes": ["049.cormorant", "158.penguin"],
    }
    config = {"datasets": {"d": dataset}, "classification": QUICK}
    project = Project(tmp_path / "work", config, no_proxy="127.0.0.1")
    try:
        assert "wrong checksum" in project.run(TABLE, fails=True).stderr[-700:]
        archive["checksum"] = f"md5:{checksum}"
        project.run(TABLE)
    finally:
        server.shutdown()
        server.server_close()
    assert float(project.table("classification")[0]["accuracy"]) > 70
    assert "Nothing to be done" in project.run(TABLE).output

    archive["source"], dataset["classes"] = "../set.tar", ["049.cormorant", "159.people"]
    assert "no images of '159.people'" in project.run(TABLE, fails=True).output


def test_imported_embeddings_with_rank_columns_and_no_images(tmp_path, rng):
    labels, y = ["NA", "None", "1.0", "null"], np.arange(120) % 4
    ids = [f"{n:03d}" for n in range(120)]
    vectors, order = 3 * np.eye(4, 16)[y] + rng.normal(size=(120, 16)), rng.permutation(120)
    np.save(tmp_path / "clip.npy", vectors[order])
    (tmp_path / "clip.ids.txt").write_text("\n".join(np.array(ids)[order]))
    # The last class has no training image.
    splits = ["test" if n >= 80 or n % 4 == 3 else "train" for n in range(120)]
    write_csv(
        tmp_path / "items.csv",
        [["id", "label", "split"], *zip(ids, np.array(labels)[y], splits, strict=True)],
    )
    write_csv(tmp_path / "ranks.csv", [["Family", "Species"], *zip("aabb", labels, strict=True)])
    dataset = {"manifest": "items.csv", "taxonomy": "ranks.csv", "embeddings": {"clip": "clip.npy"}}
    grid = {
        "features": "clip",
        "methods": ["snca", "auto"],
        "measures": ["res"],
    }
    project = Project(
        tmp_path,
        {
            "datasets": {"d": dataset},
            "classification": QUICK | grid | {"controls": [], "unknowns": []},
        },
    )
    assert "without a training image, never predicted: 'null'" in project.run().output
    rows = project.table("classification")
    assert len(rows) == 2 and all(40 < float(row["accuracy"]) <= 50 for row in rows)

    done = project.semetric(
        "predict", "results/models/d.h5", "--embeddings", "clip.npy", "--format", "json"
    )
    answers = {row["path"]: row["label"] for row in json.loads(done.stdout)}
    assert np.mean([answers[ids[n]] == labels[y[n]] for n in range(120) if y[n] < 3]) > 0.85
    assert (
        "imported vectors"
        in project.semetric("predict", "results/models/d.h5", "x.png", fails=True).output
    )


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_fit_gives_the_workflows_answers_on_a_given_split(tmp_path, rng):
    class_folders(tmp_path, "abcd", 16)
    rows = [[f"{c}/{n}.png", c, "train" if n < 11 else "test"] for c in "abcd" for n in range(16)]
    write_csv(tmp_path / "items.csv", [["path", "label", "split"], *rows])
    write_csv(tmp_path / "tree.csv", [["child", "parent"], *zip("abcd", "xxyy", strict=True)])
    config = {
        "datasets": {"d": {"manifest": "items.csv", "taxonomy": "tree.csv"}},
        "classification": {"features": "color+gist", "methods": "auto", "seeds": 0},
    }
    project = Project(tmp_path, config)
    project.run(TABLE, "results/models/d.h5")
    done = project.semetric(
        *["fit", "items.csv", "-o", "m.h5", "--features", "color+gist", "--taxonomy", "tree.csv"]
    )
    assert (
        "describing images" in done.stderr
        and "x > a" in done.stderr
        and "95% interval" in done.stdout
    )
    tests = [tmp_path / row[0] for row in rows if row[2] == "test"]
    ours, theirs = (
        load_model(tmp_path / name).predict(tests) for name in ("m.h5", "results/models/d.h5")
    )
    assert [
        replace(a, confidence=0, concept_confidence=0, lineage_confidences=()) for a in ours
    ] == [replace(a, confidence=0, concept_confidence=0, lineage_confidences=()) for a in theirs]
    np.testing.assert_allclose(
        *([a.confidence for a in found] for found in (ours, theirs)), atol=1e-4
    )
    (scores,) = csv.DictReader(
        project.semetric("evaluate", "m.h5", "items.csv").stdout.splitlines()
    )
    (expected,) = project.table("classification")
    shared = scores.keys() & expected.keys() - {"images"}  # `evaluate` has more intervals
    assert len(shared) >= 10
    for name in shared:
        assert float(scores[name]) == pytest.approx(float(expected[name]), abs=1e-3), name


def test_without_test_images_the_scores_are_called_left_out_estimates(tmp_path, rng):
    y = np.arange(60) % 3
    np.save(tmp_path / "x.npy", 3 * np.eye(3, 8)[y] + rng.normal(size=(60, 8)))
    (tmp_path / "x.ids.txt").write_text("\n".join(map(str, range(60))))
    write_csv(
        tmp_path / "items.csv",
        [["id", "label", "labels"], *([n, y[n], f"k{y[n]}"] for n in range(60))],
    )
    dataset = {
        "manifest": "items.csv",
        "taxonomy": "flat",
        "embeddings": {"x": "x.npy"},
        "test_fraction": 0,
    }
    config = {"datasets": {"d": dataset}, "annotation": {"features": "x", "methods": "2pknn"}}
    project = Project(tmp_path, config | {"classification": QUICK | {"features": "x"}})
    assert project.run().stdout.count("from 60 images") == 2
    for name in ("tables/classification.md", "tables/annotation.md", "report.html"):
        assert "left-out estimates" in (tmp_path / "results" / name).read_text()
    (row,) = project.table("classification")
    assert row["accuracy"] == row["validation_accuracy"] and float(row["accuracy"]) > 70
