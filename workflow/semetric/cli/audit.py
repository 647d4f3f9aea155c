"""`semetric audit`: the training images, the likeliest mislabelled first."""

import click

from semetric.cli import options


@click.command("audit")
@click.argument("path", metavar="MODEL")
@click.option("--field", metavar="COLUMN", help="Judge this field's values, not the labels.")
@options.form
def command(path: str, field: str | None, form: str) -> None:
    """List MODEL's training images, the likeliest mislabelled first."""
    from semetric.cli.output import print_table
    from semetric.tasks.model import load_model

    options.show_bars(always=False)
    table = load_model(path).audit(field=field)
    print_table(table.to_dict("records"), form, table.columns)
    click.echo(f"{table['flagged'].sum()} of {len(table)} images are flagged.", err=True)
