import os

import pytest
from PIL import Image

from semetric import InputError
from semetric.dataset.sources.listing import Source, find_images, list_items


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (root / name).mkdir()
        elif name.endswith((".nef", ".dng")):
            Image.new("RGB", (2, 2)).save(root / name, "TIFF")
        else:
            (root / name).touch()


def read(root, classes=None):
    listing = list_items(Source(images=str(root), classes=classes))
    return sorted({f"{item.split}:{item.label}" for item in listing.items}), listing.notices


TRAIN = "train/cat/1.jpg", "train/dog/1.jpg"


@pytest.mark.parametrize(
    ("names", "expected", "notice"),
    [
        ([*TRAIN, "test/1.jpg"], [":cat", ":dog"], "no class folders: 'test'"),
        ([*TRAIN, "test1/1.jpg"], [":cat", ":dog"], "no class folders: 'test1'"),
        (
            [*TRAIN, "train/1.jpg", "test/cat/1.jpg"],
            ["test:cat", "train:cat", "train:dog"],
            "1 picture outside any class folder: 'train/1.jpg'",
        ),
        (
            [*TRAIN, "valid/cat/1.jpg", "unsorted/1.jpg", "code/a.py"],
            ["train:cat", "train:dog", "validation:cat"],
            "1 folder of pictures beside the split folders: 'unsorted'",
        ),
        ([*TRAIN, "new/1.jpg"], [":cat", ":dog"], "beside the split folders: 'new'"),
        (["training_set/cat/1.jpg", "Test Set/cat/1.jpg"], ["test:cat", "train:cat"], None),
        (["train/1.jpg", "car/1.jpg"], [":car", ":train"], None),
        (["valid/1.jpg", "invalid/1.jpg"], [":invalid", ":valid"], None),
        (["train/steam/1.jpg", "car/1.jpg"], [":car", ":train"], "read as a class"),
        (["cat/1.jpg", "#recycle/1.jpg", "@Recycle/1.jpg", "$RECYCLE.BIN/1.jpg"], [":cat"], None),
        (["glass/1.jpg", "trash/1.jpg", "glass/#recycle/1.nef"], [":glass", ":trash"], None),
    ],
)
def test_layouts(names, expected, notice, tmp_path):
    make(tmp_path, *names)
    found, notices = read(tmp_path)
    assert found == expected
    assert [notice in sentence for sentence in notices] == ([True] if notice else [])


def test_flat_split_folders_are_no_classes(tmp_path):
    make(tmp_path, "train/cat.1.jpg", "test/1.jpg")
    with pytest.raises(InputError, match="'test', 'train' are splits without class folders"):
        read(tmp_path)


def test_classes_are_chosen_inside_split_folders(tmp_path):
    make(tmp_path, *TRAIN, "train/owl/1.jpg", "train/owl/2.jxl", "test/cat/1.jpg")
    assert read(tmp_path, ["cat", "dog"]) == (["test:cat", "train:cat", "train:dog"], [])


def test_what_is_left_out_is_counted_and_named(tmp_path, monkeypatch):
    make(tmp_path, "cat/a.jpg", "cat/a.nef", "cat/a.dng", "cat/b.CR3", "cat/c.jxl", "cat/notes.txt")
    make(tmp_path, "locked/1.jpg", "owl/", "loose.jpg")
    (tmp_path / "cat" / "dead.jpg").symlink_to("gone.jpg")
    (tmp_path / "cat" / "up").symlink_to("..")
    scandir = os.scandir

    def refusing(path):  # modes would not stop root
        if path.endswith("locked"):
            raise PermissionError
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        listing = list_items(Source(images=str(tmp_path)))
        images, notices = find_images([str(tmp_path), "given.jpg"])
    assert [item.id for item in listing.items] == ["cat/a.jpg"] and listing.imageless == ["owl"]
    assert listing.notices == [
        "left out 1 folder that cannot be read: 'locked'",
        "left out 1 link to nothing: 'cat/dead.jpg'",
        "left out 1 folder reached a second time through a link: 'cat/up'",
        "left out 3 camera RAW files (export to JPEG or TIFF): 'cat/a.dng', 'cat/a.nef', "
        "'cat/b.CR3'",
        "left out 1 file in a format that is not read: 'cat/c.jxl'",
        "left out 1 picture outside any class folder: 'loose.jpg'",
        "1 class folder without an image: 'owl'",
    ]
    assert images == [str(tmp_path / "loose.jpg"), str(tmp_path / "cat/a.jpg"), "given.jpg"]
    assert [text.replace(f"{tmp_path}/", "") for text in notices] == listing.notices[:5]


def test_a_folder_without_images_says_what_it_holds(tmp_path):
    make(tmp_path, "cat/1.cr3")
    with pytest.raises(InputError, match=r"(?s)no images in class folders.*1 camera RAW file"):
        read(tmp_path)
    assert "1 folder without an image" in find_images([str(tmp_path)])[1][-1]


def test_a_class_is_one_however_its_accents_are_encoded(tmp_path):
    make(tmp_path, "train/mo\u0308we/1.jpg", "test/m\xf6we/1.jpg")
    assert read(tmp_path)[0] == ["test:m\xf6we", "train:m\xf6we"]
