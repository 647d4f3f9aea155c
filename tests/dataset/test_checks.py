import csv
import io

import numpy as np
import pytest

from semetric.dataset.checks import (
    class_notices,
    conflicts,
    leaks,
    summary,
    tag_notices,
    task_problems,
)
from semetric.dataset.sources.listing import Item
from semetric.dataset.splitting import draw_split
from semetric.dataset.spreadsheets import to_csv
from semetric.dataset.table import as_table, columns_of
from semetric.pages.report.tables import Table


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return as_table(
        [Item(str(n), "", **dict(zip(columns, row, strict=True))) for n, row in enumerate(rows)]
    )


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
    labels, splits = zip(*rows, strict=True)
    (problem,) = task_problems(table(label=labels, split=splits), [task])
    assert message in problem


def test_training_and_validation_images_alone_will_do():
    items = table(label="abab", split=["train", "train", "validation", "validation"])
    assert task_problems(items, ["classification"]) == []
    assert draw_split(columns_of(items), 0, 0.5).scored.tolist() == [False, False, True, True]


def test_the_summary_shows_what_was_understood():
    assert summary(
        table(label="aab", tags=[("x", "y"), ("x",), ()], split=["train", "train", "test"])
    ) == [
        "3 images, 2 classes, 2 keywords",
        "classes (1 to 2 images each): 'a', 'b'",
        "keywords (1 to 2 images each): 'x', 'y'",
        "given split: 2 train, 1 test",
    ]


def test_labels_that_look_alike_stay_apart_with_a_warning():
    labels, is_test = ["Sea_Horse", "sea horse", "1", "1.0"], np.arange(8) >= 4
    warning = ["labels that look alike but count as different: 'Sea_Horse / sea horse'"]
    assert class_notices(table(label=labels * 2), is_test) == warning
    assert tag_notices(table(tags=[labels] * 8), is_test) == warning


def test_notices_name_the_small_classes_and_odd_labels():
    assert class_notices(table(label="abbccc"), np.arange(6) % 3 == 2, [2, 9]) == [
        "classes with one image: 'a'",
        "classes with fewer training images than k = 9: 'a', 'b', 'c'",
        "k = 9 is above the 4 training images, so all vote",
    ]
    assert tag_notices(table(tags=[["x", "y"], ["x"], [], ["x", "z"]]), np.arange(4) == 3) == [
        "1 image without a label",
        "1 label with one training image: 'y'",
        "1 label missing from the training split: 'z'",
        "1 label missing from the test split: 'y'",
    ]


@pytest.mark.parametrize("seed", range(6))
def test_identical_pictures_and_groups_stay_on_one_side(seed):
    items = table(label="ab" * 20, group=["g" * (n in (2, 3, 4)) for n in range(40)])
    items["digest"] = ["twin"] * 3 + items["id"].tolist()[3:]
    split = draw_split(columns_of(items), seed, 0.5)
    test, validation = split.test, split.validation
    assert len(set(test[:5])) == len(set(validation[:5])) == 1
    assert 18 <= test.sum() <= 22 and validation.any() and not (test & validation).any()
    items.loc[0, "split"] = "test"
    assert leaks(items) == ["the same picture is in both training and test: '0', '1', '2'"]
    assert conflicts(items) == ["the same picture has two labels: '0', '1', '2'"]


def test_large_and_small_groups_are_tested_about_as_often():
    sizes = np.tile([1] * 20 + [5] * 4 + [20] * 2, 4)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    items = columns_of(table(label=sorted("abcd" * 80), group=[f"g{n}" for n in groups]))
    tested = np.mean([draw_split(items, seed, 0.5).test for seed in range(40)], axis=0)
    for size in 1, 5, 20:
        assert tested[sizes[groups] == size].mean() == pytest.approx(0.5, abs=0.1)


def test_the_order_of_the_rows_does_not_change_the_split(rng):
    items = table(label="ab" * 60, group=[f"g{n}" for n in rng.integers(0, 50, 120)])
    first, second = (draw_split(columns_of(own), 0, 0.5) for own in (items, items[::-1]))
    assert first.test.tolist() == second.test[::-1].tolist()
    assert first.validation.tolist() == second.validation[::-1].tolist()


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
