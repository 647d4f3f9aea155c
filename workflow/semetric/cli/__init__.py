"""The `semetric` command. Each subcommand imports its work only when it runs."""

import os
import sys
from typing import Any

import click

from semetric import __version__
from semetric.errors import ERROR_MARK, InputError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except (InputError, OSError) as error:
            click.echo(f"{ERROR_MARK}{error}", err=True)
            context.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Learn what "near" means between images, then classify or tag by nearest neighbours."""
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [SNAKEMAKE OPTIONS]"
)
@click.option("--cores", metavar="N", help="Cores to use. Default: all, or the profile's.")
@click.option("--slurm", is_flag=True, help="Submit the jobs to Slurm, with the bundled profile.")
def run(arguments: tuple[str, ...], cores: str | None, slurm: bool) -> None:
    """Run CONFIG, or without one the bundled experiment."""
    from semetric.cli.run import run_workflow

    has_config = bool(arguments) and not arguments[0].startswith("-")
    config = arguments[0] if has_config else None
    run_workflow(config, list(arguments[has_config:]), cores, slurm)


@main.command()
@click.argument("source", metavar="FOLDER_OR_MANIFEST", type=click.Path(exists=True))
@click.option(
    "--output", "-o", default="config.yaml", show_default=True, help="The config to write."
)
@click.option("--within", metavar="CONCEPT", help="Resolve names under this WordNet concept.")
@click.option("--taxonomy", metavar="FILE|flat", help="Your own taxonomy, in place of WordNet.")
def init(source: str, output: str, within: str | None, taxonomy: str | None) -> None:
    """Write a starting config, and a concepts file to settle ambiguous labels in."""
    from semetric.cli.init import start_project

    click.echo(start_project(os.path.normpath(source), output, within, taxonomy))


@main.command()
@click.argument("config")
def check(config: str) -> None:
    """Report every problem with CONFIG's inputs, at once."""
    from semetric.cli.check import check_config

    findings = check_config(config)
    click.echo(findings.text())
    sys.exit(1 if findings.errors else 0)


@main.command()
@click.argument("model")
@click.argument("images", nargs=-1, metavar="IMAGE_OR_FOLDER...")
@click.option(
    "--format", "form", type=click.Choice(["csv", "json"]), default="csv", show_default=True
)
@click.option("--backoff", type=float, metavar="PERCENT", help="Accuracy that `concept` aims for.")
@click.option("--neighbours", type=click.IntRange(1), default=3, show_default=True, help="To list.")
@click.option("--embeddings", multiple=True, metavar="[NAME=]FILE", help="Imported vectors.")
def predict(**options: Any) -> None:
    """Classify or tag images with MODEL. Results go to standard output."""
    from semetric.cli.predict import predict_files

    sys.exit(predict_files(**options))
