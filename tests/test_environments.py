"""The files in envs/ agree with pyproject.toml and with each other."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from semetric.bundle import ROOT


def versions(lines, operator):
    requirements = (Requirement(line) for line in lines if not line.startswith("#"))
    return {
        canonicalize_name(requirement.name): next(
            (Version(s.version) for s in requirement.specifier if s.operator == operator), None
        )
        for requirement in requirements
    }


def pins(name):
    return versions((ROOT / "envs" / name).read_text().splitlines(), "==")


def test_the_floors_that_are_tested_are_those_that_are_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["deep"]
    assert pins("floors.txt") == versions(declared, ">=")


@pytest.mark.parametrize(("name", "extras"), [("semetric.yaml", []), ("deep.yaml", ["deep"])])
def test_conda_jobs_have_every_dependency_and_the_tested_wheels(name, extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = sum(map(project["optional-dependencies"].get, extras), project["dependencies"])
    *from_conda, from_pip = yaml.safe_load((ROOT / "envs" / name).read_text())["dependencies"]
    wheels = versions(from_pip["pip"], "==")
    assert wheels.items() <= pins("constraints.txt").items()

    lines = [line.replace("py-opencv", "opencv-python-headless") for line in from_conda]
    installed = versions([line.replace("=", "==") for line in lines], "==") | wheels
    floors = versions(declared, ">=")
    only_to_plan = {"click", "jsonschema", "pyyaml", "snakemake"}
    assert installed.keys() - {"python", "pip"} == floors.keys() - only_to_plan
    assert all(installed[name] >= floors[name] for name in floors.keys() - only_to_plan)
    assert ("torch" in wheels) == bool(extras), "conda-forge's may lack CUDA"
