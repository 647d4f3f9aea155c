from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from semetric import InputError
from semetric.dataset.sources.listing import Item, Source, frame_ids, list_frame, list_items
from semetric.dataset.spreadsheets import to_csv


def read(tmp_path, text):
    (tmp_path / "m.csv").write_text(text, encoding="utf-8")
    return list_items(Source(manifest=str(tmp_path / "m.csv")))


def keywords(tmp_path, cells, header=("path", "labels")):
    listing = read(tmp_path, to_csv([header, *([f"{n}.jpg", c] for n, c in enumerate(cells))]))
    return [item.tags for item in listing.items], listing


@pytest.mark.parametrize(
    ("cell", "said"),
    [("sky, sea", "','"), ("sky;sea", "';'"), ("sky\nsea", r"'\n'"), ("['sky', 'sea']", None)],
)
def test_other_separators_split_and_are_named(cell, said, tmp_path):
    tags, listing = keywords(tmp_path, [cell, "sea"])
    assert tags == [("sea", "sky"), ("sea",)]
    assert [f"split at {said}" in text for text in listing.notices] == ([True] if said else [])


def test_bars_give_flat_keywords(tmp_path):
    tags, listing = keywords(tmp_path, ["a|b|c", "b|c", "a|c"])
    assert tags == [("a", "b", "c"), ("b", "c"), ("a", "c")]
    assert not listing.notices and not listing.keyword_parents


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (
            ["sky|Paris, France|sea", "sea|sky", "Paris, France|sea"],
            ("Paris, France", "sea", "sky"),
        ),
        (["Paris, France|sky"], ("Paris, France", "sky")),
        (["Paris, France|", "sky"], ("Paris, France",)),
        (["Paris, France; sky"], ("Paris, France", "sky")),
        (["clear water", "clear"], ("clear water",)),
    ],
)
def test_a_keyword_that_may_be_several_stays_whole_and_is_named(cells, first, tmp_path):
    tags, listing = keywords(tmp_path, cells)
    assert tags[0] == first and "1 keyword kept whole in spite of" in listing.notices[-1]


PARENTS = [("Water", "Nature"), ("sea", "Water"), ("sky", "Nature")]


@pytest.mark.parametrize("separator", [", ", ";"])
def test_cells_with_two_separators_are_hierarchies(separator, tmp_path):
    tags, listing = keywords(
        tmp_path, [f"Nature|Water|sea{separator}Nature|sky", "Nature|sky", "x"]
    )
    assert tags == [("sea", "sky"), ("sky",), ("x",)] and listing.keyword_parents == PARENTS
    assert "read as hierarchies" in listing.notices[0]


def test_bars_alone_are_a_hierarchy_only_by_the_columns_name(tmp_path):
    cells = ["Nature|Water|sea", "Nature|sky"]
    tags, listing = keywords(tmp_path, cells)
    assert tags[0] == ("Nature", "Water", "sea") and "HierarchicalSubject" in listing.notices[0]
    tags, listing = keywords(tmp_path, cells, ("path", "HierarchicalSubject"))
    assert tags == [("sea",), ("sky",)] and listing.keyword_parents == PARENTS


def test_exiftools_table(tmp_path):
    listing = read(
        tmp_path,
        "SourceFile,XMP:Subject,XMP:HierarchicalSubject\n"
        './1.jpg,"Nature, Water, sea, sky, me","Nature|Water|sea, Nature|sky"\n./2.jpg,me,-\n',
    )
    found = {item.id: item.tags for item in listing.items}
    assert found == {"1.jpg": ("me", "sea", "sky"), "2.jpg": ("me",)}
    assert listing.keyword_parents == PARENTS


def test_a_subject_column_elsewhere_holds_no_keywords(tmp_path):
    assert read(tmp_path, "path,label,subject\n1.jpg,a,patient 1\n").items[0].tags == ()


@pytest.mark.parametrize(("typed", "stored"), [("\xf6", "o\u0308"), ("o\u0308", "\xf6")])
def test_files_are_found_however_accents_are_encoded(typed, stored, tmp_path):
    (tmp_path / f"m{stored}we").mkdir()
    (tmp_path / f"m{stored}we" / f"{typed}.jpg").write_text("found")
    (item,) = read(tmp_path, f"path,label\nm{typed}we/{typed}.jpg,a\n").items
    assert item.id == "m\xf6we/\xf6.jpg" and Path(item.path).read_text() == "found"


def test_path_wins_over_id_and_may_be_absolute(tmp_path):
    (item,) = read(tmp_path, "id,path,label\n7,/photos/1.jpg,a\n").items
    assert item == Item("/photos/1.jpg", "/photos/1.jpg", "a")


def test_rows_without_a_path_name_classes_without_images(tmp_path):
    listing = read(tmp_path, "path,label,split\n1.jpg,cat,train\n,owl,\n,cat,\n")
    assert len(listing.items) == 1 and listing.imageless == ["owl"]
    assert listing.notices == ["2 rows with a label but no image: 'line 3: owl', 'line 4: cat'"]


def test_remove(tmp_path):
    cells = ["TRUE", "yes", "1", "x", "", "false", "No", "0"]
    listing = read(tmp_path, to_csv([["id", "remove"], *enumerate(cells)]))
    assert [item.remove for item in listing.items] == [True] * 4 + [False] * 4


def test_a_frame_reads_like_a_manifest():
    frame = pd.DataFrame(
        {
            "ID": [10, 9, Path("a/1.jpg")],
            "label": [1, None, 2],
            "labels": [["sky", "Paris, France"], np.nan, {"Water|sea"}],
            "remove": [False, True, None],
        }
    )
    listing = list_frame(frame)
    assert listing.items == [
        Item("10", "10", "1", ("Paris, France", "sky")),
        Item("9", "9", remove=True),
        Item("a/1.jpg", "a/1.jpg", "2", ("sea",)),
    ]
    assert listing.keyword_parents == [("sea", "Water")] and not listing.notices
    assert (
        frame_ids(frame[::-1]) == frame_ids(frame[::-1].set_index("ID")) == ["a/1.jpg", "9", "10"]
    )


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"file": ["a"], "label": ["x"]}, "expected the columns path and label.*'file'"),
        ({"id": ["a", "a"], "label": ["x", "y"]}, "rows 0, 1: 'a' is repeated"),
        ({"id": ["a"], "label": ["x"], "group": [["x", "y"]]}, "'group' holds lists"),
        ({"id": ["a"], "label": ["x"], "Label": ["y"]}, "more than one column"),
        ({"id": [], "label": []}, "no rows"),
    ],
)
def test_a_bad_frame_names_the_cause(columns, message):
    with pytest.raises(InputError, match=message):
        list_frame(pd.DataFrame(columns))
