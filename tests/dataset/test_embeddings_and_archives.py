import hashlib
import io
import tarfile
import zipfile

import h5py
import numpy as np
import pytest

from semetric import InputError
from semetric.dataset.archives import unpack
from semetric.dataset.embeddings import read_embeddings, rows_for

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
        ("id;x\na;1,5\n", "line 2.*'1,5'"),
    ],
)
def test_bad_embeddings(tmp_path, text, message):
    (tmp_path / "e.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_embeddings(str(tmp_path / "e.csv"))


def packed(form, members):
    content = io.BytesIO()
    if form == "zip":
        with zipfile.ZipFile(content, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for name, data in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def unpack_bytes(tmp_path, content, checksum=None, inner=None):
    (tmp_path / "archive").write_bytes(content)
    checksum = checksum or f"sha256:{hashlib.sha256(content).hexdigest()}"
    unpack(str(tmp_path / "archive"), checksum, tmp_path / "in" / "set", inner)


def test_an_archive_inside_an_archive(tmp_path):
    unpack_bytes(
        tmp_path, packed("zip", {"x/y.tgz": packed("tar", {"a/b": b"1"})}), inner="x/y.tgz"
    )
    assert (tmp_path / "in" / "set" / "a" / "b").read_bytes() == b"1"


@pytest.mark.parametrize("form", ["tar", "zip"])
def test_bad_archives_are_refused_and_leave_nothing(form, tmp_path, rng):
    whole = packed(form, {"a": rng.bytes(50000)})
    for content, checksum, message in [
        (whole, "md5:" + "0" * 32, "wrong checksum"),
        (whole[:30000], None, "cut short"),
        (packed(form, {"fine": b"", "../../../escaped": b""}), None, "outside its folder"),
    ]:
        with pytest.raises(InputError, match=message):
            unpack_bytes(tmp_path, content, checksum)
        assert sorted(path.name for path in tmp_path.rglob("*")) == ["archive", "in"]


@pytest.mark.parametrize(
    ("header", "row"), [("d1,d10,d2", [1, 3, 2]), ("red,green,blue", [1, 2, 3])]
)
def test_numbered_columns_count_by_number_and_others_by_position(tmp_path, header, row):
    (tmp_path / "e.csv").write_text(f"id,{header}\na,1,2,3\n")
    assert read_embeddings(str(tmp_path / "e.csv")).vectors.tolist() == [row]
