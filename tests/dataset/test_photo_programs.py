"""What photo programs do to a sidecar between `predict --xmp` and `update`."""

import os
import struct

import pytest
from PIL import Image

from photo_files import exiftool, needs_exiftool, packet, photo, read_back
from semetric.dataset.photo_metadata.photo_keywords import Doubt, Photo
from semetric.dataset.photo_metadata.sidecar_writing import SidecarWriter
from semetric.dataset.photo_metadata.sidecars import SidecarFinder
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.errors import InputError

FLAT, HIERARCHY, TAGS = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"


def predict(path, *keywords, writer=None):
    return (writer or SidecarWriter()).add(str(path), [word.split("|") for word in keywords])


def read(path):
    found = Photo(str(path), SidecarFinder()(str(path)))
    return {"|".join(keyword) for keyword in found.keywords()}, found.doubts


def labels(path):
    return read(path)[0]


def listed(path, name=FLAT):
    with open(f"{path}.xmp", "rb") as file:
        return Packet(file.read()).values(name)


def save(path, toolkit, lists):
    """Replace some lists and keep all else, as a program does."""
    sidecar = path.with_name(f"{path.name}.xmp")
    content = Packet(sidecar.read_bytes() if sidecar.exists() else b"")
    content.tree.getroot().set("{adobe:ns:meta/}xmptk", toolkit)
    for name, values in lists.items():
        content.remove(name)
        content.extend(name, sorted(values))
    sidecar.write_bytes(bytes(content))


def darktable_saves(path, *tags):
    flat = {word for tag in tags for word in tag.split("|")}
    save(path, "XMP Core 4.4.0-Exiv2", {FLAT: flat, HIERARCHY: tags})


def digikam_saves(path, *tags):
    lists = {FLAT: {tag.split("/")[-1] for tag in tags}, TAGS: tags}
    save(path, "XMP Core 4.4.0-Exiv2", lists | {HIERARCHY: [t.replace("/", "|") for t in tags]})


def immich_saves(path, *tags):
    save(path, "Image::ExifTool 13.00", {TAGS: tags})


@pytest.fixture
def a(tmp_path):
    return photo(tmp_path / "a.jpg")


@needs_exiftool
def test_an_edit_in_immich_wins_over_the_lists_that_it_leaves_alone(tmp_path):
    edits = {
        "corrected": (["gull"], ["-TagsList=fox"], {"fox"}),
        "removed": (["gull", "Nature|sea"], ["-TagsList=Nature/sea"], {"Nature|sea"}),
        "emptied": (["gull"], ["-TagsList^="], set()),
        "added": (["gull"], ["-TagsList=gull", "-TagsList=Nature/sea"], {"gull", "Nature|sea"}),
    }
    paths = {name: photo(tmp_path / f"{name}.jpg") for name in edits}
    for name, (predicted, _, _) in edits.items():
        predict(paths[name], *predicted)
    exiftool(*([*edit, f"{paths[name]}.xmp"] for name, (_, edit, _) in edits.items()))
    for name, (_, _, expected) in edits.items():
        assert read(paths[name]) == (expected, {Doubt.CHECKED})
        predict(paths[name], "gull", "boat")
        assert labels(paths[name]) == expected
        assert set(listed(paths[name], HIERARCHY)) == {*expected, "boat"}
        assert ("gull" in listed(paths[name])) == (name == "added")


def test_a_tags_list_that_is_deleted_with_its_last_item_is_a_removal(tmp_path):
    path = photo(tmp_path / "a.jpg", packet(["own"], None, ["own"]))
    predict(path, "gull")
    immich_saves(path)
    assert labels(path) == set() and not predict(path, "gull")


def test_lists_that_disagree_without_a_note_are_named_and_the_last_saver_corrects(a):
    digikam_saves(a, "gull", "Nature/sea")
    assert read(a) == ({"gull", "Nature|sea"}, set())
    immich_saves(a, "fox", "Nature/sea")
    assert read(a) == ({"fox", "Nature|sea"}, {Doubt.DISPUTED})
    darktable_saves(a, "owl", "Nature|sea")
    assert read(a) == ({"owl", "Nature|sea"}, {Doubt.DISPUTED})
    predict(a, "boat")
    assert labels(a) == {"owl", "Nature|sea"} and "fox" in listed(a, TAGS)


def test_the_list_that_a_program_prefers_is_extended(tmp_path):
    inside = photo(tmp_path / "inside.jpg", packet(["own"], None, ["own"]))
    darktable_saves(inside, "own")
    windows = photo(tmp_path / "windows.jpg")
    save(windows, "", {FLAT: ["own"], "MicrosoftPhoto:LastKeywordXMP": ["own"]})
    plain = photo(tmp_path / "plain.jpg", packet(["own"]))
    for path in (inside, windows, plain):
        predict(path, "Nature|sea", "black/white")
        assert labels(path) == {"own"}
    assert listed(inside, TAGS) == listed(windows, TAGS) == ["own", "Nature/sea", "black|white"]
    assert not listed(plain, TAGS)  # Immich would no longer see what darktable adds


@pytest.mark.parametrize("saves", [darktable_saves, digikam_saves])
@pytest.mark.parametrize("catalogue", [["own"], ["own", "cat"], ["own", "cat", "dog", "sofa"]])
def test_a_catalogue_that_is_behind_neither_refuses_nor_confirms(a, saves, catalogue):
    saves(a, "own")
    predict(a, "cat"), predict(a, "dog", "sofa")
    saves(a, *catalogue)
    assert read(a) == ({"own"}, {Doubt.PREDICTED})
    predict(a, "dog", "sofa", writer=(writer := SidecarWriter()))
    if "dog" not in catalogue:
        assert sorted(listed(a)) == ["dog", "own", "sofa"]
        assert "written again" in writer.notices()[0]
    assert labels(a) == {"own"}


def test_a_catalogues_edit_counts(a):
    darktable_saves(a, "own")
    predict(a, "Animal|cat", "Animal|dog")
    darktable_saves(a, "own", "Animal|dog")
    assert labels(a) == {"own", "Animal|dog"} and not predict(a, "Animal|cat")
    darktable_saves(a, "Animal|fox")
    assert labels(a) == {"Animal|fox"}


@pytest.mark.parametrize(
    ("saves", "respelt"),
    [
        (darktable_saves, ["Places|Paris", "black/white", "sea"]),
        (darktable_saves, ["Places|Paris", " France", "black/white", "sea", "darktable|exported"]),
        (immich_saves, ["Places/Paris, France", "black|white", "sea"]),
        (immich_saves, ["Places", "Places/Paris, France", "black/white", "SEA"]),
        (digikam_saves, ["Places/Paris, France", "black\\white", "Nature/sea"]),
    ],
)
def test_a_programs_own_spelling_is_no_edit_and_no_keyword(a, saves, respelt):
    predicted = {"Places|Paris, France", "black/white", "sea"}
    predict(a, *predicted)
    saves(a, *respelt)
    assert read(a) == (set(), {Doubt.PREDICTED}) and not predict(a, *predicted)
    saves(a, *respelt, "fox")
    filed = {"Nature|sea" if k == "sea" and saves is digikam_saves else k for k in predicted}
    assert labels(a) == {*filed, "fox"}


def test_keywords_that_only_look_respelt_are_edits(a):
    predict(a, "Paris, France", "Fruit|orange", "Colour|orange")
    darktable_saves(a, "Paris", "Colour|orange")
    assert labels(a) == {"Paris, France", "Colour|orange"}
    immich_saves(a, "Paris, Texas", "Colour/orange")
    assert labels(a) == {"Paris, Texas", "Colour|orange"}


def test_a_persons_own_keywords_are_read_once_however_the_lists_spell_them(a):
    immich_saves(a, "Paris, France", "black|white")
    assert labels(a) == {"Paris, France", "black/white"}
    darktable_saves(a, "Paris", "black/white")
    assert read(a) == ({"Paris, France", "black/white"}, set())


def test_a_prediction_replaces_the_untouched_ones_of_its_kind(tmp_path):
    path = photo(tmp_path / "a.jpg", packet(["Animal"], None, ["Animal"]))
    writer = SidecarWriter()
    writer.add(str(path), [("sofa",)], [("Animal", "cat")])
    assert writer.add(str(path), None, [("Animal", "dog")])
    assert sorted(listed(path)) == ["Animal", "dog", "sofa"]
    assert sorted(listed(path, TAGS)) == ["Animal", "Animal/dog", "sofa"]
    assert writer.add(str(path), [], [])
    assert listed(path) == listed(path, HIERARCHY) == ["Animal"] and labels(path) == {"Animal"}


def test_a_note_without_a_record_is_understood(a):
    save(a, "", {FLAT: ["own", "cat"], "semetric:Before": ["own"], "semetric:Added": ["cat"]})
    assert labels(a) == {"own"}
    SidecarWriter().add(str(a), None, [("dog",)])
    assert listed(a) == ["own", "dog"] and labels(a) == {"own"}
    save(a, "", {"semetric:Record": ["[1]"]})
    with pytest.raises(InputError, match=r"a\.jpg\.xmp: its note of predictions"):
        labels(a)


def test_predictions_that_a_program_copies_to_a_new_sidecar_stay_predictions(tmp_path):
    path = photo(tmp_path / "a.jpg", packet(["own"]))
    predict(path, "gull", writer=SidecarWriter("a.xmp"))
    darktable_saves(path, "own", "gull")
    assert labels(path) == {"own"}


def test_no_chain_of_predictions_and_saves_makes_a_label_or_hides_an_edit(tmp_path, rng):
    words = ["cat", "Animal|dog", "Animal|Bird|gull", "Paris, France", "black/white"]
    for chain in range(25):
        path, own = photo(tmp_path / f"{chain}.jpg"), {"mine"}
        darktable_saves(path, *own)
        catalogue = set(own)
        for step in range(10):
            action = rng.choice(["predict", "predict", "read", "save", "edit"])
            if action == "predict":
                predict(path, *rng.choice(words, rng.integers(4), replace=False))
            elif action != "save":
                catalogue = set(listed(path, HIERARCHY))
            if action == "edit":
                catalogue.add(f"typed {step}")
            if action in ("save", "edit"):
                darktable_saves(path, *(tag.partition(",")[0] for tag in catalogue))
            if action == "edit":
                own = catalogue
            assert {k.partition(",")[0] for k in labels(path)} == {k.partition(",")[0] for k in own}


@needs_exiftool
def test_a_new_sidecar_has_what_describes_the_photo_and_nothing_that_develops_it(a):
    describing = ["-XMP:Title=Dawn", "-XMP:City=Oslo", "-XMP:GPSLatitude=60", "-XMP:Label=Red"]
    developing = ["-XMP-crs:Exposure2012=1.5", "-XMP-tiff:Orientation#=6", "-XMP:DocumentID=7"]
    exiftool([*describing, *developing, a])
    predict(a, "gull")
    (tags,) = read_back(f"{a}.xmp")
    assert {"Title", "City", "GPSLatitude", "Label"} <= set(tags)
    assert not {"Exposure2012", "Orientation", "DocumentID"} & set(tags)


def with_iptc(path, xmp, *keywords):
    block = b"".join(struct.pack(">BBBH", 0x1C, 2, 25, len(raw)) + raw for raw in keywords)
    resource = b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block + b"\0"
    content = photo(path, xmp).read_bytes()
    segment = b"\xff\xed" + struct.pack(">H", len(resource) + 2) + resource
    path.write_bytes(content[:2] + segment + content[2:])
    return path


@pytest.mark.parametrize(
    ("word", "copy"),
    [
        ("Möwe", "MÃ¶we".encode()),
        ("Möwe", "M√∂we".encode()),
        ("Möwe", "Möwe".encode("mac_roman")),
        ("voilà", "voilÃ\xa0".encode()),
        ("Москва", "Москва".encode("cp1251")),
        ("Москва", "Москва".encode().decode("latin-1").encode()),
    ],
)
def test_a_garbled_copy_of_a_keyword_is_none(tmp_path, word, copy):
    path = with_iptc(tmp_path / "a.jpg", packet([word]), copy, "Киев".encode())
    assert read(path) == ({word, "Киев"}, set())


def test_a_garbled_copy_is_none_in_xmp_either(tmp_path):
    assert labels(photo(tmp_path / "a.jpg", packet(["MÃ¶we", "Möwe"]))) == {"Möwe"}
    assert labels(with_iptc(tmp_path / "b.jpg", packet(["MÃ¶we"]), "Möwe".encode())) == {"Möwe"}


SCORE = b'<s:score xmlns:s="urn:s/">0.9</s:score>'
ODD_PACKETS = {
    "junk": b'<?xpacket begin=""?>' + packet(["cat"]) + b'<?xpacket end="w"?>\xff</rdf:li>\x01',
    "padded": packet(["cat"]) + b"\0" * 500,
    "line, padded": packet(["cat"]) + b"\n" + b"\0" * 500,
    "qualified": packet(["cat"]).replace(
        b">cat<", b' rdf:parseType="Resource"><rdf:value>cat</rdf:value>' + SCORE + b"<"
    ),
    "described": packet(["cat"]).replace(
        b"cat", b"<rdf:Description><rdf:value>cat</rdf:value>" + SCORE + b"</rdf:Description>"
    ),
    "attribute": packet(["cat"]).replace(b">cat<", b' rdf:value="cat"><'),
}


@pytest.mark.parametrize("content", ODD_PACKETS.values(), ids=ODD_PACKETS)
def test_an_odd_packet_is_read_and_extended(tmp_path, a, content):
    (tmp_path / "a.jpg.xmp").write_bytes(content)
    assert labels(a) == labels(photo(tmp_path / "inside.jpg", content)) == {"cat"}
    predict(a, "gull")
    assert listed(a) == ["cat", "gull"] and labels(a) == {"cat"}


def test_a_second_packet_is_not_taken_for_padding(tmp_path, a):
    (tmp_path / "a.xmp").write_bytes(packet(["cat"]) + packet(["dog"]))
    with pytest.raises(InputError, match="damaged"):
        labels(a)


@needs_exiftool
def test_the_keywords_of_windows_are_read_where_there_are_no_others(tmp_path):
    paths = [photo(tmp_path / name) for name in ("a.jpg", "a.tif", "short.jpg", "stale.jpg")]
    exiftool(
        ["-XPKeywords=Möwe; 海;", *paths[:2]],
        ["-XPKeywords=海", paths[2]],
        ["-XPKeywords=gull", "-XMP:Subject=fox", paths[3]],
    )
    assert list(map(labels, paths)) == [{"Möwe", "海"}, {"Möwe", "海"}, {"海"}, {"fox"}]


@pytest.mark.parametrize(
    "stem", ["a\rb", os.fsdecode(b"M\xf6we"), "x" * 236, "海" * 79, "x" * 251], ids=range(5)
)
def test_any_file_name_gets_its_sidecar(tmp_path, stem):
    Image.new("RGB", (4, 4)).save(path := tmp_path / f"{stem}.jpg")
    assert predict(path, "cat") and predict(path, "gull") and not predict(path, "gull")
    (sidecar,) = set(tmp_path.iterdir()) - {path}
    assert sidecar.name == f"{stem}{'.jpg' * (len(stem) < 250)}.xmp"
    assert Packet(sidecar.read_bytes()).values(FLAT) == ["gull"]


def test_a_sidecar_keeps_its_link_mode_owner_and_attributes(tmp_path, a):
    (real := tmp_path / "elsewhere.xmp").write_bytes(packet(["own"]))
    (link := tmp_path / "a.jpg.xmp").symlink_to(real)
    real.chmod(0o660)
    if os.geteuid() == 0:
        os.chown(real, 1234, 5678)
    try:
        os.setxattr(real, "user.origin", b"card 3")
    except (AttributeError, OSError):
        pytest.skip("needs extended attributes")
    before = real.stat()
    predict(a, "gull")
    after = real.stat()
    assert link.is_symlink() and listed(a) == ["own", "gull"]
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100660, before.st_uid, before.st_gid)
    assert os.getxattr(real, "user.origin") == b"card 3"
