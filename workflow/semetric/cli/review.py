"""`semetric review`: a page for checking answers or training labels, or for giving first labels."""

import os
import re
import shlex
from pathlib import Path

import click

from semetric.cli import options
from semetric.errors import InputError, warn

MOST_IMAGES = 10_000
MODEL_SUFFIXES = (".h5", ".hdf5")


@click.command("review")
@click.argument("given", nargs=-1, metavar="[MODEL] [DATA]...")
@click.option("--output", "-o", required=True, metavar="PAGE", help="The HTML file to write.")
@click.option(
    "--precision",
    type=float,
    metavar="PERCENT",
    help="Show only the answers that `predict --precision` does not accept.",
)
@click.option(
    "--sample",
    type=click.IntRange(1, MOST_IMAGES),
    metavar="N",
    help="Show a random sample, for `count --checked`.",
)
@click.option(
    "--only",
    multiple=True,
    metavar="LABEL_OR_CONCEPT",
    help="What can occur. Repeat it for several.",
)
@click.option(
    "--limit",
    type=click.IntRange(1, MOST_IMAGES),
    default=2_000,
    show_default=True,
    help="Images to show: the most doubtful or, with no model, a random choice.",
)
@click.option("--features", metavar="A+B", help="With no model, what to group by.")
@options.column
@options.embeddings
@options.network
def command(
    given: tuple[str, ...],
    output: str,
    precision: float | None,
    sample: int | None,
    only: tuple[str, ...],
    limit: int,
    features: str | None,
    columns: tuple[str, ...],
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
) -> None:
    """Write a page for checking MODEL's answers for DATA, which is images, folders or tables.

    With MODEL alone it checks the training labels. Either page saves a CSV for `semetric update`.
    With DATA alone it groups the images, and naming the groups gives a CSV for `semetric fit`.
    """
    from semetric.pages.review.page import require_replaceable, review_page, summary
    from semetric.storage.whole import try_writing, write_text
    from semetric.tasks.review.answers import review_answers, review_sample
    from semetric.tasks.review.audit import review_audit
    from semetric.tasks.review.batch import Request
    from semetric.tasks.review.unlabelled import review_unlabelled

    path, data = (given[0], given[1:]) if given and _is_model(given[0]) else ("", given)
    has_batch = bool(data or embeddings)
    if not (path or has_batch):
        raise InputError("name a MODEL, DATA or both")
    for option, value in {"--only": only, "--precision": precision, "--sample": sample}.items():
        if value not in (None, ()) and not (path and has_batch):
            raise InputError(
                f"{option} is for a batch of answers: name {'DATA' if path else 'a MODEL'} too"
            )
    if path and features:
        raise InputError("--features is for DATA with no MODEL. A model has its own")
    if sample and precision is not None:
        raise InputError("--sample draws from all answers, so it does not go with --precision")
    require_replaceable(output)
    try_writing(output)
    options.show_bars(always=False)
    if path:
        model, vectors = options.opened(path, network, embeddings)
        request = Request(data, vectors, columns)
        if sample:
            review = review_sample(model, request, only, sample)
        elif has_batch:
            review = review_answers(model, request, only, precision, limit)
        else:
            review = review_audit(model, limit)
    else:
        names = features.split("+") if features else []
        vectors = options.by_name(
            "--embeddings", embeddings, names or [Path(value).stem for value in embeddings]
        )
        networks = options.by_name("--network", network, options.families(names or ["dinov2"]))
        review = review_unlabelled(Request(data, vectors, columns), names, networks, limit)

    saved = _unused(Path(f"{Path(output).stem}.csv"))
    again = [f"--embeddings={value}" for value in embeddings]
    again += [f"--network={value}" for value in network]
    if not path:
        words = ["fit", saved, "-o", _unused(Path("model.h5"))]
        words += ["--features", features] if features else []
    elif sample and review.questions:
        words = ["count", path, *data, "--checked", saved, *(f"--column={own}" for own in columns)]
    else:
        old = path if review.can_update else "NEW_FIT.h5"
        words = ["update", old, saved, "-o", _unused(Path(path))]
    next_command = shlex.join(["semetric", *words, *again])
    write_text(output, review_page(review, path, output, saved, next_command))
    click.echo(f"Wrote {output}: {summary(review)}")
    if review.groups:
        click.echo(f"Open it in a browser, decide, and save {saved} here. Then: {next_command}")
    warn(*review.notices)


def _is_model(path: str) -> bool:
    """A model that is missing or damaged is told by its name, so that the error speaks of it."""
    import h5py

    return not os.path.isdir(path) and (path.lower().endswith(MODEL_SUFFIXES) or h5py.is_hdf5(path))


def _unused(path: Path) -> str:
    """The path, or else the first numbered one that is free: no command shown replaces a file."""
    stem, number = re.sub(r"-\d{1,3}$", "", path.stem), 1
    while path.exists():
        path = path.with_stem(f"{stem}-{(number := number + 1)}")
    return str(path)
