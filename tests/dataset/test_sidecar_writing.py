"""Adding keywords to sidecars."""

import os

import pytest
from lxml import etree

from photo_files import exiftool, needs_exiftool, packet, photo, read_back
from semetric.dataset.photo_metadata.sidecar_writing import SidecarWriter
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.dataset.sources.listing import Source, list_items
from semetric.errors import InputError

SEA = ("Nature", "Water", "sea")


def add(path, *keywords):
    SidecarWriter().add(str(path), keywords)


def subjects(path):
    return Packet(path.read_bytes()).values("dc:subject")


def labels(root):
    return {item.id: item.tags for item in list_items(Source.at(str(root), "keywords")).items}


def test_all_that_a_sidecar_holds_stays_and_nothing_is_added_twice(tmp_path):
    theirs = 'xmp:Rating="4" xmlns:dt="http://darktable.sf.net/" dt:note="a&#xA;b&#x9;&amp;"'
    before = packet(["SKY"], None, ["SKY"], theirs).replace(b"<dc:s", b"<!-- mine --><dc:s")
    before = b'<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>' + before + b'<?xpacket end="w"?>'
    (sidecar := tmp_path / "a.xmp").write_bytes(before)
    sidecar.chmod(0o640)
    (tmp_path / ".a.xmp.0badc0de.part").write_text("left by a kill")
    add(photo(tmp_path / "a.jpg"), SEA[:2], SEA, ("sky",))
    after = sidecar.read_bytes()

    def nodes(content):
        found = etree.fromstring(content).xpath("//* | //comment() | //processing-instruction()")
        return {(str(n.tag), n.prefix, (n.text or "").strip(), *n.attrib.items()) for n in found}

    assert nodes(before) < nodes(after)
    assert subjects(sidecar) == ["SKY", "Water", "sea"]
    assert Packet(after).values("lr:hierarchicalSubject") == ["SKY", "Nature|Water|sea"]
    assert Packet(after).values("digiKam:TagsList") == ["SKY", "Nature/Water/sea"]
    add(tmp_path / "a.jpg", SEA, SEA[:2], ("sky",))
    assert sidecar.read_bytes() == after and sidecar.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["a.jpg", "a.xmp"]


@needs_exiftool
def test_a_sidecar_hides_nothing_that_is_inside_the_photo(tmp_path):
    exiftool(
        ["-XMP:Rating=5", "-Title=Dawn", "-Subject=own", photo(tmp_path / "xmp.jpg")],
        ["-EXIF:Rating=3", "-Keywords=own", photo(tmp_path / "iptc.jpg")],
        ["-Subject=own", photo(tmp_path / "rated.jpg")],
        ["-XMP:Rating=2", tmp_path / "rated.jpg.xmp"],
        ["-XMP:Rating=1", "-Subject=own", tmp_path / "raw.xmp"],
    )
    photo(tmp_path / "raw.jpg"), (tmp_path / "raw.cr2").touch()
    untouched = {p: p.read_bytes() for p in [*tmp_path.glob("*.jpg"), tmp_path / "raw.xmp"]}
    names = ["xmp", "iptc", "rated", "raw"]
    for name in names:
        add(tmp_path / f"{name}.jpg", SEA)
    found = read_back(*(tmp_path / f"{name}.jpg.xmp" for name in names))
    assert [tags["Rating"] for tags in found] == [5, 3, 2, 1] and found[0]["Title"] == "Dawn"
    assert all(tags["Subject"] == ["own", "sea"] for tags in found)
    assert all(tags["HierarchicalSubject"] == ["own", "Nature|Water|sea"] for tags in found)
    assert untouched == {path: path.read_bytes() for path in untouched}


@needs_exiftool
def test_predictions_become_labels_only_once_a_person_has_been_at_them(tmp_path):
    photo(tmp_path / "own.jpg", packet(["own"]))
    for name in ("own", "unseen", "edited", "accepted", "rated"):
        path = tmp_path / f"{name}.jpg"
        add(path if path.exists() else photo(path), SEA, ("wrong",))
    assert labels(tmp_path) == {"own.jpg": ("own",)}
    exiftool(
        ["-Subject-=wrong", "-HierarchicalSubject-=wrong", tmp_path / "edited.jpg.xmp"],
        ["-XMP-semetric:all=", tmp_path / "accepted.jpg.xmp"],
        ["-Rating=3", tmp_path / "rated.jpg.xmp"],
        ["-Subject+=later", tmp_path / "own.jpg"],
    )
    checked = {
        "own.jpg": ("later", "own"),
        "edited.jpg": ("sea",),
        "accepted.jpg": ("sea", "wrong"),
    }
    assert labels(tmp_path) == checked
    for _ in range(2):
        for name in checked:
            add(tmp_path / name, ("wrong",), ("boat",))
    assert subjects(tmp_path / "edited.jpg.xmp") == ["sea", "boat"]
    assert labels(tmp_path) == checked


def test_the_short_name_is_not_given_to_one_of_two_pictures(tmp_path):
    for name in ("alone.jpg", "twin.jpg", "twin.png"):
        photo(tmp_path / name)
    writer = SidecarWriter("a.xmp")
    writer.add(str(tmp_path / "alone.jpg"), [SEA]), writer.add(str(tmp_path / "twin.jpg"), [SEA])
    assert sorted(path.name for path in tmp_path.glob("*.xmp")) == ["alone.xmp", "twin.jpg.xmp"]
    assert "twin.jpg" in writer.notices()[0]


@pytest.mark.parametrize(
    "fault", ["damaged", "write-protected", "no sidecar", "XML compatible", "space"]
)
def test_a_failure_changes_no_file(tmp_path, monkeypatch, fault):
    path, sidecar = photo(tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    sidecar.write_bytes(packet(["own"])[: -9 if fault == "damaged" else None])
    if fault == "write-protected":
        sidecar.chmod(0o444)
    if fault == "no sidecar":
        sidecar.symlink_to(sidecar.rename(tmp_path / "notes.xml"))
    if fault == "space":

        def full(_):
            raise OSError(28, "No space left on device")

        monkeypatch.setattr(os, "fsync", full)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match=f"a.jpg.xmp: .*{fault}"):
        add(path, ("bell\a",) if fault == "XML compatible" else SEA)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
