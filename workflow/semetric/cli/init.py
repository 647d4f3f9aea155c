"""`semetric init`: a config that gives a first comparison in minutes."""

import json
import os
import re
from pathlib import Path

import click

from semetric.cli import options
from semetric.errors import InputError, counted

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
@options.effort
@options.labels
@click.option("--ranks", metavar="A,B", help="Columns that give the taxonomy, broadest first.")
@options.column
@options.within
@options.taxonomy
def command(
    source: str,
    output: str,
    effort: str,
    labels: str | None,
    ranks: str | None,
    columns: tuple[str, ...],
    within: str | None,
    taxonomy: str | None,
) -> None:
    """Write a config that compares methods, and a file with each label's WordNet concept."""
    from semetric.dataset.data import read_data
    from semetric.dataset.sources.listing import Source
    from semetric.dataset.taxonomy_files.choice import chosen_taxonomy
    from semetric.storage.whole import write_text
    from semetric.tasks.pilot import choose_features

    if Path(output).exists():
        raise InputError(f"{output} exists already. Name another file with --output")
    if within and taxonomy:
        raise InputError("--within is for WordNet, which --taxonomy replaces: give one of them")
    data = read_data(
        source := os.path.normpath(source), labels=labels, columns=columns, ranks=ranks
    )
    items, layout, place = data.listing.items, data.options, Source.at(source, labels, data.options)
    tree = chosen_taxonomy(data.taxonomy_source, layout.ranks, taxonomy, None, within)
    keys = {key: getattr(place, key) for key in ("images", "manifest", "lear")}
    keys |= {
        "columns": layout.columns,
        "ranks": layout.ranks,
        "taxonomy": taxonomy,
        "within": within,
    }
    classes = sorted({item.label for item in items} - {""})
    tags = {tag for item in items for tag in item.tags}
    options.show_bars()
    choice = choose_features(data, effort)
    stem = Path(source).resolve().stem if place.manifest else Path(source).resolve().name
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-_") or "photos"
    said = [f"Wrote {output}: {len(items)} images, {len(classes)} classes, {len(tags)} keywords."]

    if classes and tree.kind == "wordnet":
        concepts = Path(output).with_name("concepts.csv")
        if concepts.exists():
            concepts = Path(output).with_name(f"{name}-concepts.csv")
        said.append(
            f"Kept {concepts}." if concepts.exists() else _concepts(concepts, classes, within)
        )
        keys["concepts"] = str(concepts)

    lines = [f"    {key}: {_yaml(value)}\n" for key, value in keys.items() if value]
    if (splits := {item.split for item in items}) <= {"", "train"}:
        lines.append(f"    test_fraction: {0 if 'train' in splits else 0.2}\n")
    for task, features in choice.by_task.items():
        if any(splits) and "test" not in splits:  # it is compared on test images only
            features = [name for name in features if name != "dinov2-adapted"]
        joined = ("+" if task == "classification" else ", ").join(features)
        lines.append(SECTIONS[task].format(joined, choice.why))
        said.append(f"Features for {task}: {'+'.join(features)}, {choice.why}.")
    if choice.settings:
        lines.append("\ndescriptors:\n")
        lines += [f"  {name}: {_yaml(own)}\n" for name, own in choice.settings.items()]
    write_text(output, "".join([f'output: results\n\ndatasets:\n  "{name}":\n', *lines]))
    steps = f"check {output}", f"run {output}", f"predict results/models/{name}.h5 IMAGE..."
    click.echo("\n".join([*said, "Next:", *(f"  semetric {step}" for step in steps)]))


def _yaml(value: object) -> str:
    """JSON is valid YAML, whatever its strings hold."""
    return json.dumps(value, ensure_ascii=False)


def _concepts(path: Path, labels: list[str], within: str | None) -> str:
    from semetric.dataset.taxonomy_files.placement import concepts_table, place
    from semetric.dataset.taxonomy_files.source import read_taxonomy_source
    from semetric.storage.whole import write_text

    placement = place(read_taxonomy_source(within=within), labels)
    write_text(path, concepts_table(placement, labels))
    if guessed := placement.taxonomy_source.guessed:
        return f"Wrote {path}: guessed the concept of {counted(len(guessed), 'label')}."
    return f"Wrote {path}: all resolved."
