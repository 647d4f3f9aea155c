"""`semetric count`: how many images of each class or concept a batch holds."""

import click

from semetric.cli import options
from semetric.errors import ERROR_MARK, InputError, listed


@click.command("count")
@click.argument("path", metavar="MODEL")
@click.argument("data", nargs=-1, metavar="DATA...")
@click.option("--checked", metavar="CSV", help="True labels for a random sample of DATA.")
@click.option("--by", type=click.Choice(["label", "concept"]), default="label", show_default=True)
@options.form
@options.column
@options.embeddings
@options.network
def command(
    path: str,
    data: tuple[str, ...],
    checked: str | None,
    by: str,
    form: str,
    columns: tuple[str, ...],
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
) -> None:
    """Count DATA's images by class, with 95% intervals, from the batch's own estimated mix."""
    from semetric.cli.output import print_table
    from semetric.tasks.collections import answered_names, listed_images, stream_collection
    from semetric.tasks.counting import count, summary

    model, vectors = options.opened(path, network, embeddings)
    if not data and not vectors:
        raise InputError("name images, folders or a table of them")
    options.show_bars(always=False)
    table, unreadable = listed_images(model, data, columns), list[str]()
    id_of = (
        dict(zip(answered_names(model, table, vectors), table.ids, strict=True)) if table else {}
    )
    stream = stream_collection(model, data, table, vectors, unreadable)
    batches = ((batch, [id_of.get(name, name) for name in batch.names]) for batch in stream)
    try:
        counts = count(model, batches, checked, by)
        print_table(counts.round(1).reset_index().to_dict("records"), form)
        click.echo(summary(counts), err=True)
    finally:
        if unreadable:
            click.echo(ERROR_MARK + listed("not counted:", sorted(unreadable)), err=True)
    if unreadable:
        raise SystemExit(1)
