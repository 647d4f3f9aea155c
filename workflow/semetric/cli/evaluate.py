"""`semetric evaluate`: the workflow's scores, for a stored model on any labelled images."""

import click

from semetric.cli import options


@click.command("evaluate")
@click.argument("path", metavar="MODEL")
@click.argument("data")
@click.option("--by", type=click.Choice(["label"]), help="A row per class or keyword.")
@options.form
@options.embeddings
@options.network
@options.skip_unreadable
def command(
    path: str,
    data: str,
    by: str | None,
    form: str,
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    skip_unreadable: bool,
) -> None:
    """Score MODEL on DATA or, where DATA marks a test split, on that."""
    from semetric.cli.output import print_record, print_table

    model, vectors = options.opened(path, network, embeddings)
    options.show_bars(always=False)
    scores = model.evaluate(data, embeddings=vectors, by=by, skip_unreadable=skip_unreadable)
    if by:
        print_table(scores.to_dict("records"), form)
    else:
        counts = {
            name: int(scores[name])
            for name in ("n_plus", "images", "seen_images")
            if name in scores
        }
        print_record(scores.to_dict() | counts, form)
