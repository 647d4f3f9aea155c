"""How often images are listed and decoded, and which changes to a photo compute its descriptors."""

import copy
import io
import os
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import ExifTags, Image

from projects import Project, class_folders
from semetric.dataset.images.reading import read_image
from semetric.descriptors.gist import gist
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest
from semetric.storage.records import read_artifact

PLAIN = [f"results/artifacts/d/features/{name}/plain.h5" for name in ("color", "gist")]
WITH_CODEBOOK = [*PLAIN, "results/artifacts/d/features/hue/seed0.h5"]
# Python's audit hook sees the real calls, in every process of a run.
SPY = """
import os, sys

def is_decoding():
    frame = sys._getframe()
    while frame and frame.f_code.co_name != "read_image":
        frame = frame.f_back
    return bool(frame)

def note(event, arguments):
    if event == "os.scandir" and str(arguments[0]).endswith("zebra"):
        what = "listed"
    elif event == "open" and str(arguments[0]).endswith(".jpg") and is_decoding():
        what = os.path.relpath(arguments[0], "photos")
    else:
        return
    with open("seen.txt", "a") as file:
        print(os.getpid(), what, file=file)

sys.addaudithook(note)
"""
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmp:Rating="5"
xmlns:xmp="http://ns.adobe.com/xap/1.0/"/></rdf:RDF></x:xmpmeta>"""


def spied(folder, config):
    (folder / "spy").mkdir(exist_ok=True)
    (folder / "spy" / "sitecustomize.py").write_text(SPY)
    path = os.pathsep.join(filter(None, [str(folder / "spy"), os.environ.get("PYTHONPATH")]))
    return Project(folder, config, PYTHONPATH=path)


def seen(project):
    """How many processes listed the dataset, and how often each photo was decoded."""
    lines = [line.split() for line in (project.folder / "seen.txt").read_text().splitlines()]
    (project.folder / "seen.txt").unlink()
    listers = {process for process, what in lines if what == "listed"}
    return len(listers), Counter(what for _, what in lines if what != "listed")


def with_segment(jpeg, content):
    return jpeg[:2] + b"\xff\xe1" + (len(content) + 2).to_bytes(2) + content + jpeg[2:]


def turned(jpeg, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return with_segment(jpeg, exif.tobytes())


def as_jpeg(path):
    Image.open(path).save(stream := io.BytesIO(), "JPEG")
    return stream.getvalue()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    config = {
        "shard_size": 20,
        "descriptors": {"hue": {"words": 5}},
        "datasets": {"d": {"images": "photos", "taxonomy": "flat"}},
        "classification": {"features": ["color", "gist", "hue"], "seeds": 0},
    }
    project = spied(tmp_path_factory.mktemp("growth"), config)
    class_folders(project.folder / "photos", ["crane", "zebra"], 12, "{}.jpg")
    for path in project.folder.glob("photos/*/*.jpg"):
        path.write_bytes(turned(as_jpeg(path), 1))
    project.run(*PLAIN)
    project.first = seen(project)
    project.run(*WITH_CODEBOOK)
    seen(project)
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy as `cp -r` makes it, with new dates. Each result is older than its inputs."""
    folder = shutil.copytree(finished.folder, tmp_path / "copy", copy_function=shutil.copy)
    shutil.rmtree(folder / ".snakemake")
    stages = ["descriptors", "codebook", "split", "manifest.h5", "inspection"]
    for path in folder.glob("results/artifacts/d/**/*.h5"):
        if (stage := path.relative_to(folder).parts[3]) in stages:
            os.utime(path, (1e9, 1e9 + 10 * stages.index(stage)))
    return spied(folder, copy.deepcopy(finished.config))


def described_again(project):
    before = project.stamps()
    project.run(*WITH_CODEBOOK)
    changed = (name for name, stamp in project.stamps().items() if before.get(name) != stamp)
    return {name for name in changed if name.split("/")[1] in ("descriptors", "codebook")}


def test_a_dataset_is_listed_once_and_each_job_decodes_its_own_shard(finished):
    listers, decoded = finished.first
    assert sum("/inspection/" in name for name in finished.stamps()) > 1
    assert listers == 1 and len(decoded) == 24 and set(decoded.values()) == {1 + len(PLAIN)}
    features = read_artifact(finished.folder / PLAIN[1], Features)
    expected = [gist(read_image(finished.folder / "photos" / name)) for name in features.ids]
    np.testing.assert_allclose(features.vectors, expected, rtol=1e-5)


def test_copying_renaming_and_rating_describe_nothing(project):
    photo = project.folder / "photos" / "zebra" / "3.jpg"
    photo.write_bytes(with_segment(photo.read_bytes(), b"http://ns.adobe.com/xap/1.0/\0" + XMP))
    photo.with_name("4.jpg.xmp").write_bytes(XMP)
    (project.folder / "photos").rename(project.folder / "renamed")
    project.config["datasets"]["d"]["images"] = "renamed"
    assert not described_again(project)
    assert seen(project)[1] == {"../renamed/zebra/3.jpg": 1}
    assert "Nothing to be done" in project.run(*WITH_CODEBOOK).output and not seen(project)[1]
    manifest = read_artifact(project.folder / "results/artifacts/d/manifest.h5", Manifest)
    assert all(path.startswith("renamed/") for path in manifest.paths)


def test_a_turn_that_keeps_the_size_and_the_date_is_described(project):
    photo = project.folder / "photos" / "zebra" / "3.jpg"
    before, upright = photo.stat(), len(turned(b"..", 1))
    photo.write_bytes(turned(b"\xff\xd8" + photo.read_bytes()[upright:], 6))
    os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert photo.stat().st_size == before.st_size
    again = described_again(project)
    assert sum("/gist/" in name for name in again) == 1 and "d/codebook/hue/seed0.h5" in again
    features = read_artifact(project.folder / PLAIN[1], Features)
    (vector,) = features.vectors[features.ids == "zebra/3.jpg"]
    np.testing.assert_allclose(vector, gist(read_image(photo)), rtol=1e-5)


def test_a_new_network_reruns_nothing_else_and_a_forced_job_reruns_what_follows(project):
    pytest.importorskip("transformers")
    from tiny_networks import SIZE, saved

    saved(project.folder / "net", "Dinov2Model")
    project.config["descriptors"]["net"] = {"model": "net", "size": SIZE}
    project.config["classification"]["features"] = ["color", "net"]
    planned = project.run(PLAIN[0], PLAIN[0].replace("color", "net"), "-n").output
    assert "rule descriptors:" in planned and "rule inspection:" not in planned
    planned = project.run(PLAIN[0], "-n", "--forcerun", "inspection").output
    assert "rule classic_descriptors:" in planned


def test_a_job_that_is_given_a_gpu_does_not_fall_back_to_the_processor(project):
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this machine has a GPU")
    from tiny_networks import SIZE, saved

    saved(project.folder / "net", "Dinov2Model")
    project.config["descriptors"]["net"] = {"model": "net", "size": SIZE}
    project.config["classification"]["features"] = ["net"]
    shard = "results/artifacts/d/descriptors/net/plain/s0.h5"
    done = project.run(shard, "--set-resources", "descriptors:gpu=1", fails=True)
    assert "the device cuda was asked for, but this PyTorch" in done.output
