"""`semetric evaluate`: a stored model's scores on any labelled images, alone or against another."""

from typing import Any

import click

from semetric.cli import options


@click.command("evaluate")
@click.argument("path", metavar="MODEL")
@click.argument("data")
@click.option("--against", metavar="OTHER", help="A model to compare with, image by image.")
@click.option("--by", type=click.Choice(["label"]), help="A row per class or keyword.")
@options.form
@options.column
@options.embeddings
@options.network
@options.skip_unreadable
def command(
    path: str,
    data: str,
    against: str | None,
    form: str,
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    **settings: Any,
) -> None:
    """Score MODEL on DATA or, where DATA marks a test split, on that."""
    from semetric.cli.output import print_record, print_table

    options.show_bars(always=False)
    if against:
        _compare([path, against], data, form, embeddings, network, settings)
        return
    model, vectors = options.opened(path, network, embeddings)
    scores = model.evaluate(data, embeddings=vectors, **settings)
    if settings["by"]:
        print_table(scores.to_dict("records"), form)
    else:
        counts = (name for name in scores.index if name == "n_plus" or name.endswith("images"))
        print_record(scores.to_dict() | {name: int(scores[name]) for name in counts}, form)


def _compare(
    paths: list[str],
    data: str,
    form: str,
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    settings: dict[str, Any],
) -> None:
    """The two models may have different features, so the options name those of either."""
    from semetric.cli.output import print_table
    from semetric.tasks.comparing import summary
    from semetric.tasks.model import by_feature, load_model, network_names

    this, other = map(load_model, paths)
    pretrained = network_names(this, other)
    imported = list(dict.fromkeys(this.imported_features + other.imported_features))
    networks = by_feature(options.by_name("--network", network, pretrained), pretrained)
    this.describers.networks = other.describers.networks = networks
    vectors = options.by_name("--embeddings", embeddings, imported)
    table = this.compare(other, data, embeddings=vectors, **settings)
    print_table(table.reset_index().to_dict("records"), form)
    click.echo(summary(table), err=True)
