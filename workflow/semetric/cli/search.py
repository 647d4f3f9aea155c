"""`semetric search`: the best images for each query."""

import click

from semetric.cli import options


@click.command("search")
@click.argument("path", metavar="MODEL")
@click.argument("queries", nargs=-1, metavar="QUERY...")
@click.option(
    "--in",
    "collection",
    metavar="DATA",
    help="A folder, an image or a table. Default: the training images.",
)
@click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="Results for each query."
)
@click.option("--by", type=click.Choice(["meaning", "look"]), default="meaning", show_default=True)
@options.form
@options.column
@options.embeddings
@options.network
def command(
    path: str,
    queries: tuple[str, ...],
    collection: str | None,
    top: int,
    by: str,
    form: str,
    columns: tuple[str, ...],
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
) -> None:
    """Find images like each QUERY: an image, a concept or, with an image-text model, a phrase."""
    from semetric.cli.output import print_table

    model, vectors = options.opened(path, network, embeddings)
    if not queries and not vectors:
        raise click.UsageError("Name an image, a concept or a phrase.")
    options.show_bars(always=False)
    found = model.search(list(queries), collection, top, by=by, embeddings=vectors, columns=columns)
    print_table(found.to_dict("records"), form, found.columns)
