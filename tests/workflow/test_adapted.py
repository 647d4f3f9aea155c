"""A network that is adapted for each split, and by-products that share a network's pass."""

import numpy as np
import pytest

import semetric
from projects import Project, class_folders, write_csv
from semetric.planning.checking import complete
from semetric.planning.plan import Plan
from semetric.registry import DESCRIPTORS
from semetric.stages.descriptors.artifacts import Features, Network
from semetric.stages.images.artifacts import Manifest
from semetric.storage.records import read_artifact

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

ARTIFACTS = "results/artifacts/d"
FEATURES = "dinov2-inner+dinov2-centre+dinov2-adapted"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    pytest.importorskip("transformers")
    from tiny_networks import SIZE, VIT, saved

    net = {"model": "net", "size": SIZE}
    descriptors = {
        "dinov2": net,
        "dinov2-adapted": net | {"epochs": 1},
        "dinov2-inner": net | {"blocks": 1},
        "dinov2-centre": net,
    }
    grid = {"features": FEATURES, "methods": "auto", "seeds": [0, 1]}
    config = {
        "descriptors": descriptors,
        "datasets": {"d": {"manifest": "items.csv", "taxonomy": "flat"}},
        "classification": grid,
    }
    project = Project(tmp_path_factory.mktemp("adapted"), config)
    saved(
        project.folder / "net",
        "Dinov2Model",
        VIT | {"num_hidden_layers": 2, "intermediate_size": 64},
    )
    class_folders(project.folder, "abc", 24)
    rows = [[f"{c}/{n}.png", c, "train" if n < 20 else "test"] for c in "abc" for n in range(24)]
    write_csv(project.folder / "items.csv", [["path", "label", "split"], *rows])
    project.run("results/models/d.h5", "--set-threads", "adapted_network=1")
    return project


def test_each_seed_has_a_network_that_sees_no_test_image(project):
    manifest = read_artifact(project.folder / ARTIFACTS / "manifest.h5", Manifest)
    file = f"{ARTIFACTS}/adapted_network/dinov2-adapted/seed0.h5"
    adapted = read_artifact(project.folder / file, Network).descriptor
    assert adapted.changes and {*adapted.seen} < {*manifest.digests[manifest.splits == "train"]}
    planned = project.run("results/tables/classification.csv", "-n").output
    assert (
        f"output: {file.replace('seed0', 'seed1')}" in planned and f"output: {file}" not in planned
    )


def test_its_model_is_that_of_fit_and_promises_on_unseen_images_alone(project, monkeypatch):
    monkeypatch.setitem(DESCRIPTORS["dinov2-adapted"].settings, "epochs", 1)
    monkeypatch.setitem(DESCRIPTORS["dinov2-inner"].settings, "blocks", [1])
    run = semetric.load_model(project.folder / "results/models/d.h5")
    fitted = semetric.fit(
        project.folder / "items.csv",
        features=FEATURES,
        taxonomy="flat",
        size=project.config["descriptors"]["dinov2"]["size"],
        networks={"dinov2": project.folder / "net"},
    )
    unseen = np.sum(~run.classifier.training.seen)
    assert run.info()["left_out_images"] == unseen and 0 < unseen < 20
    assert run.classifier.expected == pytest.approx(fitted.classifier.expected, abs=0.01)
    tests = sorted(project.folder.glob("[abc]/2?.png"))
    np.testing.assert_allclose(run.predict_proba(tests), fitted.predict_proba(tests), atol=0.01)


@pytest.mark.parametrize(
    ("name", "blocks", "width"), [("dinov2-inner", [1], 32), ("dinov2-centre", [], 16)]
)
def test_by_products_come_from_the_plain_networks_job(project, name, blocks, width):
    assert not (project.folder / ARTIFACTS / "descriptors" / name).exists()
    inner = read_artifact(project.folder / ARTIFACTS / "features" / name / "plain.h5", Features)
    describers = semetric.load_model(project.folder / "results/models/d.h5").describers
    files = [project.folder / name for name in inner.ids]
    (alone,) = describers.read([inner.descriptor], files).of([inner.descriptor])
    assert (inner.descriptor.blocks, inner.vectors.shape[1]) == (blocks, width)
    np.testing.assert_allclose(inner.vectors, alone, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "fraction", "message"),
    [
        ({"loss": "snca"}, 0, "only on test images"),
        ({"loss": "snca", "size": 112}, 0.5, "frozen at the same size"),
        ({"loss": "scna"}, 0.5, "Did you mean 'snca'"),
        ({"loss": "snca", "measure": "shuffled-wup"}, 0.5, "unknown name 'wup'"),
    ],
)
def test_what_cannot_be_adapted_is_refused_before_any_job(tmp_path, settings, fraction, message):
    class_folders(tmp_path, "ab", 2)
    config = {
        "descriptors": {"mine": settings},
        "datasets": {"d": {"images": str(tmp_path), "test_fraction": fraction}},
        "classification": {"features": "mine"},
    }
    with pytest.raises(semetric.InputError, match=message):
        Plan(complete(config)).images.require_usable()
