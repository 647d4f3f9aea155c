"""Each test makes one change to the same project, and lists the artifacts that are made again."""

import shutil

import numpy as np
import pytest

from projects import Project, class_folders, picture
from semetric.bundle import ROOT

TABLE = "results/tables/classification.csv"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, checkout = tmp_path_factory.mktemp("reruns"), tmp_path_factory.mktemp("checkout")
    for name in ("workflow", "envs"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("Snakefile", "data"):
        (checkout / name).symlink_to(ROOT / name)
    config = {
        "shard_size": 25,
        "datasets": {"d": {"images": "photos", "concepts": "concepts.csv"}},
        "classification": {"methods": ["knn", "snca"], "measures": ["lcs"], "k": [3], "seeds": [0]},
    }
    project = Project(folder, config, PYTHONPATH=str(checkout / "workflow"))
    project.package = checkout / "workflow" / "semetric"
    class_folders(folder / "photos", ["crane", "penguin", "zebra"], 10)
    (folder / "concepts.csv").write_text("label,concept\ncrane,crane.n.05\n")
    project.run(TABLE)
    return project


def remade(project):
    before = project.stamps()
    project.run(TABLE)
    changed = (name for name, stamp in project.stamps().items() if before.get(name) != stamp)
    return {name.removeprefix("d/").removesuffix(".h5") for name in changed}


def stages(names):
    return {name.partition("/")[0] for name in names}


def test_no_change(project):
    assert "Nothing to be done" in project.run(TABLE).output


def test_a_changed_concept(project):
    before = project.table("classification")
    (project.folder / "concepts.csv").write_text("label,concept\ncrane,crane.n.04\n")
    names = remade(project)
    assert stages(names) == {"taxonomy", "similarity", "metric", "predictions"}
    assert not any(name.startswith("metric") and "/knn/" in name for name in names)
    assert project.table("classification") != before


@pytest.mark.parametrize("change", ["added", "replaced", "removed"])
def test_an_image(project, change):
    path = project.folder / "photos" / "zebra" / "new.png"
    if change == "removed":
        path.unlink()
    else:
        picture(2, np.random.default_rng(len(change))).save(path)
    names = remade(project)
    (shard,) = (name.split("/")[1] for name in names if name.startswith("inspection"))
    extracted = {name for name in names if name.startswith("descriptors")}
    assert extracted == {f"descriptors/{feature}/plain/{shard}" for feature in ("color", "gist")}
    assert sum("/inspection/" in name for name in project.stamps()) > 1 and "predictions" in stages(
        names
    )


def test_an_edit_to_the_gist_code(project):
    code = project.package / "descriptors" / "gist.py"
    code.write_text(code.read_text() + "# only a comment\n")
    assert not remade(project)
    code.write_text(code.read_text().replace("(0.2 + np.sqrt", "(0.25 + np.sqrt"))
    names = remade(project)
    assert stages(names) == {"descriptors", "features", "pca", "metric", "predictions"}
    assert all("/gist/" in name for name in names)


def test_a_new_k(project):
    project.config["classification"]["k"].append(5)
    runs = [f"{feature}/{run}" for feature in ("color", "gist") for run in ("knn/none", "snca/lcs")]
    assert remade(project) == {f"predictions/{run}/k5-seed0" for run in runs}
    assert len(project.table("classification")) == 8


def test_a_new_measure(project):
    project.config["classification"]["measures"].append("path")
    names = remade(project)
    assert stages(names) == {"similarity", "metric", "predictions"}
    assert all("/path" in name for name in names)


def test_a_new_seed(project):
    project.config["classification"] |= {"seeds": [0, 1], "k": [3], "measures": ["lcs"]}
    names = remade(project)
    assert stages(names) == {"split", "pca", "metric", "predictions"}
    assert all(name.endswith("seed1") for name in names)
