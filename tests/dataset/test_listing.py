import csv
import io
import shutil

import numpy as np
import pytest

from projects import class_folders, lear_folder
from semetric import InputError
from semetric.dataset.checks import class_notices, leaks, linked_groups, tag_notices, task_problems
from semetric.dataset.lear import lear_feature, read_vectors
from semetric.dataset.listing import Item, list_items
from semetric.dataset.spreadsheets import to_csv
from semetric.pages.tables import Table
from semetric.stages.split import draw_split

CLEAN = 'path,label,split\na/1.jpg,NA,train\n"a/2, b.jpg",007,test\nb/3.jpg,שלום,train\n'


def manifest(tmp_path, content):
    (tmp_path / "m.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list_items({"manifest": str(tmp_path / "m.csv")})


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
        ("path,label\n,a\n", "line 2: no path"),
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
    found = [(item.id, item.label) for item in list_items({"images": str(tmp_path)})]
    assert found == [("cat/0.JPG", "cat"), ("cat/no-extension", "cat"), ("猫 [1]/0.JPG", "猫 [1]")]
    with pytest.raises(InputError, match="no images of 'dog'"):
        list_items({"images": str(tmp_path), "classes": ["cat", "dog"]})


def test_train_and_test_folders_are_a_split(tmp_path):
    for part in ("train", "test"):
        class_folders(tmp_path / part, ["cat"], 1)
    found = [(item.label, item.split) for item in list_items({"images": str(tmp_path)})]
    assert found == [("cat", "test"), ("cat", "train")]


@pytest.mark.parametrize(
    ("rows", "task", "message"),
    [
        ([("a", ""), ("a", "")], "classification", "only one class"),
        ([("a", "train"), ("b", "train")], "classification", "no test images"),
        ([("a", "test"), ("b", "test")], "classification", "no training images"),
        ([("a", ""), ("b", ""), ("", "")], "classification", "no label for '2'"),
        ([("a", ""), ("b", "")], "annotation", "needs a labels column"),
    ],
)
def test_unusable_datasets(rows, task, message):
    items = [Item(str(n), "", label, (), split) for n, (label, split) in enumerate(rows)]
    (problem,) = task_problems(items, [task])
    assert message in problem


def test_labels_that_look_alike_stay_apart_with_a_warning():
    labels, is_test = ["Sea_Horse", "sea horse", "1", "1.0"] * 2, [False] * 4 + [True] * 4
    warning = ["labels that look alike but count as different: 'Sea_Horse / sea horse'"]
    assert class_notices(labels, is_test, []) == warning
    assert tag_notices([labels] * 8, is_test) == warning


def test_notices_name_the_small_classes_and_odd_labels():
    notices = class_notices(list("abbccc"), [False, False, True, False, False, True], [2, 9])
    assert notices == [
        "classes with one image: 'a'",
        "classes with fewer training images than k = 9: 'a', 'b', 'c'",
        "k = 9 is above the 4 training images, so all vote",
    ]
    assert tag_notices([["x", "y"], ["x"], [], ["x", "z"]], [False, False, False, True]) == [
        "1 image without a label",
        "1 label with one training image: 'y'",
        "1 label missing from the training split: 'z'",
        "1 label missing from the test split: 'y'",
    ]


@pytest.mark.parametrize("seed", range(6))
def test_identical_pictures_and_groups_stay_on_one_side(seed):
    items = [Item(str(n), "", "ab"[n % 2], group="g" * (n in (2, 3, 4))) for n in range(40)]
    digests = {item.id: item.id for item in items} | {"0": "twin", "1": "twin", "2": "twin"}
    test, held_out = draw_split(items, np.array(linked_groups(items, digests)), seed, 0.5)
    assert len(set(test[:5])) == len(set(held_out[:5])) == 1
    assert 18 <= test.sum() <= 22 and held_out.any() and not (test & held_out).any()
    items[0].split = "test"
    assert leaks(items, digests) == ["the same picture is in both training and test: '0', '1', '2'"]


def test_lear_layout(tmp_path):
    lear_folder(tmp_path / "set", "set", (4, 2))
    items = list_items({"lear": str(tmp_path / "set")})
    assert [item.split for item in items] == ["test"] * 2 + ["train"] * 4
    ids, vectors = lear_feature(str(tmp_path / "set"), "sift")
    assert ids[4] == "test/0" and np.allclose(vectors.sum(axis=1), 1)
    file = tmp_path / "set" / "set_test_Gist.fvec"
    file.write_bytes(file.read_bytes()[:-4])
    with pytest.raises(InputError, match=r"set_test_Gist\.fvec: cut short"):
        lear_feature(str(tmp_path / "set"), "gist")


def test_real_lear_files_have_the_published_sizes(benchmark_data):
    items = list_items({"lear": str(benchmark_data / "corel5k")})
    assert [sum(item.split == part for item in items) for part in ("train", "test")] == [4500, 499]
    assert len({tag for item in items for tag in item.tags}) == 260
    sift = read_vectors(benchmark_data / "corel5k" / "lear" / "corel5k_test_DenseSift.hvecs")
    assert sift.shape == (499, 1000)


def test_users_text_stays_text_in_csv_latex_and_markdown():
    cells = ["=SUM(A1)", "+1", "@x", "a;=b", -0.5]
    text = to_csv([cells])
    assert next(csv.reader(io.StringIO(text))) == ["'=SUM(A1)", "'+1", "'@x", "a;=b", "-0.5"]
    assert '"a;=b"' in text
    table = Table("t", ["h"], [[r"<script>|\input{x}_$&"]])
    assert (
        r"\textless{}script\textgreater{}\textbar{}\textbackslash{}input\{x\}\_\$\&"
        in table.latex()
    )
    assert r"| &lt;script>\|\\input{x}\_$&amp; |" in table.markdown()
