"""`semetric init`: a config that gives a first model in minutes."""

import json
import re
from pathlib import Path

from semetric.dataset.listing import Source, list_items
from semetric.errors import InputError, counted
from semetric.storage.whole import write_text

SECTIONS = {
    "classification": """
classification:
  features: [gist] # add dinov2, with the extra [deep], for far better accuracy
  methods: [knn, snca, probe, auto]
  measures: [lcs]
  k: [20]
  seeds: [0] # more seeds give surer comparisons
""",
    "annotation": """
annotation:
  features: [rgb, lab, hsv, gist, sift, hue] # or dinov2, with the extra [deep]
  methods: [2pknn, auto]
  seeds: [0]
""",
}


def start_project(source: str, output: str, within: str | None, taxonomy: str | None) -> str:
    """Write the config, and return what to tell the user."""
    if Path(output).exists():
        raise InputError(f"{output} exists already. Name another file with --output")
    if within and taxonomy:
        raise InputError("--within is for WordNet, which --taxonomy replaces: give one of them")
    kind = "manifest" if Path(source).is_file() else "images"
    if kind == "images" and any(Path(source).glob("*_dictionary.txt")):
        kind = "lear"
    keys = {kind: source}
    items = list_items(Source.at(source)).items
    labels = sorted({item.label for item in items} - {""})
    tags = {tag for item in items for tag in item.tags}
    tasks = [task for task, found in zip(SECTIONS, (labels, tags), strict=True) if found]
    if not tasks:
        raise InputError(f"{source}: no image has a label")
    stem = Path(source).resolve().stem if kind == "manifest" else Path(source).resolve().name
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-_") or "photos"
    said = [f"Wrote {output}: {len(items)} images, {len(labels)} classes, {len(tags)} keywords."]

    if taxonomy:
        keys["taxonomy"] = taxonomy
    elif labels:
        from semetric.dataset.concepts import resolve

        keys |= {"within": within} if within else {}
        concepts = Path(output).with_name("concepts.csv")
        if concepts.exists():
            concepts = Path(output).with_name(f"{name}-concepts.csv")
        if concepts.exists():
            said.append(f"Kept {concepts}.")
        else:
            resolution = resolve(labels, keys)
            write_text(concepts, resolution.draft())
            todo = "all resolved"
            if count := len(resolution.problems):
                todo = f"fill in the concept of {counted(count, 'label')}, in its first rows"
            said.append(f"Wrote {concepts}: {todo}.")
        keys["concepts"] = str(concepts)

    # JSON strings are valid YAML, whatever they hold.
    lines = [f"    {key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
    if not items[0].split:
        lines.append("    test_fraction: 0.2\n")
    head = f'output: results\n\ndatasets:\n  "{name}":\n'
    write_text(output, "".join([head, *lines, *(SECTIONS[task] for task in tasks)]))
    steps = f"check {output}", f"run {output}", f"predict results/models/{name}.h5 IMAGE..."
    return "\n".join([*said, "Next:", *(f"  semetric {step}" for step in steps)])
