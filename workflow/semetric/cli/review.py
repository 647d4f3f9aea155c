"""`semetric review`: a page for checking a batch of answers, or the training labels."""

import shlex

import click

from semetric.cli import options
from semetric.errors import InputError, warn


@click.command("review")
@click.argument("path", metavar="MODEL")
@click.argument("data", nargs=-1, metavar="[DATA]...")
@click.option("--output", "-o", required=True, metavar="PAGE", help="The HTML file to write.")
@click.option(
    "--only",
    multiple=True,
    metavar="LABEL_OR_CONCEPT",
    help="What can occur. Repeat it for several.",
)
@click.option(
    "--limit",
    type=click.IntRange(1, 10_000),
    default=2_000,
    show_default=True,
    help="Images to show. The most doubtful are kept.",
)
@options.embeddings
@options.network
def command(
    path: str,
    data: tuple[str, ...],
    output: str,
    only: tuple[str, ...],
    limit: int,
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
) -> None:
    """Write a page for checking MODEL's answers or, without DATA, its training labels.

    DATA is images and folders, or a manifest. The page saves a CSV for `semetric update`.
    """
    from semetric.pages.review.page import require_replaceable, review_page, summary
    from semetric.storage.whole import try_writing, write_text
    from semetric.tasks.reviewing import review_audit, review_batch

    require_replaceable(output)
    model, vectors = options.opened(path, network, embeddings)
    if only and not (data or vectors):
        raise InputError("--only is for a batch of answers: name DATA too")
    try_writing(output)
    options.show_bars(always=False)
    if data or vectors:
        review = review_batch(model, data, vectors, only, limit)
    else:
        review = review_audit(model, limit)
    warn(*review.notices)
    again = [f"--embeddings={value}" for value in embeddings]
    again += [f"--network={value}" for value in network]
    model_name = path if review.can_update else "NEW_FIT.h5"
    update = shlex.join(["semetric", "update", model_name, "SAVED.csv", "-o", "NEW.h5", *again])
    write_text(output, review_page(review, path, update))
    click.echo(f"Wrote {output}: {summary(review)}")
    click.echo(f"Open it in a browser, decide, and save the CSV. Then: {update}")
