"""`semetric predict`: a row per image, as CSV or JSON."""

import click

from semetric.cli import options
from semetric.errors import ERROR_MARK, InputError, listed

# These never move. Any other field of an answer follows them.
FIRST_COLUMNS = "path label confidence concept concept_confidence tags tag_confidences neighbours"


@click.command("predict")
@click.argument("path", metavar="MODEL")
@click.argument("images", nargs=-1, metavar="IMAGE_OR_FOLDER...")
@options.form
@click.option("--backoff", type=float, metavar="PERCENT", help="Accuracy that `concept` aims for.")
@click.option("--neighbours", type=click.IntRange(1), default=3, show_default=True, help="To list.")
@click.option(
    "--only",
    multiple=True,
    metavar="LABEL_OR_CONCEPT",
    help="What can occur. Repeat it for several.",
)
@options.embeddings
@options.network
def command(
    path: str,
    images: tuple[str, ...],
    form: str,
    backoff: float | None,
    neighbours: int,
    only: tuple[str, ...],
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
) -> None:
    """Classify or tag images with MODEL. Results go to standard output."""
    from semetric.cli.output import print_table
    from semetric.model.answers import allowed_classes

    model, vectors = options.opened(path, network, embeddings)
    if not images and not vectors:
        raise InputError("name images or folders")
    allowed_classes(model.classifier, only)  # a wrong name should not wait for the images
    options.show_bars(always=False)
    # Unreadable images are named at the end, and do not cost the others their answers.
    unreadable: list[str] = []
    batch = model.describers.read(model.descriptors, images, vectors, unreadable)
    answers = model.predict(batch, backoff=backoff, neighbours=neighbours, only=only)
    rows = (
        {"path": name} | vars(answer) for name, answer in zip(batch.names, answers, strict=True)
    )
    print_table(map(_in_order, rows), form)
    if unreadable:
        click.echo(ERROR_MARK + listed("no answer for:", sorted(unreadable)), err=True)
        raise SystemExit(1)


def _in_order(row: dict[str, object]) -> dict[str, object]:
    """Without the fields that this model cannot give."""
    names = dict.fromkeys([*FIRST_COLUMNS.split(), *row])
    return {name: row[name] for name in names if row[name] is not None and row[name] != ()}
