"""`semetric run`: Snakemake, with the settings that make a run resume after any interruption."""

import os
import sys
from pathlib import Path

import click

from semetric.bundle import ROOT, SNAKEFILE
from semetric.errors import InputError

PROFILES = ROOT / "workflow" / "profiles"


@click.command("run", context_settings={"ignore_unknown_options": True})
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [SNAKEMAKE OPTIONS]"
)
@click.option(
    "--cores", metavar="N", help="Cores to use, as with -c. Default: all, or the profile's."
)
@click.option("--slurm", is_flag=True, help="Submit the jobs to Slurm, with the bundled profile.")
def command(arguments: tuple[str, ...], cores: str | None, slurm: bool) -> None:
    """Run CONFIG, or without one the bundled experiment."""
    if sys.platform == "win32":
        raise InputError("the workflow needs Linux or macOS. On Windows, run it under WSL")
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    options = snakemake_arguments(list(arguments), cores, slurm)
    try:
        parser, parsed = parse_args(options)
        if parsed.executor in (None, "local") and not any("--max-jobs" in o for o in options):
            # Under its limit on submissions, Snakemake's scheduler wakes more often with every job.
            parsed.max_jobs_per_timespan = None
        succeeded = args_to_api(parsed, parser)
    except Exception as error:  # as Snakemake's own command does
        print_exception(error)
        succeeded = False
    if not succeeded:
        raise SystemExit(1)
    _say_what_there_is()


def snakemake_arguments(options: list[str], cores: str | None, slurm: bool) -> list[str]:
    from snakemake.cli import get_argument_parser

    from semetric.planning.lock import lock_folder
    from semetric.planning.yaml_files import read_config

    config = options.pop(0) if options and not options[0].startswith("-") else None
    # Snakemake's own parser, since it takes -c1, -nc 1 and --cor=1 alike.
    given = get_argument_parser().parse_args(options)
    if not config and given.targets and given.targets[0].endswith((".yaml", ".yml")):
        options.remove(config := given.targets[0])
    # Outputs are written whole, so those of a killed run stay, and its other jobs start anew.
    options += ["--snakefile", SNAKEFILE, "--ignore-incomplete", "--rerun-incomplete"]
    if config:
        read_config(config)
        options += ["--configfile", config]
    elif Path("config.yaml").exists() and not ROOT.samefile(".") and not given.configfile:
        click.echo("No CONFIG named: running the bundled experiment, not config.yaml.", err=True)
    if slurm:
        options += ["--profile", str(PROFILES / "slurm")]
    if cores or not (slurm or given.cores or given.jobs or given.profile):
        options += ["--cores", cores or "all"]
    if not any(option.partition("=")[0] == "--scheduler" for option in options):
        options += ["--scheduler", "greedy"]  # solving for the best order takes longer than jobs
    if given.quiet is None and not (given.dryrun or given.printshellcmds or given.verbose):
        options += ["--quiet", "rules", "host"]
        os.environ["SEMETRIC_BRIEF"] = "1"
    if not (given.directory or given.unlock or given.dryrun) and lock_folder(alone=True):
        options.append("--nolock")
    return options


def _say_what_there_is() -> None:
    from semetric.planning.startup import finished_results

    for path in finished_results():
        if path.endswith(".html"):
            click.echo(f"Report: {path}")
        else:
            from semetric.model.formats.file import read_model
            from semetric.tasks.promises import expectations

            click.echo("\n  ".join([f"Model: {path}", *expectations(read_model(path))]))
