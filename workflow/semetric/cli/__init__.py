"""The `semetric` command. Each subcommand has a file, and imports its work only when it runs."""

import logging
import sys
from typing import Any

import click

from semetric import __version__
from semetric.cli import (
    audit,
    check,
    count,
    describe,
    duplicates,
    evaluate,
    fit,
    info,
    init,
    predict,
    review,
    run,
    search,
    update,
)
from semetric.errors import ERROR_MARK, InputError, show_warnings


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except (InputError, OSError) as error:
            click.echo(f"{ERROR_MARK}{error}", err=True)
            context.exit(2)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Learn what "near" means between images, then classify or tag by nearest neighbours."""
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    show_warnings(lambda text: click.echo(f"warning: {text}", err=True))
    log = logging.getLogger("semetric")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)


for module in (
    fit,
    predict,
    count,
    search,
    audit,
    duplicates,
    review,
    update,
    evaluate,
    info,
    describe,
    init,
    check,
    run,
):
    main.add_command(module.command)
