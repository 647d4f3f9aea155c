import h5py
import numpy as np
import pytest

from semetric import InputError, load_model
from semetric.storage.hdf5 import read_artifact, read_header, write_artifact

VECTORS = np.array([[1, 2], [3, 0.5]], np.float32)


def test_an_artifact_reads_back(tmp_path):
    content = {
        "ids": np.array(["猫", ""]),
        "inner": {"x": VECTORS, "none": None},
        "long": list(range(30000)),
    }
    write_artifact(tmp_path / "a.h5", "thing", content, {"seed": 1}, compress=True)
    np.testing.assert_equal(read_artifact(tmp_path / "a.h5", "thing"), content)
    assert read_header(tmp_path / "a.h5") == ("thing", {"seed": 1})
    assert list(read_artifact(tmp_path / "a.h5", "thing", "ids")) == ["ids"]


def test_a_failed_write_leaves_the_old_artifact_and_nothing_else(tmp_path):
    write_artifact(tmp_path / "a.h5", "thing", {"x": 1}, {})
    with pytest.raises(AttributeError):
        write_artifact(tmp_path / "a.h5", "thing", {"x": VECTORS, "y": object()}, {})
    assert read_artifact(tmp_path / "a.h5", "thing") == {"x": 1}
    assert [path.name for path in tmp_path.iterdir()] == ["a.h5"]


def test_a_file_that_is_no_usable_model_says_why(tmp_path, rng):
    for name in ("newer", "cut", "flipped", "split"):
        kind = "split" if name == "split" else "model"
        write_artifact(tmp_path / name, kind, {"x": rng.random(9999)}, {}, compress=True)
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
