import json

import pandas as pd
import pytest

import exports
import semetric
from exports import GUESSED, OF_CLASSES, OF_KEYWORDS, SHOTS, picture, write_csv
from semetric import InputError
from semetric.dataset.data import read_data
from semetric.dataset.sources.image_lists import list_images
from semetric.model.classes import Classes

pytestmark = pytest.mark.filterwarnings("ignore::semetric.errors.InputWarning")

IN_ONE_CSV = [exports.ecotaxa, exports.camtrap_dp, exports.label_studio_uploads, exports.kaggle]
IN_ONE_CSV += [exports.hugging_face_csv, exports.row_per_annotation]


def said(data):
    return "\n".join(data.listing.notices)


def labels_in(data):
    return dict(zip(data.table["id"], data.table["label"], strict=True))


def assert_as_clean(data, root, rows):
    clean = read_data(write_csv(root / "clean.csv", rows))
    assert len(clean.table) == len(SHOTS) and not clean.listing.notices
    pd.testing.assert_frame_equal(data.table, clean.table)


@pytest.mark.parametrize("export", OF_CLASSES + OF_KEYWORDS)
def test_an_export_gives_the_items_of_a_clean_manifest(export, tmp_path):
    given, rows = export(tmp_path)
    data = read_data(given)
    assert_as_clean(data, tmp_path, rows)
    assert data.listing.notices[0].startswith("read ")


@pytest.mark.parametrize("export", IN_ONE_CSV)
def test_an_export_may_be_saved_as_a_workbook(export, tmp_path):
    given, rows = export(tmp_path)
    assert_as_clean(read_data(exports.as_xlsx(given)), tmp_path, rows)


@pytest.mark.parametrize("export", [*OF_CLASSES, exports.kaggle])
def test_an_export_gives_the_model_of_a_clean_manifest(export, tmp_path):
    given, rows = export(tmp_path)
    picture(new := tmp_path.parent / f"{tmp_path.name}.png", GUESSED)
    ours, clean = (
        semetric.fit(data, features="color", taxonomy="flat").predict([new])
        for data in (given, write_csv(tmp_path / "clean.csv", rows))
    )
    assert ours == clean and ours[0].label.startswith("Sus")


@pytest.mark.parametrize(
    ("export", "reason"),
    [
        (exports.ecotaxa, "marked 'predicted'"),
        (exports.camtrap_dp, "classified by a machine alone"),
        (exports.coco_camera_traps, "with a program's scored answers alone"),
        (exports.roboflow, "marked as unlabelled"),
    ],
)
def test_what_no_person_labelled_is_named_and_not_learned(export, reason, tmp_path):
    given, _ = export(tmp_path)
    for columns in ({}, {"labels": "label"}):
        data = read_data(given, columns=columns)
        assert f"left out 1 image {reason}" in said(data) and len(data.table) == len(SHOTS)
    (unlabelled,) = [i for i in list_images(given).images if i.id.endswith(GUESSED.name)]
    assert not unlabelled.label


@pytest.mark.parametrize("export", [exports.ecotaxa, exports.camtrap_dp, exports.hugging_face_csv])
def test_an_exports_folder_stands_for_its_table(export, tmp_path):
    _, rows = export(tmp_path)
    assert_as_clean(read_data(tmp_path), tmp_path, rows)
    for_a_classifier = read_data(tmp_path, labels="folders", remembered=True)
    assert_as_clean(for_a_classifier, tmp_path, rows)


@pytest.mark.parametrize("name", ["observations.csv", "datapackage.json"])
def test_any_file_of_a_camtrap_package_stands_for_it(name, tmp_path):
    _, rows = exports.camtrap_dp(tmp_path)
    (tmp_path / "datapackage.json").write_text("{}")
    assert_as_clean(read_data(tmp_path / name), tmp_path, rows)


@pytest.mark.parametrize("column", ["text", "photographer"])
def test_class_folders_keep_their_labels_beside_a_table_of_other_things(column, tmp_path):
    rows = [["file_name", column]]
    for shot in SHOTS:
        picture(tmp_path / shot.label / shot.name, shot)
        rows.append([f"{shot.label}/{shot.name}", shot.name if column == "text" else shot.site])
    write_csv(tmp_path / "metadata.csv", rows)
    data = read_data(tmp_path)
    assert {*data.table["label"]} == {*exports.COLOURS} and "1 table not read" in said(data)


def test_ecotaxas_hierarchy_is_the_taxonomy(tmp_path):
    header = ["img_file_name", "object_id", "object_annotation_category"]
    rows = [
        [*header, "object_annotation_hierarchy", "object_annotation_status"],
        ["1.jpg", "a", "egg<other", "living>other>egg", "validated"],
        ["2.jpg", "b", "Copepoda", "living>Copepoda", "validated"],
        ["3.jpg", "c", "Calanoida", "living>Copepoda>Calanoida", "validated"],
        ["4.jpg", "c", "Calanoida", "living>Copepoda>Calanoida", "validated"],
        ["5.jpg", "d", "Calanoida", "living>Copepoda>Calanoida", "dubious"],
    ]
    data = read_data(write_csv(tmp_path / "e.tsv", rows, delimiter="\t"))
    assert Classes.placed(data.table["label"], data.taxonomy_source).lineages() == [
        "lineage: living > Copepoda > Calanoida",
        "lineage: living > Copepoda",
        "lineage: living > other > egg<other",
    ]
    assert data.table["group"].tolist() == ["", "", "c", "c"]


def test_camtrap_observations_of_every_kind(tmp_path):
    media = [[f"m{n}", "d", f"e{n // 2}", f"{n}.jpg"] for n in range(8)]
    write_csv(tmp_path / "media.csv", [["mediaID", "deploymentID", "eventID", "filePath"], *media])
    observations = [
        ["mediaID", "eventID", "observationType", "scientificName", "classificationMethod", "sex"],
        ["", "e0", "animal", "fox", "human", "male"],
        ["m1", "e0", "blank", "NA", "human", ""],
        ["m2", "e1", "animal", "fox", "", "male"],
        ["m2", "e1", "animal", "fox", "", "female"],
        ["m3", "e1", "unknown", "", "human", ""],
        ["m4", "e2", "animal", "fox", "human", ""],
        ["m4", "e2", "animal", "hare", "human", ""],
        ["m5", "e2", "vehicle", "", "human", ""],
        ["m6", "e3", "animal", "", "human", ""],
    ]
    data = read_data(write_csv(tmp_path / "observations.csv", observations), fields=["sex"])
    assert labels_in(data) == {"0.jpg": "fox", "1.jpg": "blank", "2.jpg": "fox", "5.jpg": "vehicle"}
    assert data.table["group"].tolist() == ["e0", "e0", "e1", "e2"]
    assert [item.fields for item in data.listing.items] == [("male",), ("",), ("",), ("",)]
    assert "1 image labelled by the event" in said(data)
    assert not list_images(tmp_path / "media.csv").notices
    assert "3 images not identified" in said(data) and "1 image with several labels" in said(data)


def test_files_that_are_only_on_the_web_are_named(tmp_path):
    given, _ = exports.camtrap_dp(tmp_path)
    (tmp_path / "media" / SHOTS[4].name).unlink()
    data = read_data(given)
    assert len(data.table) == len(SHOTS) - 1 and "1 image on the web" in said(data)


def test_most_annotators_decide(tmp_path):
    answers = {"1": ["cat", "dog", "cat"], "2": ["cat", "dog"], "3": ["", "dog"], "4": [""]}
    rows = [[n, 1, 1, f"{n}.jpg", answer] for n, each in answers.items() for answer in each]
    header = ["id", "annotation_id", "annotator", "image", "label"]
    data = read_data(write_csv(tmp_path / "p.csv", [header, *rows]))
    assert labels_in(data) == {"1.jpg": "cat", "3.jpg": "dog"}
    assert "evenly split: '2.jpg'" in said(data) and "without an annotation: '4.jpg'" in said(data)


def test_the_user_chooses_among_label_studios_controls(tmp_path):
    header = ["id", "annotation_id", "annotator", "image", "animal", "quality"]
    table = write_csv(tmp_path / "p.csv", [header, [1, 1, 1, "1.jpg", "cat", "blurred"]])
    with pytest.raises(InputError, match=r"--column label=COLUMN.*'animal', 'quality'"):
        read_data(table)
    assert labels_in(read_data(table, columns=["label=quality"])) == {"1.jpg": "blurred"}
    assert labels_in(read_data(table, fields=["quality"])) == {"1.jpg": "cat"}


def test_a_missing_file_is_not_taken_for_its_namesake(tmp_path):
    for name in ("images/a/1.png", "images/b/2.png"):
        picture(tmp_path / name, GUESSED)
    rows = [["file_name", "label"], ["a/1.png", "x"], ["a/2.png", "y"]]
    assert labels_in(read_data(write_csv(tmp_path / "m.csv", rows))) == {
        "a/2.png": "y",
        "images/a/1.png": "x",
    }


def test_a_name_that_fits_two_files_is_refused_unless_the_tables_name_decides(tmp_path):
    for name in ("train/1.png", "test/1.png"):
        picture(tmp_path / name, GUESSED)
    rows, columns = [["id", "breed"], ["1", "pug"]], {"path": "id", "label": "breed"}
    data = read_data(write_csv(tmp_path / "train.csv", rows), columns=columns)
    assert labels_in(data) == {"train/1.png": "pug"}
    with pytest.raises(InputError, match=r"'1' could be any of 'test/1\.png', 'train/1\.png'"):
        read_data(write_csv(tmp_path / "labels.csv", rows), columns=columns)


def test_a_label_of_0_and_1_is_no_column_of_marks(tmp_path):
    rows = [["filename", "label", "blurred"], ["1.jpg", 0, 1], ["2.jpg", 1, 0]]
    assert labels_in(read_data(write_csv(tmp_path / "m.csv", rows))) == {"1.jpg": "0", "2.jpg": "1"}


def test_remarks_beside_roboflows_marks_are_no_class(tmp_path):
    rows = [["filename", "cat", "label", "Remarks"], ["1.jpg", 0, 1, "ok"], ["2.jpg", 1, 0, ""]]
    data = read_data(write_csv(tmp_path / "_classes.csv", rows))
    assert labels_in(data) == {"1.jpg": "label", "2.jpg": "cat"} and "used: 'Remarks'" in said(data)


def test_a_manifest_by_id_stays_one_beside_a_file_name(tmp_path):
    rows = [["id", "file_name", "label"], ["7", "1.jpg", "cat"]]
    assert labels_in(read_data(write_csv(tmp_path / "m.csv", rows))) == {"7": "cat"}
    assert labels_in(read_data(write_csv(tmp_path / "metadata.csv", rows))) == {"1.jpg": "cat"}


IMAGE = {"id": 1, "file_name": "1.jpg"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{"images": [', "line 1: not valid JSON"),
        ("a.jsonl", '{"file_name": "1.jpg"}\n\n{oops}', "line 3: not valid JSON"),
        ("a.jsonl", r'{"file_name": "1.jpg", "label": "a\u0000"}', "no name can have"),
        ("a.json", "[1, 2]", "a record for each image"),
        ("a.json", "[]", "expected the columns"),
        ("a.json", '{"images": [{"file": "1.jpg"}]}', "an entry lacks 'file_name'"),
        ("a.json", json.dumps({"images": [IMAGE, IMAGE]}), "two images have the same id"),
        ("a.json", json.dumps({"images": [IMAGE]}), "no image has a label to use"),
        (
            "a.json",
            json.dumps({"images": [IMAGE], "annotations": [{"image_id": 1, "category_id": 4}]}),
            "no category has the id 4",
        ),
        (
            "_classes.csv",
            "filename, A, B\n1.jpg, 1, 2\nx, 0, 1",
            "line 2: '2' under 'B' is neither 0 nor 1",
        ),
        ("observations.csv", "mediaID,observationType\nm1,blank", r"need .*media\.csv beside"),
        ("a.xlsx", "path,label", "cannot be read as a workbook"),
    ],
)
def test_a_broken_export_names_the_cause(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_data(tmp_path / name)
