"""`semetric update`: a new model from an old one and what has changed."""

import os
import shlex
from collections.abc import Collection, Sequence
from typing import Any

import click

from semetric.cli import options
from semetric.errors import InputError


@click.command("update")
@click.argument("path", metavar="MODEL")
@click.argument("data", required=False)
@click.option(
    "--output", "-o", required=True, metavar="NEW", help="The model to write. It may be MODEL."
)
@click.option(
    "--remove", multiple=True, metavar="ID_OR_PATH", help="An image, or a folder, to take out."
)
@click.option(
    "--rename",
    multiple=True,
    metavar="OLD=NEW",
    help="Rename or merge a class, keyword or concept.",
)
@click.option(
    "--replace", is_flag=True, help="A new picture at a training image's path replaces that image."
)
@click.option("--adapt", is_flag=True, help="Adapt the network again. It needs all the images.")
@click.option("--taxonomy", metavar="FILE|flat", help="Replaces the model's taxonomy.")
@options.column
@options.embeddings
@options.network
@options.skip_unreadable
def command(
    path: str,
    data: str | None,
    output: str,
    rename: tuple[str, ...],
    embeddings: tuple[str, ...],
    network: tuple[str, ...],
    **settings: Any,
) -> None:
    """Teach MODEL the new images, corrected labels and new classes in DATA."""
    from semetric.storage.locks import locked
    from semetric.tasks.promises import expectations
    from semetric.tasks.update_comparison import comparison

    options.require_writable(output)
    options.show_bars()
    in_place = os.path.realpath(path) == os.path.realpath(output)

    def on_waiting() -> None:
        if not in_place:
            raise InputError(f"another update is writing {output}. Name another file")
        click.echo(f"waiting for another update of {output}, to go on from its result", err=True)

    with locked(output, on_waiting):
        old, vectors = options.opened(path, network, embeddings)
        names = _new_names(rename, [name for part in old.parts for name in part.labels])
        new = old.update(data, embeddings=vectors, rename=names, **settings)
        click.echo("\n".join(["Changes:", *(f"  {change}" for change in new.changes)]))
        new.save(output)
    click.echo("\n".join([f"Wrote {output}.", *expectations(new)]))
    former = "A_COPY_OF_THE_OLD_MODEL" if in_place else shlex.quote(path)
    click.echo("\n".join(comparison(old, new, former, shlex.quote(output))))


def _new_names(typed: Sequence[str], labels: Collection[str]) -> dict[str, str]:
    """From OLD=NEW. Where names hold an = themselves, the model's labels tell where OLD ends."""
    names: dict[str, str] = {}
    for text in typed:
        splits = [(text[:n], text[n + 1 :]) for n, letter in enumerate(text) if letter == "="]
        if not splits:
            raise InputError(f"--rename takes OLD=NEW, and not {text!r}")
        old, new = max(splits, key=lambda split: split[0].strip() in labels)
        if names.setdefault(old.strip(), new) != new:
            raise InputError(
                f"--rename gives {old!r} two names. To split a class, give its images their new "
                "labels in a table"
            )
    return names
