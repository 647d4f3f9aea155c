import shutil

import numpy as np
import pytest

from projects import class_folders, lear_folder
from semetric import InputError
from semetric.dataset.sources.lear import lear_feature, read_vectors
from semetric.dataset.sources.listing import Item, Source, list_items
from semetric.dataset.spreadsheets import to_csv

CLEAN = 'path,label,split\na/1.jpg,NA,train\n"a/2, b.jpg",007,test\nb/3.jpg,שלום,train\n'


def manifest(tmp_path, content):
    (tmp_path / "m.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list_items(Source(manifest=str(tmp_path / "m.csv"))).items


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "path;label;split\na/1.jpg;NA;train\na/2, b.jpg;007;test\nb/3.jpg;שלום;train",
        "path\tlabel\tsplit\na/1.jpg\tNA\ttrain\na/2, b.jpg\t007\ttest\nb/3.jpg\tשלום\ttrain\n",
        CLEAN.replace("path,label,split", " Path , LABEL,Split ").replace("train", " Train"),
        CLEAN.replace("\n", "\n\n,,\n"),
        "My photos, 2026,\n\n" + CLEAN,
        "sep=,\n" + CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("/", "\\"),
        "".join(CLEAN.splitlines(True)[n] for n in (0, 3, 1, 2)),
    ],
)
def test_a_manifest_as_spreadsheets_save_it(tmp_path, text):
    rows = [("a/1.jpg", "NA", "train"), ("a/2, b.jpg", "007", "test"), ("b/3.jpg", "שלום", "train")]
    expected = [Item(name, str(tmp_path / name), label, (), split) for name, label, split in rows]
    assert manifest(tmp_path, text) == expected


def test_labels_stay_the_strings_they_are(tmp_path):
    labels = ["NA", "None", "null", "007", "1.0", "=SUM(A1)", "-1", "'quoted'"]
    text = to_csv([["path", "label"], *([f"{n}.jpg", label] for n, label in enumerate(labels))])
    assert [item.label for item in manifest(tmp_path, text)] == labels


def test_keywords(tmp_path):
    items = manifest(tmp_path, "path,labels\n1.jpg, sea | sky|sea|\n2.jpg,\n")
    assert [item.tags for item in items] == [("sea", "sky"), ()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("path,label\n1.jpg,café\n".encode("cp1252"), "not UTF-8"),
        ("file,class\n1.jpg,a\n", "expected a header with the columns path and label"),
        ("path,label\n", "no rows"),
        ("", "expected a header"),
        ("path,label\n1.jpg,cat, black\n", "line 2: 3 cells under 2 columns"),
        ('path,label\n1.jpg,"cat\n2.jpg,dog\n', "never closed"),
        ("path,label,Label\n1.jpg,a,b\n", "more than one column is named 'label'"),
        ("path,label\na/1.jpg,a\n2.jpg,b\n.\\a\\1.jpg,b\n", r"lines 2, 4: 'a/1.jpg' is repeated"),
        ("path,label,split\n1.jpg,a,tset\n", "line 2: split 'tset'"),
        ("path,label,group\n,,a\n", "line 2: no path"),
        ("path,label,remove\n,a,yes\n", "line 2: no path"),
        ("path,remove\n1.jpg,maybe\n", "line 2: remove 'maybe'"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as raised:
        manifest(tmp_path, content)
    assert "m.csv" in str(raised.value)


def test_class_folders_ignore_litter_and_find_images_by_content(tmp_path):
    class_folders(tmp_path, ["cat", "猫 [1]", ".ipynb_checkpoints", "__MACOSX"], 1, "{}.JPG")
    picture = tmp_path / "cat" / "0.JPG"
    for name in ("._0.jpg", ".DS_Store", "Thumbs.db", "notes.txt"):
        (tmp_path / "cat" / name).write_text("litter")
    shutil.copy(picture, tmp_path / "cat" / "no-extension")
    (tmp_path / "cat" / "loop").symlink_to(tmp_path / "cat")
    found = [(item.id, item.label) for item in list_items(Source(images=str(tmp_path))).items]
    assert found == [("cat/0.JPG", "cat"), ("cat/no-extension", "cat"), ("猫 [1]/0.JPG", "猫 [1]")]
    with pytest.raises(InputError, match="no images of 'dog'"):
        list_items(Source(images=str(tmp_path), classes=["cat", "dog"]))


def test_train_and_test_folders_are_a_split(tmp_path):
    for part in ("train", "test"):
        class_folders(tmp_path / part, ["cat"], 1)
    found = [(item.label, item.split) for item in list_items(Source(images=str(tmp_path))).items]
    assert found == [("cat", "test"), ("cat", "train")]


def test_lear_layout(tmp_path):
    lear_folder(tmp_path / "set", "set", (4, 2))
    items = list_items(Source(lear=str(tmp_path / "set"))).items
    assert [item.split for item in items] == ["test"] * 2 + ["train"] * 4
    ids, vectors = lear_feature(str(tmp_path / "set"), "sift")
    assert ids[4] == "test/0" and np.allclose(vectors.sum(axis=1), 1)
    file = tmp_path / "set" / "set_test_Gist.fvec"
    file.write_bytes(file.read_bytes()[:-4])
    with pytest.raises(InputError, match=r"set_test_Gist\.fvec: cut short"):
        lear_feature(str(tmp_path / "set"), "gist")


def test_real_lear_files_have_the_published_sizes(benchmark_data):
    items = list_items(Source(lear=str(benchmark_data / "corel5k"))).items
    assert [sum(item.split == part for item in items) for part in ("train", "test")] == [4500, 499]
    assert len({tag for item in items for tag in item.tags}) == 260
    sift = read_vectors(benchmark_data / "corel5k" / "lear" / "corel5k_test_DenseSift.hvecs")
    assert sift.shape == (499, 1000)
