import subprocess
import sys
from dataclasses import dataclass, fields
from importlib import import_module

import h5py
import numpy as np
import pytest

from semetric import InputError, load_model
from semetric.bundle import ROOT
from semetric.storage.hdf5 import Header, read_content, read_header, write_content
from semetric.storage.records import kind_of, plain, read_artifact, stored_name, write_artifact

VECTORS = np.array([[1, 2], [3, 0.5]], np.float32)


@dataclass(frozen=True)
class Inner:
    x: np.ndarray
    pairs: list[tuple[str, str]]


@dataclass(frozen=True)
class SomeThing:
    ids: np.ndarray
    inner: Inner
    absent: Inner | None
    by_label: dict[str, str]
    long: list[int]


def test_an_artifact_reads_back(tmp_path):
    inner, labels = Inner(VECTORS, [("a", "b")]), {"a/b": "x", "": "y", ".": "z"}
    thing = SomeThing(np.array(["猫", ""]), inner, None, labels, list(range(30000)))
    write_artifact(tmp_path / "a.h5", thing, '{"seed": 1}', "abc")
    found = read_artifact(tmp_path / "a.h5", SomeThing)
    np.testing.assert_equal(plain(found), plain(thing))
    assert found.inner.pairs == [("a", "b")]
    assert read_header(tmp_path / "a.h5") == Header("some_thing", '{"seed": 1}', "abc")


@pytest.mark.parametrize(
    ("home", "kind", "names"),
    [
        ("stages.images.artifacts:Manifest", "manifest", "ids paths labels tags splits links"),
        ("stages.images.inspection:Inspection", "inspection", "ids digests problems"),
        ("dataset.splitting:Split", "split", "ids test held_out"),
        ("stages.descriptors.artifacts:Features", "features", "ids vectors descriptor"),
        ("stages.classification.artifacts:Similarity", "similarity", "labels matrix"),
        ("stages.classification.artifacts:Pca", "pca", "ids vectors projection"),
        ("stages.classification.artifacts:Metric", "metric", "space test training_ids test_ids"),
        ("evaluation.classification:Predictions", "predictions", "ids truth ranking scores"),
        ("evaluation.annotation:Annotations", "annotations", "ids labels truth tags state"),
    ],
)
def test_the_documented_names_of_artifacts_stay(home, kind, names):
    module, name = home.split(":")
    artifact = getattr(import_module(f"semetric.{module}"), name)
    assert kind_of(artifact) == kind
    assert set(names.split()) <= {stored_name(field.name) for field in fields(artifact)}


def test_a_failed_write_leaves_the_old_artifact_and_nothing_else(tmp_path):
    write_content(tmp_path / "a.h5", Header("thing"), {"x": 1})
    with pytest.raises(AttributeError):
        write_content(tmp_path / "a.h5", Header("thing"), {"x": VECTORS, "y": object()})
    assert read_content(tmp_path / "a.h5", "thing") == {"x": 1}
    assert [path.name for path in tmp_path.iterdir()] == ["a.h5"]


def test_a_model_that_is_open_in_h5py_opens(tmp_path):
    (tmp_path / "m.h5").write_bytes((ROOT / "tests/data/format-1/classifier.h5").read_bytes())
    with h5py.File(tmp_path / "m.h5"):
        assert load_model(tmp_path / "m.h5").classes == ["bird", "fish", "flag"]


def test_a_file_that_is_no_usable_model_says_why(tmp_path, rng):
    for name in ("newer", "cut", "flipped", "split"):
        kind = "split" if name == "split" else "model"
        write_content(tmp_path / name, Header(kind), {"x": rng.random(9999)}, compress=True)
    with h5py.File(tmp_path / "newer", "a") as file:
        file.attrs["format_version"] += 1
    whole = (tmp_path / "cut").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-100])
    (tmp_path / "flipped").write_bytes(whole[:-100] + bytes(100))
    h5py.File(tmp_path / "foreign", "w").close()
    (tmp_path / "text").write_text("hello")
    causes = {
        "newer": "newer format",
        "cut": "cut short",
        "flipped": "damaged",
        "foreign": "not one of semetric's",
        "text": "not HDF5",
        "split": "a semetric split, not a model",
        "gone": "no such file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            load_model(tmp_path / name)


def test_no_changed_byte_goes_unnoticed(tmp_path, rng):
    content = {"labels": np.array(["gull", "tern"]), "x": VECTORS, "notes": {"k": 5}}
    write_content(tmp_path / "a.h5", Header("thing"), content, compress=True)
    whole = (tmp_path / "a.h5").read_bytes()
    known = [whole.index(text) for text in (b"gull", b"thing", b"{}")]
    for place in [*known, *rng.integers(8, len(whole), 100), len(whole) - 1]:
        changed = bytearray(whole)
        changed[place] ^= 1
        (tmp_path / "b.h5").write_bytes(changed)
        with pytest.raises(InputError, match="damaged"):
            read_content(tmp_path / "b.h5", "thing")


def test_a_write_that_fails_anywhere_is_one_error_that_names_the_file(tmp_path):
    pytest.importorskip("resource")
    program = """
import resource, numpy as np
from semetric.storage.hdf5 import Header, write_content
part = {"x": np.random.rand(900), "ids": np.array(["a"] * 300), "k": 5}
for limit in range(0, 100_000, 5_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, 10**6))
    try:
        write_content("m.h5", Header("thing"), {f"n{n}": part for n in range(20)}, True)
    except OSError as error:
        print(error.strerror, error.filename)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.splitlines() == [b"File too large m.h5"] * 20
    assert not list(tmp_path.iterdir())
