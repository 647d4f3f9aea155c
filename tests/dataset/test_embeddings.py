import h5py
import numpy as np
import pandas as pd
import pytest

from semetric import InputError
from semetric.dataset.embeddings.files import read_embeddings, rows_for

IDS, VECTORS = ["b/007", "a/1.0"], np.array([[1, 2], [3, 0.5]], np.float32)


def test_embeddings_in_every_format_join_by_id(tmp_path):
    np.save(tmp_path / "e.npy", VECTORS)
    (tmp_path / "e.ids.txt").write_text("\ufeffb\\007\r\na\\1.0\r\n")
    with h5py.File(tmp_path / "e.h5", "w") as file:
        file["ids"], file["embeddings"] = IDS, VECTORS
    (tmp_path / "e.csv").write_text(";ID;0;1;label\n0;b/007;1;2;5\n1;a/1.0;3;0.5;6\n")
    for name in ("e.npy", "e.h5", "e.csv"):
        found = read_embeddings(str(tmp_path / name))
        ids, vectors = found.ids, found.vectors
        np.testing.assert_array_equal(vectors[rows_for(IDS[::-1], ids, name)], VECTORS[::-1])
    with pytest.raises(InputError, match="no row for 'c'"):
        rows_for(["c"], ids, "e.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\na,nan\nb,1\nc,\n", "NaN or infinite values for 'a', 'c'"),
        ("id,x\na,1e99\n", "NaN or infinite"),
        ("id,x\na,1\na,2\n", "repeated ids 'a'"),
        ("id,x\n,1\n", "row 1 of the vectors has no id"),
        ("id,index\na,1\n", "none of the columns 'index' is a dimension"),
        ("id,x,y\na,1,oops\nb,2,3\n", "line 2.*'oops'"),
        ("id;x\na;1,5\n", "line 2.*'1,5'"),
    ],
)
def test_bad_embeddings(tmp_path, text, message):
    (tmp_path / "e.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_embeddings(str(tmp_path / "e.csv"))


@pytest.mark.parametrize(
    ("header", "row"), [("d1,d10,d2", [1, 3, 2]), ("red,green,blue", [1, 2, 3])]
)
def test_numbered_columns_count_by_number_and_others_by_position(tmp_path, header, row):
    (tmp_path / "e.csv").write_text(f"id,{header}\na,1,2,3\n")
    assert read_embeddings(str(tmp_path / "e.csv")).vectors.tolist() == [row]


def with_column(tmp_path, vectors, names, position, name, values):
    frame = pd.DataFrame(vectors, columns=names)
    frame.insert(position, name, values)
    frame.assign(id=[f"{n}.jpg" for n in range(len(frame))]).to_csv(tmp_path / "e.csv", index=False)
    return read_embeddings(str(tmp_path / "e.csv"))


ROWS = np.arange(60)
LETTERS, NUMBERED = list("abcdefgh"), [f"d{n}" for n in range(8)]


@pytest.mark.parametrize(
    ("names", "name", "values"),
    [
        (LETTERS, "Unnamed: 0", ROWS % 7),
        (LETTERS, "index", ROWS % 7),
        (LETTERS, "class_id", ROWS // 20),
        (LETTERS, "filename", "x.jpg"),
        (LETTERS, "remarks", "checked"),
        (LETTERS, "laufnummer", ROWS + 1),
        (LETTERS, "shuffled", ROWS * 7 % 60),
        (LETTERS, "filtered", ROWS**2),
        (NUMBERED, "y", ROWS // 20),
        (NUMBERED, "d8", ROWS),
        (NUMBERED, "d8", ROWS // 20),
    ],
)
def test_a_column_that_is_no_dimension_is_dropped_and_named(names, name, values, tmp_path, rng):
    vectors = rng.normal(size=(60, 8)).astype(np.float32)
    found = with_column(tmp_path, vectors, names, 8, name, values)
    np.testing.assert_array_equal(found.vectors, vectors)
    assert found.notices == [
        f"{tmp_path / 'e.csv'}: 1 column left out as no dimension: {name.lower()!r}"
    ]


def test_counts_are_dimensions_but_their_row_counter_is_not(tmp_path, rng):
    counts = rng.integers(0, 60, (60, 8))
    np.testing.assert_array_equal(
        with_column(tmp_path, counts, LETTERS, 0, "n", ROWS).vectors, counts
    )


def test_a_dimension_that_is_always_zero_stays(tmp_path, rng):
    found = with_column(tmp_path, rng.normal(size=(60, 8)), NUMBERED, 8, "d8", 0)
    assert found.vectors.shape == (60, 9) and not found.notices


def test_doubtful_columns_stay_and_are_named(tmp_path, rng):
    found = with_column(tmp_path, rng.normal(size=(60, 8)), LETTERS, 0, "legs", ROWS % 3)
    assert found.vectors.shape == (60, 9) and "used as a dimension: 'legs'" in found.notices[0]
    np.save(tmp_path / "e.npy", np.c_[ROWS, rng.normal(size=(60, 3))])
    (tmp_path / "e.ids.txt").write_text("\n".join(map(str, ROWS)))
    assert "like a row number: '0'" in read_embeddings(str(tmp_path / "e.npy")).notices[0]


def test_a_spreadsheets_total_is_no_image(tmp_path):
    (tmp_path / "e.csv").write_text("id,x\na,0.5\nb,2\nTotal,2.5\n")
    found = read_embeddings(str(tmp_path / "e.csv"))
    assert found.ids == ["a", "b"] and "left out the row 'Total'" in found.notices[0]
