"""Two runs never work in one folder at once, whichever command started them."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from projects import Project, class_folders
from semetric import SNAKEFILE

TARGET = "results/artifacts/d/inspection/s.h5"
COMMANDS = {
    "plain": ["snakemake", TARGET, "-s", SNAKEFILE, "--configfile", "my.yaml", "-c1"],
    "ours": ["semetric", "run", "my.yaml", TARGET, "-c1"],
}


@pytest.fixture
def project(tmp_path):
    class_folders(tmp_path / "photos", "ab", 3)
    dataset = {"images": "photos", "taxonomy": "flat"}
    return Project(tmp_path, {"datasets": {"d": dataset}, "classification": {"features": "color"}})


@contextmanager
def paused(project, name):
    """A run that is stopped as it starts its job, and killed afterwards."""
    process = subprocess.Popen(
        project.command(*COMMANDS[name]),
        cwd=project.folder,
        start_new_session=True,
        stderr=subprocess.DEVNULL,
    )
    try:
        while not (project.folder / TARGET).parent.exists() and process.poll() is None:
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGSTOP)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_run_is_refused_beside_plain_snakemake_but_not_once_that_is_killed(project):
    with paused(project, "plain"):
        assert "is at work in this folder" in project.call(*COMMANDS["ours"], fails=True).output
    assert any((project.folder / ".snakemake" / "locks").iterdir())
    project.call(*COMMANDS["ours"])
    assert (project.folder / TARGET).exists()


def test_plain_snakemake_is_refused_beside_run(project):
    with paused(project, "ours"):
        assert "is at work in this folder" in project.call(*COMMANDS["plain"], fails=True).output
