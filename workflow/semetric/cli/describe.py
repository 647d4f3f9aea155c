"""`semetric describe`: from images to a file of vectors."""

import os
from typing import Any

import click

from semetric.cli import options
from semetric.errors import InputError, counted


@click.command("describe")
@click.argument("data", nargs=-1, required=True)
@click.option("--output", "-o", required=True, metavar="FILE", help="A .h5, .npy or .csv file.")
@click.option("--features", default="dinov2", show_default=True, metavar="NAME")
@options.size
@options.network
@options.column
@options.skip_unreadable
def command(data: tuple[str, ...], output: str, network: tuple[str, ...], **settings: Any) -> None:
    """Write a vector for each image in DATA, with ids, as --embeddings takes them."""
    from semetric.storage.whole import try_writing
    from semetric.tasks.vectors import describe, require_vector_file, write_vectors

    if os.path.exists(output) and any(
        os.path.realpath(output) == os.path.realpath(p) for p in data
    ):
        raise InputError(f"{output} is what is to be described. Name another file with --output")
    require_vector_file(output)
    try_writing(output)
    options.show_bars()
    families = options.families(settings["features"].split("+"))
    networks = options.by_name("--network", network, families)
    table = describe(data if len(data) > 1 else data[0], networks=networks, **settings)
    write_vectors(table, output)
    click.echo(f"Wrote {output}: {counted(len(table), 'image')}, {table.shape[1]} values each.")
