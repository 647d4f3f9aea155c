"""COCO and COCO Camera Traps: JSON with lists of images, annotations and categories."""

from collections import defaultdict
from typing import Any

from semetric.dataset.sources.exports.files import Files
from semetric.dataset.sources.text_table import TextTable, records_table
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError

CATEGORIES, PREDICTED = "category_id", "semetric_predicted"
HEADERS = [{"file_name", PREDICTED}]
SCORES = {"score", "conf", "confidence"}  # only a program's answer has one


def flattened(path: str, content: dict[str, Any]) -> TextTable:
    """A row per image, with the names of the categories that people gave it."""
    try:
        names = {str(each["id"]): str(each["name"]) for each in content.get("categories", [])}
        given, predicted = defaultdict(list), set()
        for each in content.get("annotations", []):
            if any(each.get(key) is not None for key in SCORES):
                predicted.add(str(each["image_id"]))
            elif str(each["category_id"]) in names:
                given[str(each["image_id"])].append(names[str(each["category_id"])])
            else:
                raise InputError(f"{path}: no category has the id {each['category_id']!r}")
        records = [
            image
            | {"file_name": image["file_name"], CATEGORIES: given[str(image["id"])]}
            | {PREDICTED: "yes" * (str(image["id"]) in predicted)}
            for image in content["images"]
        ]
    except (KeyError, TypeError, AttributeError) as error:
        cause = (
            f"an entry lacks {error}" if isinstance(error, KeyError) else "an entry is no record"
        )
        raise InputError(
            f"{path}: expected COCO's images, annotations and categories, but {cause}"
        ) from None
    if len({str(image["id"]) for image in records}) < len(records):
        raise InputError(f"{path}: two images have the same id")
    return records_table(path, records, "image", hidden=(CATEGORIES, PREDICTED))


def read(table: TextTable, options: TableOptions) -> TextTable:
    source = options.column("path", table) or "file_name"
    table = (
        table.translated("COCO")
        .taking("path", source, Files(table).find(table.texts(source)))
        .taking("label", CATEGORIES, None, "the annotations' categories")
        .using("id", "width", "height", "corrupt", "seq_id", "seq_num_frames", "frame_num")
    )
    # One location alone would leave no image to judge the model on.
    if len({*table.texts("location")} - {""}) > 1:
        table = table.taking("group", "location")
    elif "seq_id" in table:
        table = table.taking("group", "seq_id")
    rows = zip(table.cells(CATEGORIES), table.texts(PREDICTED), table.texts("corrupt"), strict=True)
    return table.leaving_out([_doubt(bool(names), bool(by), mark) for names, by, mark in rows])


def _doubt(annotated: bool, predicted: bool, corrupt: str) -> str:
    if corrupt.lower() == "true":
        return "marked corrupt"
    if annotated:
        return ""
    return "with a program's scored answers alone" if predicted else "without an annotation"
