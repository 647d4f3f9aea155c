"""Each test makes one change to a copy of one project, and lists what is made again."""

import copy
import re
import shutil

import numpy as np
import pytest

from projects import Project, class_folders, picture
from semetric.bundle import ROOT

TABLE = "results/tables/classification.csv"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reruns")
    checkout = folder / "checkout"
    for name in ("workflow", "envs"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("Snakefile", "data"):
        (checkout / name).symlink_to(ROOT / name)
    config = {
        "shard_size": 25,
        "datasets": {"d": {"images": "photos", "taxonomy": "tree.csv"}},
        "classification": {
            "methods": ["knn", "semantic-linear"],
            "measures": ["lcs"],
            "k": [3],
            "seeds": [0],
        },
    }
    project = Project(folder, config, PYTHONPATH=str(checkout / "workflow"))
    class_folders(folder / "photos", ["crane", "penguin", "zebra"], 10)
    (folder / "tree.csv").write_text("child,parent\ncrane,bird\npenguin,bird\nzebra,\n")
    project.run(TABLE)
    return project


@pytest.fixture
def project(finished, tmp_path):
    folder = shutil.copytree(finished.folder, tmp_path / "copy", symlinks=True)
    workflow = folder / "checkout" / "workflow"
    project = Project(folder, copy.deepcopy(finished.config), PYTHONPATH=str(workflow))
    project.package = workflow / "semetric"
    return project


def remade(project):
    before = project.stamps()
    project.run(TABLE)
    changed = (name for name, stamp in project.stamps().items() if before.get(name) != stamp)
    return {name.removeprefix("d/").removesuffix(".h5") for name in changed}


def stages(names):
    return {name.partition("/")[0] for name in names}


def test_no_change_even_without_snakemakes_records(project):
    shutil.rmtree(project.folder / ".snakemake")
    assert "Nothing to be done" in project.run(TABLE).output


def test_a_changed_taxonomy(project):
    before = project.table("classification")
    (project.folder / "tree.csv").write_text("child,parent\ncrane,\npenguin,a\nzebra,a\n")
    names = remade(project)
    assert stages(names) == {"taxonomy", "metric", "predictions"}
    assert not any(name.startswith("metric") and "/knn/" in name for name in names)
    assert project.table("classification") != before


@pytest.mark.parametrize("change", ["added", "replaced", "removed"])
def test_an_image(project, change):
    """With Snakemake's records gone, so that only the artifacts can tell."""
    shutil.rmtree(project.folder / ".snakemake")
    project.config["classification"]["methods"] = ["knn"]
    path = project.folder / "photos" / "zebra" / ("new.png" if change == "added" else "3.png")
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
    assert stages(names) == {
        "descriptors",
        "features",
        "look_alikes",
        "pca",
        "metric",
        "predictions",
    }
    assert all("/gist/" in name for name in names)


def planned(project, *targets):
    """The rules that plain Snakemake would run."""
    command = "snakemake", *targets, "-s", project.package.parents[1] / "Snakefile"
    output = project.call(*command, "--configfile", "my.yaml", "-n").output
    return set(re.findall(r"^rule (\w+):", output, re.MULTILINE))


def test_a_setting_after_the_results_were_renamed(project):
    (project.folder / "results").rename(project.folder / "kept")
    project.config["output"], table = "kept", TABLE.replace("results", "kept")
    assert not planned(project, table)
    project.config["classification"]["pca"] = 5
    assert planned(project, table) == {"pca", "metric", "predictions", "classification_table"}


def test_a_table_is_stale_past_deleted_artifacts(project):
    for name in (".snakemake", "results/artifacts"):
        shutil.rmtree(project.folder / name)
    assert not planned(project, TABLE)
    (project.folder / "photos" / "zebra" / "3.png").unlink()
    assert {"classic_descriptors", "classification_table"} <= planned(project, TABLE)


def test_an_edit_to_a_measure(project):
    code = project.package / "taxonomy" / "measures.py"
    code.write_text(code.read_text().replace("np.maximum.outer", "np.minimum.outer"))
    knn = "results/artifacts/d/predictions/color/knn/none/k3-seed0.h5"
    assert "predictions" in (rules := planned(project, knn))
    assert not {"inspection", "classic_descriptors", "manifest", "features"} & {*rules}


def test_a_new_k(project):
    project.config["classification"]["k"].append(5)
    runs = [
        f"{feature}/{run}"
        for feature in ("color", "gist")
        for run in ("knn/none", "semantic-linear/lcs")
    ]
    assert remade(project) == {f"predictions/{run}/k5-seed0" for run in runs}
    assert len(project.table("classification")) == 8


def test_a_new_measure(project):
    project.config["classification"]["measures"].append("path")
    names = remade(project)
    assert stages(names) == {"metric", "predictions"}
    assert all("/path" in name for name in names)


def test_a_new_seed(project):
    project.config["classification"] |= {"seeds": [0, 1]}
    names = remade(project)
    assert stages(names) == {"split", "look_alikes", "pca", "metric", "predictions"}
    assert all(name.endswith("seed1") for name in names)
