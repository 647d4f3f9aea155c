"""From a library's own keywords to a tagger, and from its answers back to sidecars."""

import csv
import json
import re
import shutil

import numpy as np
import pytest
import yaml
from click.testing import CliRunner

from photo_files import exiftool, needs_exiftool, packet, photo, read_back
from projects import Project, class_folders, write_csv
from semetric.bundle import ROOT
from semetric.cli import main
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.model.answers import Prediction
from semetric.tasks.model import load_model
from semetric.tasks.photo_tagging import PhotoTagging

# Each keyword paints one quarter of a photo.
PAINTS = {
    ("Nature", "Water", "海"): (30, 60, 220),
    ("Nature", 'it\'s "green"'): (40, 190, 50),
    ("R&B <live>",): (220, 40, 40),
    ("Города", "Москва"): (230, 220, 40),
}
KEYWORDS = list(PAINTS)


def semetric(*arguments, status=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def rows(done):
    return list(csv.DictReader(done.stdout.splitlines()))


def shown(number):
    return [keyword for bit, keyword in enumerate(KEYWORDS) if number % 16 >> bit & 1]


def painted(path, number, xmp=b""):
    quarters = [PAINTS[own] if own in shown(number) else (128, 128, 128) for own in KEYWORDS]
    pixels = np.repeat(quarters, 8, axis=0) + np.random.default_rng(number).normal(
        0, 6, (32, 32, 3)
    )
    return photo(path, xmp, pixels.clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Keywords inside the photos, in IPTC and in both kinds of sidecar. A sixteenth has none."""
    root, commands = tmp_path_factory.mktemp("library"), []
    for number in range(96):
        path, keywords = painted(root / f"photos/{2020 + number % 2}/{number}.jpg", number), []
        for own in shown(number):
            keywords += [f"-XMP-dc:Subject={own[-1]}", f"-HierarchicalSubject={'|'.join(own)}"]
        place = (path, path.with_suffix(".xmp"), f"{path}.xmp", path, path)[number % 5]
        if number % 5 == 4:
            keywords = [f"-IPTC:Keywords={own[-1]}" for own in shown(number)]
            keywords += ["-IPTC:CodedCharacterSet=UTF8"] * bool(keywords)
        commands += [[*keywords, place]] if keywords else []
    exiftool(*commands)
    fitted = semetric("fit", root / "photos", "-o", root / "m.h5", "--features", "rgb")
    return root, fitted


@needs_exiftool
def test_exiftool_writes_what_is_learned_and_reads_what_is_predicted(library, tmp_path):
    root, fitted = library
    assert "90 images, 0 classes, 4 keywords" in fitted.stderr
    assert "left out 6 photos without keywords" in fitted.stderr
    paths = [painted(tmp_path / f"{n}.jpg", n) for n in (175, 165, 170, 161)]
    sidecars = [
        tmp_path / name for name in ("175.xmp", "165.jpg.xmp", "170.jpg.xmp", "161.jpg.xmp")
    ]
    exiftool(
        ["-XMP:Rating=4", "-Subject=earlier & <own>", sidecars[0]],
        ["-XMP:Rating=4", "-Subject=earlier & <own>", sidecars[1]],
        ["-XMP:Rating=4", "-Subject=earlier & <own>", paths[2]],
        ["-EXIF:Rating=4", "-Keywords=earlier & <own>", paths[3]],
    )
    photos = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}
    assert "to 4 sidecars" in semetric("predict", root / "m.h5", tmp_path, "--xmp").stderr
    for path, tags in zip(paths, read_back(*sidecars), strict=True):
        expected = [("earlier & <own>",), *shown(int(path.stem))]
        assert sorted(tags["Subject"]) == sorted(own[-1] for own in expected)
        assert sorted(tags["HierarchicalSubject"]) == sorted(map("|".join, expected))
        assert tags["Rating"] == 4
    files = {path: path.read_bytes() for path in [*paths, *sidecars]}
    assert "to 0 sidecars" in semetric("predict", root / "m.h5", tmp_path, "--xmp").stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
    assert {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths} == photos


@needs_exiftool
def test_keywords_have_their_columns_also_where_the_first_photo_has_none(library, tmp_path):
    model, paths = library[0] / "m.h5", [painted(tmp_path / f"{n}.jpg", n) for n in (160, 165)]
    found = rows(semetric("predict", model, *paths))
    assert list(found[0])[-2:] == ["keywords", "keyword_confidences"]
    assert not found[0]["keywords"] and {*found[1]["keywords"].split("|")} == {"海", "R&B <live>"}
    done = semetric("predict", model, paths[0], "--format", "json", "--xmp")
    assert json.loads(done.stdout)[0]["keywords"] == [] and not list(tmp_path.glob("*.xmp"))


@needs_exiftool
def test_a_precision_can_be_asked_for(library):
    model, photos = library[0] / "m.h5", library[0] / "photos/2021"
    expected = [answer.keywords for answer in load_model(model).predict(photos, precision=60)]
    found = json.loads(semetric("predict", model, photos, "--precision=60", "--format=json").stdout)
    assert [tuple(row["keywords"]) for row in found] == expected
    for asked, refusal in (("0.9", "in percent"), ("100", "Ask for less")):
        assert (
            refusal in semetric("predict", model, "absent", "--precision", asked, status=2).stderr
        )


@needs_exiftool
def test_update_and_evaluate_take_keywords_whatever_the_folders(library, tmp_path):
    for number in range(161, 176):
        xmp = packet(None, [*map("|".join, shown(number)), *["Nature|new"] * (number % 2)])
        painted(tmp_path / ("Rome", "Paris")[number % 2] / f"{number}.jpg", number, xmp)
    painted(tmp_path / "Rome/unlabelled.jpg", 191)
    (scores,) = rows(semetric("evaluate", library[0] / "m.h5", tmp_path))
    assert scores["images"] == "15" and float(scores["micro_precision"]) == 100
    said = semetric("update", library[0] / "m.h5", tmp_path, "-o", tmp_path / "new.h5").stdout
    assert "new keywords (1): 'new'" in said and "described 15 images" in said


@needs_exiftool
def test_init_and_run_take_keywords(library, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(library[0] / "photos", tmp_path / "photos")
    assert "90 images, 0 classes, 4 keywords" in project.semetric("init", "photos").stdout
    project.config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    project.config["annotation"] |= {"features": ["rgb"], "methods": ["2pknn"]}
    project.config.pop("descriptors", None)
    project.run("results/models/photos.h5")
    facts = json.loads(
        semetric("info", tmp_path / "results/models/photos.h5", "--format=json").stdout
    )
    assert sorted(facts["keywords"]) == sorted(own[-1] for own in KEYWORDS)


@needs_exiftool
def test_the_manuals_commands(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(library[0] / "photos/2020", tmp_path / "library")
    painted(tmp_path / "library/a.jpg", 164)
    page = (ROOT / "docs/photo-libraries.md").read_text()
    for line in "".join(re.findall(r"(?s)```shell\n(.*?)```", page)).splitlines():
        program, *arguments = line.partition(" >")[0].split()
        if program == "exiftool":
            exiftool(arguments)
        else:
            semetric(*arguments, *["--features=rgb"] * ("fit" in arguments))
    assert read_back("library/a.jpg")[0]["Subject"] == ["R&B <live>"]
    assert "Added" not in read_back("library/a.jpg.xmp")[0]


def test_a_classifier_writes_its_label_or_what_is_sure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    class_folders(tmp_path / "photos", ["cat", "dog", "owl"], 6)
    edges = [["cat", "pet"], ["dog", "pet"], ["pet", "animal"], ["owl", "animal"]]
    write_csv("tree.csv", [["child", "parent"], *edges])
    semetric("fit", "photos", "-o", "m.h5", "--features", "color", "--taxonomy", "tree.csv")
    done = semetric("predict", "m.h5", "photos/cat", "--xmp", "--backoff", "99.9")
    assert "nothing sure for 6" in done.stderr and not list(tmp_path.rglob("*.xmp"))

    (damaged := tmp_path / "photos/cat/0.xmp").write_text("<x:xmp")
    done = semetric("predict", "m.h5", "photos/cat", "--xmp", "--xmp-name", "a.xmp", status=1)
    assert "0.xmp: its XMP is damaged" in done.stderr and damaged.read_text() == "<x:xmp"
    answers = rows(done)
    assert len(answers) == 6
    for row in answers[1:]:
        written = Packet((tmp_path / row["path"]).with_suffix(".xmp").read_bytes())
        assert written.values("dc:subject") == [row["label"]]
        assert written.values("lr:hierarchicalSubject") == [row["lineage"]]

    tagging = PhotoTagging(load_model("m.h5"), None, cautious=True)
    for name, unknown in (("1", False), ("2", True)):
        answer = Prediction("dog", 0.5, (), "pet", unknown=unknown)
        tagging.add(f"photos/dog/{name}.png", answer)
    (sidecar,) = tmp_path.glob("photos/dog/*.xmp")
    assert Packet(sidecar.read_bytes()).values("lr:hierarchicalSubject") == ["animal|pet"]
    too_few = semetric("predict", "m.h5", "photos", "--precision", "90")
    assert "no label is accepted" in too_few.stderr
