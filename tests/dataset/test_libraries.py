"""Photos' own keywords as labels."""

import pytest

from photo_files import exiftool, needs_exiftool, packet, photo
from semetric.dataset.photo_metadata.keyword_names import as_in_photos, names_for
from semetric.dataset.sources.listing import Source, list_items
from semetric.errors import InputError

AWKWARD = ("R&B <live>", 'it\'s "so"', "Москва", "海")


def library(root, labels="keywords", known=()):
    listing = list_items(Source.at(str(root), labels), known)
    return {item.id: item.tags for item in listing.items}, "\n".join(listing.notices), listing


@needs_exiftool
def test_what_exiftool_writes_is_read_from_every_format(tmp_path):
    xmp = [f"-XMP-dc:Subject={word}" for word in AWKWARD]
    iptc = ["-IPTC:CodedCharacterSet=UTF8", *(f"-IPTC:Keywords={word}" for word in AWKWARD)]
    written = {f"xmp.{kind}": xmp for kind in ("jpg", "png", "tif", "webp", "heic", "avif")}
    written |= {f"iptc.{kind}": iptc for kind in ("jpg", "png", "tif")}
    sidecars = [[*xmp, tmp_path / name] for name in ("long.jpg.xmp", "short.xmp")]
    photo(tmp_path / "long.jpg"), photo(tmp_path / "short.jpg")
    exiftool(*([*tags, photo(tmp_path / name)] for name, tags in written.items()), *sidecars)
    tags, notices, _ = library(tmp_path)
    assert tags == dict.fromkeys([*written, "long.jpg", "short.jpg"], tuple(sorted(AWKWARD)))
    assert not notices


@needs_exiftool
def test_iptc_is_decoded_and_its_damaged_copies_are_no_keywords(tmp_path):
    long = "Donaudampfschifffahrt " * 3 + "und mehr"
    both = [f"-{tag}={word}" for tag in ("Subject", "Keywords") for word in ("Москва", "Möwe")]
    exiftool(
        ["-Keywords=Möwe", photo(tmp_path / "latin.jpg")],
        [
            *both,
            f"-Subject={long}",
            f"-Keywords={long[:64]}",
            "-Keywords=sea",
            photo(tmp_path / "b.jpg"),
        ],
    )
    tags, notices, _ = library(tmp_path)
    assert tags == {"latin.jpg": ("Möwe",), "b.jpg": (long, "Möwe", "sea", "Москва")}
    assert "not UTF-8, read as Western European: 'latin.jpg'" in notices


def test_the_hierarchies_of_lightroom_digikam_and_darktable_agree(tmp_path):
    photo(tmp_path / "lr.jpg", packet(["Nature", "Water", "sea", "AC/DC"], ["Nature|Water|sea"]))
    photo(tmp_path / "dk.jpg", packet(["sea", "AC/DC"], None, ["Nature/Water/sea", "AC/DC"]))
    machine = "darktable|format|jpg"
    photo(tmp_path / "dt.jpg", packet(["AC/DC", "darktable", "jpg"], ["Nature|Water|sea", machine]))
    photo(tmp_path / "bare.jpg", packet(machine.split("|"), [machine]))
    tags, notices, listing = library(tmp_path)
    assert tags == dict.fromkeys(["dk.jpg", "dt.jpg", "lr.jpg"], ("AC/DC", "sea"))
    assert listing.keyword_parents == [("Water", "Nature"), ("sea", "Water")]
    assert notices == "left out 1 photo without keywords: 'bare.jpg'"


def test_one_word_in_two_places_stays_two_keywords_also_in_later_photos(tmp_path):
    photo(tmp_path / "old/a.jpg", packet(["orange"], ["Food|Fruit|orange", "Food|lime"]))
    photo(tmp_path / "old/b.jpg", packet(["orange"], ["Colour|orange"]))
    tags, notices, old = library(tmp_path / "old")
    assert tags == {"a.jpg": ("lime", "orange (Food > Fruit)"), "b.jpg": ("orange (Colour)",)}
    assert "2 keywords kept apart" in notices
    photo(tmp_path / "new/c.jpg", packet(None, ["Colour|orange", "Colour|lime", "Food|lime"]))
    tags, _, _ = library(tmp_path / "new", known=old.keyword_parents)
    assert tags == {"c.jpg": ("lime", "lime (Colour)", "orange (Colour)")}


def test_any_hierarchy_gets_distinct_names_that_lead_back_to_it(rng):
    for _ in range(50):
        lineages = [tuple(rng.choice(list("abcde"), rng.integers(2, 5))) for _ in range(5)]
        names = names_for(lineages)
        assert len(set(names.values())) == len(names)
        for own in lineages:
            assert as_in_photos([names[own[: n + 1]] for n in range(len(own))]) == own


def test_a_sidecar_with_a_list_has_the_say(tmp_path):
    sidecars = {"more": ["old", "new"], "fewer": ["new"], "emptied": [], "rated": None}
    for name, words in sidecars.items():
        photo(tmp_path / f"{name}.jpg", packet(["old"]))
        (tmp_path / f"{name}.XMP").write_bytes(packet(words))
    photo(tmp_path / "two.jpg")
    (tmp_path / "two.xmp").write_bytes(packet(["short"]))
    (tmp_path / "two.jpg.xmp").write_bytes(packet(["long"]))
    tags, notices, _ = library(tmp_path)
    assert tags == {
        "more.jpg": ("new", "old"),
        "fewer.jpg": ("new",),
        "rated.jpg": ("old",),
        "two.jpg": ("long",),
    }
    assert "which go unread: 'emptied.jpg', 'fewer.jpg', 'two.jpg'" in notices


def test_a_shared_sidecar_counts_for_a_raw_files_jpeg_but_not_for_two_pictures(tmp_path):
    for name in ("pair.jpg", "twin.jpg", "twin.png"):
        photo(tmp_path / name)
    photo(tmp_path / "own.jpg", packet(["mine"]))
    for stem in ("pair", "own", "twin"):
        (tmp_path / f"{stem}.xmp").write_bytes(packet(["shared"]))
    (tmp_path / "pair.NEF").touch(), (tmp_path / "own.NEF").touch()
    tags, notices, _ = library(tmp_path)
    assert tags == {"own.jpg": ("mine",), "pair.jpg": ("shared",)}
    assert "shared with a RAW file or a video: 'pair.jpg'" in notices
    assert "(name it a.jpg.xmp): 'twin.jpg', 'twin.png'" in notices


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + packet(["Möwe"]).replace(b"\n", b"\r\n"),
        packet(["Möwe"]).decode().encode("utf-16"),
        b'\n<?xml version="1.0" encoding="ISO-8859-1"?>'
        + packet(["Möwe"]).decode().encode("latin1"),
        packet([" Mo\u0308we ", "", "Möwe"]),
        packet(["Möwe"]).replace(b"dc:", b"d:").replace(b":dc=", b":d="),
        packet(attributes='dc:subject="M&#246;we"'),
    ],
)
def test_a_sidecar_is_read_however_it_is_spelt(tmp_path, content):
    photo(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(content)
    assert library(tmp_path)[:2] == ({"a.jpg": ("Möwe",)}, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: packet(["sea"])[:-30], "damaged"),
        (
            lambda: b'<!DOCTYPE x [<!ENTITY e "sea">]>' + packet(["@"]).replace(b"@", b"&e;"),
            "DOCTYPE",
        ),
        (lambda: b"<html/>", "not XMP"),
        (lambda: packet(["sea"]) + b" " * 2**25, "more than 32 MB"),
    ],
)
def test_a_bad_sidecar_is_named_and_its_photo_left_out(tmp_path, content, cause):
    photo(tmp_path / "good.jpg", packet(["sky"])), photo(tmp_path / "bad.jpg", packet(["stale"]))
    (tmp_path / "bad.xmp").write_bytes(content())
    tags, notices, _ = library(tmp_path)
    assert list(tags) == ["good.jpg"]
    assert "bad.xmp: " in notices and cause in notices


@pytest.mark.parametrize(
    ("folders", "labels", "by_keywords", "said"),
    [
        (["", ""], None, True, ""),
        (["train", "test"], None, True, ""),
        (["2019/May", "2020-07 Rome"], None, True, "--labels folders takes those for classes"),
        (["2019", "2020"], "folders", False, ""),
        (["Rome", "Paris"], None, False, "2 of 2 photos looked at have keywords"),
        (["Rome", "Paris"], "keywords", True, ""),
    ],
)
def test_subfolders_are_classes_or_not(tmp_path, folders, labels, by_keywords, said):
    for number, folder in enumerate(folders):
        photo(tmp_path / folder / f"{number}.jpg", packet(["sea"]))
    _, notices, listing = library(tmp_path, labels)
    found = {(bool(item.label), item.tags) for item in listing.items}
    assert found == {(False, ("sea",)) if by_keywords else (True, ())}
    assert said in notices if said else not notices
    assert [item.split for item in listing.items] == (
        ["test", "train"] if "test" in folders else ["", ""]
    )


def test_a_manifest_leaves_no_choice_of_labels(tmp_path):
    (tmp_path / "m.csv").write_text("path,label,labels\na.jpg,cat,sea\n")
    with pytest.raises(InputError, match="--labels keywords is for a folder"):
        library(tmp_path / "m.csv")


def test_dated_folders_without_keywords_stay_classes(tmp_path):
    photo(tmp_path / "1950/a.jpg"), photo(tmp_path / "1960/b.jpg")
    _, notices, listing = library(tmp_path, None)
    assert [item.label for item in listing.items] == ["1950", "1960"] and not notices
    with pytest.raises(InputError, match=r"(?s)no images in class folders.*no photo has keywords"):
        library(tmp_path / "1950", None)
