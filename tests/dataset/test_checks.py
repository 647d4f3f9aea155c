import csv
import io

import numpy as np
import pytest

from semetric.dataset.checks import class_notices, leaks, linked_groups, tag_notices, task_problems
from semetric.dataset.listing import Item
from semetric.dataset.spreadsheets import to_csv
from semetric.pages.tables import Table
from semetric.stages.split import draw_split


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
