"""`semetric init`: a config that gives a first comparison in minutes."""

import json
import os
import re
from pathlib import Path

import click

from semetric.cli import options
from semetric.errors import InputError, counted, warn

SECTIONS = {
    "classification": """
classification:
  features: [{}] # {}
  methods: [knn, snca, probe, auto]
  measures: [lcs]
  k: [20]
  seeds: [0] # more seeds give surer comparisons
""",
    "annotation": """
annotation:
  features: [{}] # {}
  methods: [2pknn, auto]
  seeds: [0]
""",
}


@click.command("init")
@click.argument("source", metavar="FOLDER_OR_MANIFEST", type=click.Path(exists=True))
@click.option(
    "--output", "-o", default="config.yaml", show_default=True, help="The config to write."
)
@options.labels
@options.within
@options.taxonomy
def command(
    source: str, output: str, labels: str | None, within: str | None, taxonomy: str | None
) -> None:
    """Write a config that compares methods, and a file with each label's WordNet concept."""
    from semetric.dataset.sources.listing import Source, list_items
    from semetric.storage.whole import write_text
    from semetric.tasks.default_features import PLAIN_FEATURES

    if Path(output).exists():
        raise InputError(f"{output} exists already. Name another file with --output")
    if within and taxonomy:
        raise InputError("--within is for WordNet, which --taxonomy replaces: give one of them")
    place = Source.at(source := os.path.normpath(source), labels)
    keys = {key: path for key, path in vars(place).items() if path and key != "labels"}
    listing = list_items(place)
    warn(*listing.notices)
    items = listing.items
    classes = sorted({item.label for item in items} - {""})
    tags = {tag for item in items for tag in item.tags}
    tasks = [task for task, found in zip(SECTIONS, (classes, tags), strict=True) if found]
    if not tasks:
        raise InputError(f"{source}: no image has a label")
    stem = Path(source).resolve().stem if place.manifest else Path(source).resolve().name
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-_") or "photos"
    said = [f"Wrote {output}: {len(items)} images, {len(classes)} classes, {len(tags)} keywords."]

    if taxonomy:
        keys["taxonomy"] = taxonomy
    elif classes:
        concepts = Path(output).with_name("concepts.csv")
        if concepts.exists():
            concepts = Path(output).with_name(f"{name}-concepts.csv")
        said.append(
            f"Kept {concepts}." if concepts.exists() else _concepts(concepts, classes, within)
        )
        keys |= ({"within": within} if within else {}) | {"concepts": str(concepts)}

    # JSON strings are valid YAML, whatever they hold.
    lines = [f"    {key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
    if (splits := {item.split for item in items}) <= {"", "train"}:
        lines.append(f"    test_fraction: {0 if 'train' in splits else 0.2}\n")
    for task in tasks:
        features, size, why = PLAIN_FEATURES[task], None, "which need no network"
        lines.append(
            SECTIONS[task].format(("+" if task == "classification" else ", ").join(features), why)
        )
        said.append(f"Features for {task}: {'+'.join(features)}, {why}.")
    if size:
        lines.append(f"\ndescriptors:\n  {features[0]}: {{size: {size}}}\n")
    write_text(output, "".join([f'output: results\n\ndatasets:\n  "{name}":\n', *lines]))
    steps = f"check {output}", f"run {output}", f"predict results/models/{name}.h5 IMAGE..."
    click.echo("\n".join([*said, "Next:", *(f"  semetric {step}" for step in steps)]))


def _concepts(path: Path, labels: list[str], within: str | None) -> str:
    from semetric.dataset.taxonomy_files.placement import concepts_table, place
    from semetric.dataset.taxonomy_files.source import read_taxonomy_source
    from semetric.storage.whole import write_text

    placement = place(read_taxonomy_source(within=within), labels)
    write_text(path, concepts_table(placement, labels))
    if guessed := placement.taxonomy_source.guessed:
        return f"Wrote {path}: guessed the concept of {counted(len(guessed), 'label')}."
    return f"Wrote {path}: all resolved."
