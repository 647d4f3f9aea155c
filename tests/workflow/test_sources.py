"""Other ways in: archives, imported embeddings and pretrained models."""

import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import find_spec

import numpy as np
import pytest

from projects import Project, class_folders, write_csv
from semetric import load_model
from semetric.bundle import ROOT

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
        "measures": ["path", "res", "lch", "lcs"],
    }
    project = Project(
        tmp_path, {"datasets": {"d": dataset}, "classification": QUICK | grid | {"controls": []}}
    )
    assert "without a training image, never predicted: 'null'" in project.run().output
    rows = project.table("classification")
    assert len(rows) == 5 and all(40 < float(row["accuracy"]) <= 50 for row in rows)

    done = project.semetric(
        "predict", "results/models/d.h5", "--embeddings", "clip.npy", "--format", "json"
    )
    answers = {row["path"]: row["label"] for row in json.loads(done.stdout)}
    assert np.mean([answers[ids[n]] == labels[y[n]] for n in range(120) if y[n] < 3]) > 0.85
    assert (
        "imported vectors"
        in project.semetric("predict", "results/models/d.h5", "x.png", fails=True).output
    )


@pytest.mark.parametrize(
    "descriptor",
    [{"dinov2": {"size": 56}}, {"resnet": {"model": "resnet18.a1_in1k", "size": 64}}],
    ids=str,
)
def test_a_real_pretrained_model(descriptor, tmp_path):
    if not all(map(find_spec, ["torch", "transformers", "timm"])):
        pytest.skip("needs the extra [deep]: make deep")
    dataset = {
        "images": str(ROOT / "data/clipart/images"),
        "classes": ["bird", "flag", "hat"],
        "taxonomy": "flat",
    }
    grid = QUICK | {"features": list(descriptor), "methods": "auto"}
    project = Project(
        tmp_path, {"descriptors": descriptor, "datasets": {"d": dataset}, "classification": grid}
    )
    project.run(TABLE, "results/models/d.h5")
    assert float(project.table("classification")[0]["accuracy"]) > 85
    flags = sorted((ROOT / "data/clipart/images/flag").iterdir())[:3]
    assert {
        found.label for found in load_model(tmp_path / "results/models/d.h5").predict(flags)
    } == {"flag"}
