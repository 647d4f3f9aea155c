"""`predict` prints as it goes, and `fit` decodes as little as it can."""

import csv
import json
import signal
import subprocess
import sys
from collections import Counter

import h5py
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import semetric
from made_up import World
from projects import class_folders
from semetric.blocks import BLOCK_BYTES
from semetric.cli import main
from semetric.dataset.images import reading as images
from semetric.describing import describing
from semetric.describing.fitted_descriptors import with_codebook


def predict(*arguments, status=0):
    done = CliRunner().invoke(main, ["predict", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def parsed(text, form):
    return json.loads(text) if form == "json" else list(csv.DictReader(text.splitlines()))


def save(path, ids, vectors):
    if path.suffix == ".npy":
        np.save(path, vectors)
        path.with_suffix(".ids.txt").write_text("\n".join(ids))
    elif path.suffix == ".csv":
        pd.DataFrame(vectors, pd.Index(ids, name="id")).to_csv(path)
    else:
        with h5py.File(path, "w") as file:
            file["ids"], file["embeddings"] = list(ids), vectors
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    table, X = World(4).each(15)
    path = tmp_path_factory.mktemp("model") / "m.h5"
    semetric.fit(table, embeddings=X, taxonomy="flat").save(path)
    return path


@pytest.mark.parametrize(("kind", "form"), [("npy", "csv"), ("h5", "json"), ("csv", "csv")])
def test_rows_are_those_of_one_call(model, tmp_path, monkeypatch, kind, form):
    monkeypatch.setattr(describing, "VECTORS_PER_BATCH", 7)
    table, X = World(4).each(10)
    file = save(tmp_path / f"x.{kind}", table["id"], X["x"])
    whole = dict(zip(table["id"], semetric.load_model(model).predict(embeddings=X), strict=True))
    shuffled = [table["id"][n] for n in (9, 3, 3, 30, 2, 1, 0, 39, 8)]
    for ids in ([], shuffled):
        rows = parsed(predict(model, *ids, "--embeddings", file, "--format", form).stdout, form)
        assert [row["path"] for row in rows] == (ids or table["id"].tolist())
        for row in rows:
            assert row["label"] == whole[row["path"]].label
            assert float(row["confidence"]) == pytest.approx(
                whole[row["path"]].confidence, abs=1e-4
            )


def test_one_call_gives_the_same_answers_in_blocks(model, monkeypatch):
    loaded, X = semetric.load_model(model), World(4).each(5)[1]
    whole = loaded.predict(embeddings=X)
    monkeypatch.setattr("semetric.tasks.predicting.BYTES_PER_CHANCE", BLOCK_BYTES // (4 * 3))
    for found, expected in zip(loaded.predict(embeddings=X), whole, strict=True):
        assert (found.label, found.neighbours) == (expected.label, expected.neighbours)
        assert found.confidence == pytest.approx(expected.confidence, abs=1e-5)


def test_a_bad_row_is_refused_before_any_answer(model, tmp_path, monkeypatch):
    monkeypatch.setattr(describing, "VECTORS_PER_BATCH", 2)
    table, X = World(4).each(2)
    given = "--embeddings", save(tmp_path / "x.npy", table["id"], X["x"])
    done = predict(model, *table["id"], "absent", *given, status=2)
    assert not done.stdout and "no row for 'absent'" in done.stderr
    X["x"][-1, 0] = np.nan
    done = predict(model, "--embeddings", save(tmp_path / "x.h5", table["id"], X["x"]), status=2)
    assert not done.stdout and "infinite values for 'i00007'" in done.stderr


@pytest.mark.parametrize("form", ["csv", "json"])
def test_ctrl_c_leaves_the_rows_so_far(model, tmp_path, form):
    table, X = World(4).each(2000)
    file = save(tmp_path / "x.npy", table["id"], X["x"])
    command = [sys.executable, "-m", "semetric", "predict", model, "--embeddings", file]
    with subprocess.Popen(
        [*command, "--format", form],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
    ) as process:
        start = b"".join(process.stdout.readline() for _ in range(40))
        process.send_signal(signal.SIGINT)
        rest, said = process.communicate()
    rows = parsed((start + rest).decode(), form)
    assert process.returncode == 130 and b"Traceback" not in said
    assert 0 < len(rows) < len(table) and all(row["unknown"] not in (None, "") for row in rows)
    assert [row["path"] for row in rows] == table["id"][: len(rows)].tolist()


@pytest.fixture
def decodings(tmp_path, monkeypatch):
    class_folders(tmp_path, ["cat", "owl"], 6)
    counts, decode = Counter(), images._decoded

    def counting(file, side):
        counts[file.name] += 1
        return decode(file, side)

    monkeypatch.setattr(images, "_decoded", counting)
    return counts


def test_fit_decodes_an_image_once(tmp_path, decodings):
    items = semetric.fit(tmp_path, features="color+rgb", taxonomy="flat").classifier.training.items
    assert list(decodings.values()) == [1] * 12
    assert items.digests.tolist() == [images.inspect_image(path)[0] for path in items.paths]


def test_codebooks_share_one_further_decoding(tmp_path, decodings):
    training = semetric.fit(tmp_path, features="sift+hue", taxonomy="flat").classifier.training
    assert list(decodings.values()) == [2] * 12
    hue = training.descriptors[1]
    np.testing.assert_array_equal(hue.codebook, with_codebook(hue, training.items.paths).codebook)


@pytest.mark.parametrize("features", ["color", "hue"])
@pytest.mark.parametrize("faulty", [["cut1", "cut2"], ["cut1", "empty"]])
def test_fit_names_all_unreadable_images_or_leaves_them_out(tmp_path, features, faulty):
    class_folders(tmp_path, ["cat", "owl"], 6)
    settings = {"features": features, "taxonomy": "flat"}
    clean = semetric.fit(tmp_path, **settings).classifier.training
    for name in faulty:
        content = (tmp_path / "cat/0.png").read_bytes()[: 0 if name == "empty" else 900]
        (tmp_path / f"cat/{name}.png").write_bytes(content)
    both = f"(?s)2 unreadable images.*{faulty[0]}.*{faulty[1]}"
    with pytest.raises(semetric.InputError, match=both):
        semetric.fit(tmp_path, **settings)
    with pytest.warns(semetric.InputWarning, match=both):
        found = semetric.fit(tmp_path, skip_unreadable=True, **settings).classifier.training
    assert found.items.ids.tolist() == clean.items.ids.tolist()
    np.testing.assert_array_equal(found.vectors[0], clean.vectors[0])
