"""Labels in the layouts that other programs export them in, beside small pictures."""

import csv
import json
import zipfile
from dataclasses import dataclass
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

COLOURS = {"Anas crecca": (200, 60, 60), "Ardea alba": (60, 200, 60), "Sus scrofa": (60, 60, 200)}


@dataclass
class Shot:
    number: int
    label: str
    site: str

    @property
    def name(self):
        return f"{self.number:03}.png"

    @property
    def keywords(self):
        return [self.label.split()[0], *["wet"] * (self.number % 2)]


SHOTS = [Shot(n, list(COLOURS)[n % 3], f"site{n // 6}") for n in range(24)]
GUESSED = Shot(99, "Sus scrofa", "site0")  # only a program has labelled it


def picture(path, shot):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(shot.number).normal(COLOURS[shot.label], 60, (12, 12, 3))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)


def write_csv(path, rows, encoding="utf-8", **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def write_xlsx(path, *sheets, merged=""):
    """The least that the Office Open XML standard asks of a workbook."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    package = "http://schemas.openxmlformats.org/package/2006/relationships"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    def links(kind, targets):
        each = [
            f'<Relationship Id="r{n}" Type="{office}/{kind}" Target="{target}"/>'
            for n, target in enumerate(targets)
        ]
        return f'<Relationships xmlns="{package}">{"".join(each)}</Relationships>'

    numbers = range(len(sheets))
    with zipfile.ZipFile(path, "w") as book:
        listed = "".join(f'<sheet name="s{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
        workbook = f'<workbook {main} xmlns:r="{office}"><sheets>{listed}</sheets></workbook>'
        book.writestr("xl/workbook.xml", workbook)
        book.writestr("_rels/.rels", links("officeDocument", ["xl/workbook.xml"]))
        targets = [f"worksheets/sheet{n}.xml" for n in numbers]
        book.writestr("xl/_rels/workbook.xml.rels", links("worksheet", targets))
        for target, rows in zip(targets, sheets, strict=True):
            data = "".join(
                f'<row r="{r}">'
                + "".join(cell(f"{chr(65 + c)}{r}", v) for c, v in enumerate(row) if v != "")
                + "</row>"
                for r, row in enumerate(rows, 1)
            )
            merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
            sheet = f"<worksheet {main}><sheetData>{data}</sheetData>{merges}</worksheet>"
            book.writestr(f"xl/{target}", sheet)
    return path


def as_xlsx(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        delimiter = "\t" if path.suffix == ".tsv" else ","
        rows = list(csv.reader(file, delimiter=delimiter, skipinitialspace=True))
    path.unlink()
    typed = [[int(c) if c.isdigit() and str(int(c)) == c else c for c in row] for row in rows]
    return write_xlsx(path.with_suffix(".xlsx"), typed)


def _pictures(root, place, shots=SHOTS):
    for shot in shots:
        picture(root / place(shot), shot)
    return [place(shot) for shot in SHOTS]


def _clean(paths, **columns):
    cells = {name: [cell(shot) for shot in SHOTS] for name, cell in columns.items()}
    return [["path", *cells], *zip(paths, *cells.values(), strict=True)]


def _label(shot):
    return shot.label


def _keywords(shot):
    return "|".join(shot.keywords)


# Each writes an export, and returns what to give as DATA with the rows of a clean manifest.


def ecotaxa(root):
    paths = _pictures(root, lambda s: f"images/{s.name}", [*SHOTS, GUESSED])
    annotation = [f"object_annotation_{name}" for name in ("status", "category", "hierarchy")]
    rows = [
        [
            f"images/{s.name}",
            0,
            f"o{s.number}",
            "predicted" if s is GUESSED else "validated",
            s.label,
            f"living>{'Mammalia' if 'Sus' in s.label else 'Aves'}>{s.label}",
            s.number / 2,
        ]
        for s in [*SHOTS, GUESSED]
    ]
    header = ["img_file_name", "img_rank", "object_id", *annotation, "object_area"]
    types = ["[t]", "[f]", "[t]", "[t]", "[t]", "[t]", "[f]"]
    dialect = {"delimiter": "\t", "quoting": csv.QUOTE_NONNUMERIC}
    table = write_csv(root / "ecotaxa_export.tsv", [header, types, *rows], "utf-8-sig", **dialect)
    return table, _clean(paths, label=_label)


def camtrap_dp(root):
    """Odd pictures are observed one by one, and even ones through their event."""
    paths = _pictures(root, lambda s: f"media/{s.name}", [*SHOTS, GUESSED])
    media = [["mediaID", "deploymentID", "timestamp", "filePath", "fileName", "fileMediatype"]]
    observations = [
        [
            "observationID",
            "deploymentID",
            "mediaID",
            "eventID",
            "eventStart",
            "eventEnd",
            "observationLevel",
            "observationType",
            "scientificName",
            "classificationMethod",
        ]
    ]
    for s in [*SHOTS, GUESSED]:
        n, minute = s.number, f"2020-05-30T{s.number // 60:02}:{s.number % 60:02}"
        where = f"media/{s.name}" if n % 4 else f"https://example.org/assets/m{n}/file"
        media.append([f"m{n}", s.site, f"{minute}:05Z", where, s.name, "image/png"])
        level = ["media" if n % 2 else "event", "animal"]
        link = [s.site, f"m{n}" * (n % 2), f"e{n}", f"{minute}:00Z", f"{minute}:09Z", *level]
        observations.append([f"a{n}", *link, "Vulpes vulpes", "machine"])
        if s is not GUESSED:
            observations.append([f"b{n}", *link, s.label, "human"])
    media.append(["v", "site0", "2020-05-30T00:00:06Z", "media/v.mp4", "v.mp4", "video/mp4"])
    write_csv(root / "observations.csv", observations)
    table = write_csv(root / "media.csv", media)
    return table, _clean(paths, label=_label, group=lambda s: s.site)


def coco_camera_traps(root):
    paths = _pictures(root, lambda s: f"images/{s.site}/{s.name}", [*SHOTS, GUESSED])
    names = ["empty", *COLOURS]
    content = {
        "info": {"version": "1", "description": "made up"},
        "images": [
            {"id": f"i{s.number}", "file_name": f"{s.site}/{s.name}", "location": s.site}
            | {"seq_id": f"s{s.number // 2}"}
            for s in [*SHOTS, GUESSED]
        ],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
        "annotations": [
            {"id": f"a{n}", "image_id": f"i{s.number}", "category_id": names.index(s.label)}
            | ({"score": 0.9} if s is GUESSED else {})
            for n, s in enumerate([*SHOTS, *SHOTS[:5], GUESSED])
        ],
    }
    (root / "cct.json").write_text(json.dumps(content))
    return root / "cct.json", _clean(paths, label=_label, group=lambda s: s.site)


def _label_studio(root, address, answer):
    rows = [
        [n, 1 + n // len(SHOTS), answer(s), "2024-01-01T10:00:00Z", s.number + 1, address(s), 2.5]
        for n, s in enumerate([*SHOTS, *SHOTS[:5]])
    ]
    header = ["annotation_id", "annotator", "animal", "created_at", "id", "image", "lead_time"]
    return write_csv(root / "project-1.csv", [header, *rows], quoting=csv.QUOTE_NONNUMERIC)


def label_studio_uploads(root):
    paths = _pictures(root, lambda s: f"photos/{s.name}")
    table = _label_studio(root, lambda s: f"/data/upload/1/b22f6e{s.number:02}-{s.name}", _label)
    return table, _clean(paths, label=_label)


def label_studio_local_files(root):
    def answer(shot):
        return json.dumps({"choices": shot.keywords}) if shot.number % 2 else shot.keywords[0]

    paths = _pictures(root, lambda s: f"my photos/{s.name}")
    table = _label_studio(root, lambda s: f"/data/local-files/?d=srv/my%20photos/{s.name}", answer)
    return table, _clean(paths, labels=_keywords)


def hugging_face_csv(root):
    paths = _pictures(root, lambda s: s.name)
    rows = [["file_name", "label"], *([s.name, s.label] for s in SHOTS)]
    return write_csv(root / "metadata.csv", rows), _clean(paths, label=_label)


def _split(shot):
    return "train" if shot.number < 18 else "test"


def hugging_face_jsonl(root):
    paths = _pictures(root, lambda s: f"{_split(s)}/{s.name}")
    for s in SHOTS:
        with open(root / _split(s) / "metadata.jsonl", "a") as file:
            print(json.dumps({"file_name": s.name, "labels": s.keywords}), file=file)
    return root, _clean(paths, labels=_keywords, split=_split)


def roboflow(root):
    paths = _pictures(root, lambda s: f"{_split(s)}/{s.name}", [*SHOTS, GUESSED])
    names = [*COLOURS, "Unlabeled"]
    for split in ("train", "test"):
        rows = [(s.name, s.label) for s in SHOTS if _split(s) == split]
        rows += [(GUESSED.name, "Unlabeled")] * (split == "test")
        lines = [[file, *(str(int(name == own)) for name in names)] for file, own in rows]
        text = "".join(", ".join(line) + "\n" for line in [["filename", *names], *lines])
        (root / split / "_classes.csv").write_text(text)
    return root, _clean(paths, label=_label, split=_split)


def kaggle(root):
    paths = _pictures(root, lambda s: f"train-png/train_{s.name}")
    rows = [[f"train_{s.number:03}", " ".join(s.keywords)] for s in SHOTS]
    table = write_csv(root / "train_v2.csv", [["image_name", "tags"], *rows])
    return table, _clean(paths, labels=_keywords)


def row_per_annotation(root):
    paths = _pictures(root, lambda s: s.name)
    rows = [[s.name, word] for s in SHOTS for word in s.keywords]
    table = write_csv(root / "rows.csv", [["path", "label"], *rows])
    return table, _clean(paths, labels=_keywords)


OF_CLASSES = [
    ecotaxa,
    camtrap_dp,
    coco_camera_traps,
    label_studio_uploads,
    hugging_face_csv,
    roboflow,
]
OF_KEYWORDS = [label_studio_local_files, hugging_face_jsonl, kaggle, row_per_annotation]
