"""`semetric update`: a new model from an old one and what has changed."""

import click

from semetric.cli import options


@click.command("update")
@click.argument("path", metavar="MODEL")
@click.argument("data", required=False)
@click.option(
    "--output", "-o", required=True, metavar="NEW", help="The model to write. It may be MODEL."
)
@click.option("--remove", multiple=True, metavar="ID_OR_PATH", help="A training image to take out.")
@click.option("--taxonomy", metavar="FILE|flat", help="Replaces the model's taxonomy.")
@options.embeddings
@options.network
@options.skip_unreadable
def command(
    path: str,
    data: str | None,
    output: str,
    remove: tuple[str, ...],
    taxonomy: str | None,
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    skip_unreadable: bool,
) -> None:
    """Teach MODEL the new images, corrected labels and new classes in DATA."""
    from semetric.tasks.facts import expectations

    old, vectors = options.opened(path, network, embeddings)
    options.require_writable(output)
    options.show_bars()
    new = old.update(
        data, embeddings=vectors, remove=remove, taxonomy=taxonomy, skip_unreadable=skip_unreadable
    )
    new.save(output)
    changes = (f"  {change}" for change in new.changes)
    click.echo("\n".join([f"Wrote {output}:", *changes, *expectations(new)]))
