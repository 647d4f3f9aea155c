import hashlib
import io
import tarfile
import zipfile

import pytest

from semetric import InputError
from semetric.dataset.sources.archives import unpack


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
                if isinstance(data, tuple):
                    (member.type, member.linkname), data = data, b""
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


def test_links_inside_a_tar_work_without_tarfiles_filter(tmp_path, monkeypatch):
    monkeypatch.delattr(tarfile.TarFile, "extractall")
    members = {"b/soft": (tarfile.SYMTYPE, "../a/x"), "a/x": b"1", "hard": (tarfile.LNKTYPE, "a/x")}
    unpack_bytes(tmp_path, packed("tar", members))
    assert [(tmp_path / "in" / "set" / name).read_bytes() for name in members] == [b"1"] * 3


@pytest.mark.parametrize(
    "members",
    [
        {"up": (tarfile.SYMTYPE, "../../..")},
        {"up": (tarfile.SYMTYPE, "../../.."), "up/escaped": b""},
        {"up": (tarfile.SYMTYPE, "../../.."), "up/escaped": (tarfile.SYMTYPE, "x")},
        {"hard": (tarfile.LNKTYPE, "../../../archive")},
        {"pipe": (tarfile.FIFOTYPE, "")},
    ],
)
def test_a_tar_with_links_that_lead_outside_is_refused(members, tmp_path):
    with pytest.raises(InputError, match="unsafe"):
        unpack_bytes(tmp_path, packed("tar", members))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["archive", "in"]
