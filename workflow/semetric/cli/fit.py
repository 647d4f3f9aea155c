"""`semetric fit`: from labelled images to a model, with no config."""

from pathlib import Path
from typing import Any

import click

from semetric.cli import options


@click.command("fit")
@click.argument("data")
@click.option("--output", "-o", required=True, metavar="MODEL", help="The model to write.")
@options.effort
@click.option("--features", metavar="A+B", help="Take these, and choose none.")
@options.labels
@click.option("--field", "fields", multiple=True, metavar="COLUMN", help="Learn this column too.")
@click.option("--ranks", metavar="A,B", help="Columns that give the taxonomy, broadest first.")
@options.column
@options.taxonomy
@options.within
@click.option("--concepts", metavar="FILE", help="CSV that gives labels their WordNet concepts.")
@click.option("--descriptions", metavar="FILE", help="CSV with a few words on each label.")
@options.embeddings
@options.size
@options.network
@click.option(
    "--balance",
    type=click.Choice(["auto", "equal", "none"]),
    default="auto",
    help="How far answers favour rare classes.",
)
@click.option(
    "--decision",
    type=click.Choice(["balanced", "least-cost"]),
    default="balanced",
    help="How far they favour mild mistakes.",
)
@options.skip_unreadable
@click.option("--seed", type=click.IntRange(0), default=0, help="Draws the validation images.")
def command(
    data: str, output: str, embeddings: tuple[str, ...], network: tuple[str, ...], **settings: Any
) -> None:
    """Learn from every image in DATA, a manifest, class folders, or photos with keywords."""
    from semetric.tasks.fitting import fit
    from semetric.tasks.promises import comparison, expectations

    options.require_writable(output)
    options.show_bars()
    features = (settings["features"] or "").split("+") if settings["features"] else []
    unnamed = features or [Path(value).stem for value in embeddings]
    vectors = options.by_name("--embeddings", embeddings, unnamed)
    networks = options.by_name("--network", network, options.families(features or ["dinov2"]))
    model = fit(data, embeddings=vectors, networks=networks, **settings)
    model.save(output)
    click.echo("\n".join([f"Wrote {output}.", *comparison(model), *expectations(model)]))
