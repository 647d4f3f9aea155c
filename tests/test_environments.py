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


@pytest.mark.parametrize("name", ["semetric.yaml", "deep.yaml"])
def test_conda_jobs_read_images_with_the_tested_wheels(name):
    *_, from_pip = yaml.safe_load((ROOT / "envs" / name).read_text())["dependencies"]
    tested = pins("constraints.txt")
    assert versions(from_pip["pip"], "==") == {n: tested[n] for n in ("pillow", "pillow-heif")}
