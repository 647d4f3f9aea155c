"""Each wrapped method of Snakemake takes hold, and leaves a host workflow's jobs as they were."""

import os
import re
import tomllib

import pytest
import snakemake
from packaging.requirements import Requirement
from packaging.version import Version

from projects import Project, class_folders
from semetric import SNAKEFILE
from semetric.bundle import PACKAGE, ROOT

HOST = f"""
config = {{
    "datasets": {{"d": {{"images": "photos", "taxonomy": "flat"}}}},
    "classification": {{"features": "color"}},
}}

module photos:
    snakefile: {SNAKEFILE!r}
    config: config

use rule * from photos as photos_*

rule first:
    output: "first.txt"
    shell: "echo made >> {{output}}"

rule second:
    input: "first.txt"
    output: "second.txt"
    shell: "touch {{output}}"
"""
INSPECTION = "results/artifacts/d/inspection/s.h5"
MANIFEST = "results/artifacts/d/manifest.h5"
SBATCH = """#!/bin/sh
echo "$@" >> submitted.txt
exit 1
"""


def host(folder, **environment):
    class_folders(folder / "photos", "ab", 3)
    (folder / "Snakefile").write_text(HOST)
    return Project(folder, **environment)


def test_a_retry_keeps_our_outputs_and_clears_the_hosts(tmp_path):
    project, targets = host(tmp_path), [INSPECTION, "first.txt", "-c1"]
    project.call("snakemake", *targets)
    (tmp_path / "same file").hardlink_to(tmp_path / INSPECTION)
    project.call("snakemake", *targets, "--forceall", "--attempt", "2")
    assert (tmp_path / "same file").samefile(tmp_path / INSPECTION)
    assert (tmp_path / "first.txt").read_text() == "made\n"


def test_our_group_gets_one_snakemake_and_the_hosts_gets_slurms_steps(tmp_path):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    (tools := tmp_path / "bin").mkdir()
    for name in ("sacct", "sacctmgr", "sbatch", "scontrol", "sinfo", "squeue"):
        (tools / name).write_text(SBATCH if name == "sbatch" else "#!/bin/sh\necho lab")
        (tools / name).chmod(0o755)
    options = f"""{MANIFEST} second.txt --executor slurm --jobs 2 --keep-going
    --groups photos_inspection=ours photos_manifest=ours first=theirs second=theirs
    --default-resources slurm_account=lab slurm_partition=lab --seconds-between-status-checks 1
    --slurm-init-seconds-before-status-checks 1"""
    project = host(tmp_path, PATH=f"{tools}{os.pathsep}{os.environ['PATH']}")
    project.call("snakemake", *options.split(), fails=True)
    executors = {
        "photos_inspection" in command: re.findall(r"--executor (\S+)", command)
        for command in (tmp_path / "submitted.txt").read_text().splitlines()
    }
    assert executors == {True: ["local"], False: ["slurm-jobstep"]}


def test_a_result_of_unknown_origin_reruns_unless_it_is_the_hosts(tmp_path):
    project = host(tmp_path)
    for path in (tmp_path / INSPECTION, tmp_path / "first.txt"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    planned = project.call("snakemake", INSPECTION, "first.txt", "-n").output
    assert re.findall(r"^rule (\w+):", planned, re.MULTILINE) == ["photos_inspection"]
    assert not (tmp_path / "results" / "listings").exists(), "a dry run wrote"


def test_no_later_snakemake_is_admitted_than_the_tested_one():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (admitted,) = (r.specifier for r in map(Requirement, declared) if r.name == "snakemake")
    pinned = re.search(r"^snakemake==(\S+)", (ROOT / "envs/constraints.txt").read_text(), re.M)
    tested = Version(pinned[1])
    assert (
        snakemake.__version__ in admitted and f"{tested.major}.{tested.minor + 1}" not in admitted
    )


def test_one_file_reaches_into_snakemakes_classes():
    inner = re.compile(r"from snakemake(\.(dag|jobs|workflow)|_interface\S+) import")
    reaching = [path.name for path in PACKAGE.rglob("*.py") if inner.search(path.read_text())]
    assert reaching == ["snakemake_patches.py"]
