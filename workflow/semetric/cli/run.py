"""`semetric run`: Snakemake, with the settings that make a run resume after any interruption."""

import fcntl
import os
import sys
from pathlib import Path
from typing import NoReturn

from semetric.bundle import ROOT, SNAKEFILE
from semetric.errors import InputError
from semetric.planning.config import read_config

PROFILES = ROOT / "workflow" / "profiles"


def run_workflow(
    config: str | None, options: list[str], cores: str | None, slurm: bool
) -> NoReturn:
    command = [sys.executable, "-m", "snakemake", *options, "--snakefile", SNAKEFILE]
    if config:
        read_config(config)
        command += ["--configfile", config]
    elif Path("config.yaml").exists() and not ROOT.samefile("."):
        print("No CONFIG named: running the bundled experiment, not config.yaml.", file=sys.stderr)
    given = {option.partition("=")[0] for option in options}
    if slurm:
        command += ["--profile", str(PROFILES / "slurm")]
    if cores or not (slurm or given & {"-c", "-j", "--jobs", "--profile"}):
        command += ["--cores", cores or "all"]
    if not given & {"--scheduler"}:
        command += ["--scheduler", "greedy"]  # solving for the best order takes longer than jobs
    if not given & {"-q", "--quiet", "-n", "--dry-run", "--dryrun", "-p", "--verbose"}:
        command += ["--quiet", "rules", "host"]
        os.environ["SEMETRIC_BRIEF"] = "1"
    if not given & {"-d", "--directory", "--unlock"} and _hold_lock():
        command.append("--nolock")
    os.execv(sys.executable, [*command, "--rerun-incomplete"])


def _hold_lock() -> bool:
    """Snakemake's lock outlives a killed run. This one ends with the process, however it ends."""
    Path(".snakemake").mkdir(exist_ok=True)
    descriptor = os.open(".snakemake/semetric.lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError("another `semetric run` is at work in this folder") from None
    except OSError:
        return False  # a file system without locks: Snakemake's own stays on
    os.set_inheritable(descriptor, True)
    return True
