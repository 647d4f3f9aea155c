import os
import re
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

from projects import Project, class_folders, write_csv

pytestmark = pytest.mark.slurm

NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
# The test cluster has no accounting, and no other users to spare from questions.
OPTIONS = """--slurm --cores 2 --slurm-status-command squeue
--slurm-init-seconds-before-status-checks 2 --default-resources slurm_account=root"""


def assert_same_tables(one, other):
    for name in ("classification", "annotation", "semantics"):
        tables = (
            pd.read_csv(p.folder / "results" / "tables" / f"{name}.csv") for p in (one, other)
        )
        pd.testing.assert_frame_equal(*tables, atol=1e-4, rtol=0)


@pytest.fixture(autouse=True)
def needs_slurm():
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged"])):
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")


def through_sbatch(project, state, *arguments, fails=False):
    """Slurm's record of each job."""
    inside = [Path(__file__).with_name("with_slurm.sh"), state]
    run = project.command("semetric", "run", *arguments, *OPTIONS.split())
    done = subprocess.run([*NAMESPACES, *inside, *run], cwd=project.folder, timeout=2400)
    assert bool(done.returncode) == fails
    lines = (state / "jobs.txt").read_text().splitlines()
    return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines]


def test_the_bundled_experiment_through_sbatch_equals_a_local_run(tmp_path):
    local, cluster = Project(tmp_path / "local"), Project(tmp_path / "work")
    jobs = through_sbatch(cluster, tmp_path / "slurm")
    assert 10 < len(jobs) < 30 and {job["JobState"] for job in jobs} == {"COMPLETED"}
    local.semetric("run", "--cores", "1")
    assert_same_tables(local, cluster)


def test_finished_artifacts_outlive_a_failure_in_their_group_and_its_retry(tmp_path):
    """The two imports travel together, and one file lacks a row."""
    names = [f"row{number}" for number in range(8)]
    dataset = {"manifest": "items.csv", "embeddings": {"good": "good.csv", "bad": "bad.csv"}}
    config = {"datasets": {"d": dataset}, "classification": {"features": ["good", "bad"]}}
    project = Project(tmp_path / "work", config)
    vectors = [["id", "x", "y"], *([name, n**0.5, -n / 3] for n, name in enumerate(names))]
    write_csv(project.folder / "items.csv", [["id", "label"], *zip(names, "ab" * 4, strict=True)])
    write_csv(project.folder / "good.csv", vectors)
    write_csv(project.folder / "bad.csv", vectors[:-1])
    good, bad = (f"results/artifacts/d/imported/{name}.h5" for name in ("good", "bad"))
    project.run("results/artifacts/d/manifest.h5")

    jobs = through_sbatch(
        project, tmp_path / "slurm", "my.yaml", good, bad, "--retries", "1", fails=True
    )
    assert [job["JobState"] for job in jobs] == ["FAILED"] * 2
    assert (project.folder / good).exists() and not (project.folder / bad).exists()
    logs = project.folder / "results/logs/d/imported"
    retried = datetime.fromisoformat(jobs[1]["StartTime"]).timestamp()
    assert (logs / "good.log").stat().st_mtime < retried, "the retry made it again"
    assert "no row for 'row7'" in (logs / "bad.log").read_text()

    before = project.stamps()
    write_csv(project.folder / "bad.csv", vectors)
    project.run(good, bad)
    assert project.stamps().items() > before.items()


def test_a_networks_shards_ask_for_one_gpu_and_the_others_for_none(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    from tiny_networks import SIZE, saved

    config = {
        "shard_size": 10,
        "descriptors": {"net": {"model": "net", "size": SIZE}},
        "datasets": {"d": {"images": "photos", "taxonomy": "flat"}},
        "classification": {"features": ["color", "net"]},
    }
    project = Project(tmp_path / "work", config)
    class_folders(project.folder / "photos", "ab", 6)
    saved(project.folder / "net", "Dinov2Model")
    targets = [
        f"results/artifacts/d/descriptors/{name}/plain/{shard}.h5"
        for name in ("color", "net")
        for shard in ("s0", "s1")
    ]
    options = "--set-resources", "descriptors:gpu=1"
    monkeypatch.setenv("SEMETRIC_DEVICE", "cpu")  # the stand-in computes nothing
    jobs = through_sbatch(project, tmp_path / "slurm", "my.yaml", *targets, *options)
    asked = sorted(
        (job["Comment"].split("_wildcards")[0], job.get("TresPerJob", "")) for job in jobs
    )
    assert [gpus for name, gpus in asked if name == "rule_descriptors"] == ["gres:gpu:1"] * 2
    others = {name: gpus for name, gpus in asked if name != "rule_descriptors"}
    assert any("classic_descriptors" in name for name in others) and not any(others.values())
