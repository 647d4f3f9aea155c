"""`semetric duplicates`: sets of identical and near-identical pictures."""

from pathlib import Path

import click

from semetric.cli import options
from semetric.errors import counted


@click.command("duplicates")
@click.argument("data", nargs=-1, required=True, metavar="DATA...|MODEL")
@options.column
@options.embeddings
@options.network
@options.skip_unreadable
@options.form
def command(
    data: tuple[str, ...],
    columns: tuple[str, ...],
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    skip_unreadable: bool,
    form: str,
) -> None:
    """List the pictures that are copies of each other, in DATA or among MODEL's training images.

    Copies may be resized, recompressed, cropped or brightened. Nothing is deleted.
    """
    from semetric.cli.output import print_table
    from semetric.tasks.duplicates import duplicates

    options.show_bars()
    table = duplicates(
        data[0] if len(data) == 1 else data,
        embeddings=options.by_name("--embeddings", embeddings, [Path(v).stem for v in embeddings]),
        columns=columns,
        networks=options.by_name("--network", network, ["dinov2"]),
        skip_unreadable=skip_unreadable,
    )
    print_table(table.to_dict("records"), form, table.columns)
    labels = table[table["label"] != ""].groupby("set")["label"].nunique()
    found = f"Found {counted(table['set'].nunique(), 'set')} of copies"
    click.echo(f"{found}, with {counted(len(table), 'image')}.", err=True)
    if differing := int((labels > 1).sum()):
        click.echo(f"In {counted(differing, 'set')} the labels differ.", err=True)
