"""A CSV file with a few words on each label, for an image-text model to read."""

from semetric.dataset.spreadsheets import read_sheet, same_text
from semetric.errors import InputError


def read_descriptions(path: str | None) -> dict[str, str]:
    if not path:
        return {}
    sheet = read_sheet(
        path, lambda header: {"label", "description"} <= {*header}, "label,description"
    )
    found: dict[str, str] = {}
    texts = (" ".join(text.split()) for text in sheet.column("description"))
    columns = sheet.lines, sheet.column("label"), texts
    for line, label, text in zip(*columns, strict=True):
        if text and not label:
            raise InputError(f"{path}, line {line}: no label for {text!r}")
        if text and found.setdefault(same_text(label), text) != text:
            raise InputError(f"{path}, line {line}: {label!r} already has another description")
    return found
