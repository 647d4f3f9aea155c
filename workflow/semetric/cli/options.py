"""Options that several commands share, and what they are turned into."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

from semetric.errors import InputError

if TYPE_CHECKING:
    from semetric.tasks.model import Model

Command = TypeVar("Command", bound=Callable[..., None])

embeddings = click.option(
    "--embeddings", multiple=True, metavar="[NAME=]FILE", help="Imported vectors."
)
column = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=COLUMN",
    help="Which column of a table is which, as in label=type.",
)
effort = click.option(
    "--effort",
    type=click.Choice(["quick", "normal", "best"]),
    default="normal",
    help="quick: small pictures. best: compares and adapts networks, with [deep].",
)
size = click.option(
    "--size", type=int, metavar="PIXELS", help="Side of a pretrained network's input."
)
form = click.option(
    "--format", "form", type=click.Choice(["csv", "json"]), default="csv", show_default=True
)
skip_unreadable = click.option(
    "--skip-unreadable", is_flag=True, help="Leave out images that cannot be read."
)
labels = click.option(
    "--labels",
    type=click.Choice(["folders", "keywords"]),
    help="For a folder: learn its subfolders as classes, or the photos' own keywords.",
)
taxonomy = click.option(
    "--taxonomy", metavar="FILE|flat", help="Your own taxonomy, in place of WordNet."
)
within = click.option(
    "--within", metavar="CONCEPT", help="Look names up under this WordNet concept."
)


def _use_device(context: click.Context, option: click.Parameter, device: str | None) -> None:
    if device:
        os.environ["SEMETRIC_DEVICE"] = device


def network(command: Command) -> Command:
    """Where a pretrained network is, and where it runs."""
    with_device = click.option(
        "--device",
        metavar="auto|cpu|cuda[:N]",
        callback=_use_device,
        expose_value=False,
        help="Where networks run. Default: a GPU, if PyTorch finds one.",
    )
    return click.option(
        "--network",
        multiple=True,
        metavar="[NAME=]MODEL",
        help="A pretrained network's folder or, for new vectors, its name on the hub.",
    )(with_device(command))


def by_name(option: str, values: Sequence[str], candidates: Sequence[str]) -> dict[str, str]:
    """From NAME=PATH. The name may be left out where there is one candidate for it."""
    found = {}
    for value in values:
        name, _, path = value.partition("=")
        if not path or os.path.exists(value):
            if len(candidates) != 1:
                names = ", ".join(candidates) or "none"
                raise InputError(f"write {option} NAME={value}. Names in use: {names}")
            name, path = candidates[0], value
        if name in found:
            raise InputError(f"{option} is given twice for {name}")
        found[name] = path
    return found


def families(features: Sequence[str]) -> list[str]:
    """The names under which these features' networks can be given."""
    from semetric.descriptors.describer import Descriptor

    return list(dict.fromkeys(d.family for d in map(Descriptor.named, features) if d.model))


def opened(
    path: str, networks: Sequence[str], files: Sequence[str]
) -> tuple["Model", dict[str, str]]:
    """The model, and the files of its imported vectors by feature."""
    from semetric.tasks.model import by_feature, load_model

    model = load_model(path)
    pretrained = list(dict.fromkeys(d.family for d in model.descriptors if d.model))
    model.describers.networks = by_feature(by_name("--network", networks, pretrained), pretrained)
    return model, by_name("--embeddings", files, model.imported_features)


def show_bars(always: bool = True) -> None:
    """Progress goes to standard error: always, or where that is a terminal."""
    from semetric.blocks import bars_shown

    bars_shown.set(always or os.isatty(2))


def require_writable(path: str) -> None:
    """Before the work, rather than after it."""
    from semetric.storage.whole import try_writing
    from semetric.tasks.model import require_replaceable

    require_replaceable(path)
    try_writing(path)
