"""The cache of vectors saves time, and whatever is wrong with it costs nothing else."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import semetric
from projects import class_folders
from semetric.describing import cache, pictures
from semetric.describing.cache import Cache
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")
COLOR = Descriptor.named("color")


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMETRIC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pictures, "SETTLING_SECONDS", -1)
    return tmp_path / "cache" / "vectors.sqlite"


@pytest.fixture
def photos(tmp_path):
    class_folders(tmp_path / "photos", "ab", 5)
    return tmp_path / "photos"


@pytest.fixture
def work(monkeypatch):
    """What was decoded and described. With `limit`, describing is interrupted after so many."""
    done = {"decoded": 0, "described": 0, "limit": np.inf}
    decode, function = pictures.as_picture, pictures._function

    def decoding(source):
        done["decoded"] += 1
        return decode(source)

    def describing(descriptor):
        def counted(picture):
            if done["described"] >= done["limit"]:
                raise KeyboardInterrupt
            done["described"] += 1
            return function(descriptor)(picture)

        return counted

    monkeypatch.setattr(pictures, "as_picture", decoding)
    monkeypatch.setattr(pictures, "_function", describing)
    return done


def vectors(images, descriptor=COLOR):
    return Describers().read([descriptor], images).of([descriptor])[0]


def test_a_known_file_is_not_decoded_and_a_copy_is_not_described(photos, work, tmp_path):
    first = vectors(photos)
    np.testing.assert_array_equal(vectors(photos), first)
    assert (work["decoded"], work["described"]) == (10, 10)
    np.testing.assert_array_equal(vectors(shutil.copytree(photos, tmp_path / "copy")), first)
    assert (work["decoded"], work["described"]) == (20, 10)


def test_a_new_picture_under_an_old_name_date_and_size_is_described_anew(tmp_path):
    path = tmp_path / "a.bmp"
    Image.new("RGB", (8, 8), "red").save(path)
    red, old = vectors(path), path.stat()
    Image.new("RGB", (8, 8), "blue").save(path)
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert np.vdot(vectors(path), red) == 0


def test_other_codebooks_settings_and_weights_have_their_own_vectors(photos, tmp_path, rng):
    def differ(*descriptors):
        first, second = (vectors(photos, descriptor) for descriptor in descriptors)
        return not np.array_equal(first, second)

    hue = Descriptor.named("hue", {"words": 5})
    width = hue.patches()(np.zeros((32, 32, 3), np.uint8)).shape[1]
    assert differ(*(replace(hue, codebook=rng.random((5, width), np.float32)) for _ in "ab"))
    tiny = pytest.importorskip("tiny_networks")
    tiny.saved(folder := tmp_path / "net", "Dinov2Model")
    net, larger = (Descriptor.named("net", {"model": str(folder), "size": n}) for n in (16, 32))
    assert differ(net, larger)
    before = vectors(photos, net)
    tiny.edit_weights(folder, lambda w: w | {"layernorm.bias": w["layernorm.bias"] + 1})
    assert not np.allclose(vectors(photos, net), before)


def test_a_fit_that_is_killed_near_its_end_goes_on_from_there(photos, work, monkeypatch):
    monkeypatch.setattr(pictures, "IMAGES_AT_ONCE", 1)
    work["limit"] = 9
    with pytest.raises(KeyboardInterrupt):
        semetric.fit(photos, features="color", taxonomy="flat")
    work["limit"] = np.inf
    assert semetric.fit(photos, features="color", taxonomy="flat").info()["images"] == 10
    assert work["described"] == 10


@pytest.mark.parametrize("fault", ["noise", "cut", "bits", "locked", "no folder", "off"])
def test_a_faulty_cache_changes_no_vector(fault, photos, file, monkeypatch, rng):
    expected, whole = vectors(photos), bytearray(file.read_bytes())
    if fault == "bits":
        whole[whole.index(expected[0].tobytes()) + 5] ^= 1
    file.write_bytes({"noise": rng.bytes(9000), "cut": whole[:5000]}.get(fault, whole))
    if fault == "locked":
        monkeypatch.setattr(cache, "SECONDS_TO_WAIT", 0)
        (other := sqlite3.connect(file)).execute("BEGIN EXCLUSIVE")
    elif fault in ("no folder", "off"):
        monkeypatch.setenv("SEMETRIC_CACHE", "off" if fault == "off" else str(file / "below"))
    for _ in range(2):
        np.testing.assert_array_equal(vectors(photos), expected)
    if fault == "locked":
        other.close()


def test_the_cache_keeps_to_its_limit_and_drops_what_went_unused_longest(file, monkeypatch, rng):
    monkeypatch.setenv("SEMETRIC_CACHE_GB", "0.0005")
    for day in range(40):
        monkeypatch.setattr(cache, "_today", lambda day=day: day)
        Cache().put({f"{day} {n}": rng.bytes(10_000) for n in range(5)})
        assert Cache().get(["0 0"])
    assert file.stat().st_size < 700_000
    assert Cache().get(["1 0", "39 4"]).keys() == {"39 4"}


def test_several_writers_share_it():
    def write(who):
        for n in range(20):
            Cache().put({f"{who} {n}": bytes([who, n])})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    expected = {f"{who} {n}": bytes([who, n]) for who in range(4) for n in range(20)}
    assert Cache().get(list(expected)) == expected
