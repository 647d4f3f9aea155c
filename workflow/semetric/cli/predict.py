"""`semetric predict`: a row per image, as CSV or JSON, and keywords in XMP sidecars."""

import os
from collections.abc import Iterator
from typing import Any

import click

from semetric.cli import options
from semetric.errors import ERROR_MARK, InputError, listed, warn

# These never move. Any other field of an answer follows them.
FIRST_COLUMNS = "path label confidence concept concept_confidence tags tag_confidences neighbours"
MAY_BE_EMPTY = ("keywords", "keyword_confidences")
INTERRUPTED = 130  # a shell's status for Ctrl-C


@click.command("predict")
@click.argument("path", metavar="MODEL")
@click.argument("images", nargs=-1, metavar="DATA...")
@options.form
@click.option("--backoff", type=float, metavar="PERCENT", help="Accuracy that `concept` aims for.")
@click.option(
    "--precision",
    type=float,
    metavar="PERCENT",
    help="Of `accepted` answers and of `keywords`, to be right.",
)
@click.option("--neighbours", type=click.IntRange(1), default=3, show_default=True, help="To list.")
@click.option(
    "--only",
    multiple=True,
    metavar="LABEL_OR_CONCEPT",
    help="What can occur. Repeat it for several.",
)
@click.option(
    "--mix",
    type=click.Choice(["training", "batch"]),
    default="training",
    help="With batch, answers use how common each class is in DATA.",
)
@click.option("--keep-columns", is_flag=True, help="Put a table's own columns after the answers.")
@options.column
@click.option("--xmp", is_flag=True, help="Add the answers to XMP sidecars. No photo is changed.")
@click.option(
    "--xmp-name",
    type=click.Choice(["a.jpg.xmp", "a.xmp"]),
    help="For a.jpg. Default: the sidecar that it has, or else a.jpg.xmp.",
)
@options.embeddings
@options.network
def command(
    path: str,
    images: tuple[str, ...],
    form: str,
    keep_columns: bool,
    columns: tuple[str, ...],
    xmp: bool,
    xmp_name: str | None,
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    **settings: Any,
) -> None:
    """Classify or tag images with MODEL. Results go to standard output, as they come."""
    from semetric.cli.output import print_table
    from semetric.tasks.collections import answered_names, listed_images, stream_collection
    from semetric.tasks.drift import strangeness_notices
    from semetric.tasks.predicting import predictions

    if xmp_name and not xmp:
        raise InputError("--xmp-name goes with --xmp")
    model, vectors = options.opened(path, network, embeddings)
    if not images and (xmp or not vectors):
        raise InputError("name images or folders, or a table of them")
    table, own = listed_images(model, images, columns), {}
    if keep_columns:
        if not table:
            raise InputError("--keep-columns is for a table, such as a manifest")
        blank, names = dict.fromkeys(table.headings, ""), answered_names(model, table, vectors)
        own = {n: blank | {**image.cells} for n, image in zip(names, table.images, strict=True)}
    if not os.isatty(1):  # rows would tear a bar apart
        options.show_bars(always=False)
    tagging = None
    if xmp:
        from semetric.tasks.photo_tagging import PhotoTagging

        tagging = PhotoTagging(model, xmp_name, cautious=settings["backoff"] is not None)
    # Files at fault are named at the end, and do not cost the others their answers.
    unreadable: list[str] = []
    novelties: list[float | None] = []

    def rows() -> Iterator[dict[str, object]]:
        batches = stream_collection(model, images, table, vectors, unreadable)
        for name, answer in predictions(model, batches, **settings):
            novelties.append(answer.novelty)
            if tagging:
                tagging.add(name, answer)
            yield _beside(_in_order({"path": name} | vars(answer)), own.get(name, {}))

    status = 0
    try:
        print_table(rows(), form)
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The rows so far are whole.", err=True)
        status = INTERRUPTED
    faults = {"no answer for:": unreadable}
    if tagging:
        warn(*tagging.notices())
        click.echo(tagging.summary(), err=True)
        faults["no keywords written for:"] = tagging.problems
    for heading in filter(faults.get, faults):
        click.echo(ERROR_MARK + listed(heading, sorted(faults[heading])), err=True)
    warn(*strangeness_notices(model, novelties))
    if status or any(faults.values()):
        raise SystemExit(status or 1)


def _in_order(row: dict[str, Any]) -> dict[str, object]:
    """Without the fields that this model cannot give."""
    accepted = row.pop("fields_accepted")
    for name, (value, confidence) in row.pop("fields").items():
        row |= {name: value, f"{name}_confidence": confidence}
        row[f"{name}_accepted"] = accepted.get(name)
    names = dict.fromkeys([*FIRST_COLUMNS.split(), *row])
    given = (name for name in names if row[name] is not None)
    return {name: row[name] for name in given if row[name] != () or name in MAY_BE_EMPTY}


def _beside(row: dict[str, object], own: dict[str, str]) -> dict[str, object]:
    """A table's own `label` becomes `given_label`, and likewise any heading that the answer has."""
    taken = {name.lower() for name in row}
    for heading, cell in own.items():
        while heading.lower() in taken:
            heading = f"given_{heading}"
        row[heading] = cell
        taken.add(heading.lower())
    return row
