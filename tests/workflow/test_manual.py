"""The manual's commands and examples, run as they are written."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import semetric
from projects import Project, class_folders
from semetric.bundle import ROOT
from semetric.dataset.taxonomy_files.placement import place
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
from semetric.planning.checking import complete
from semetric.stages.images.artifacts import Manifest
from semetric.storage.records import read_artifact
from semetric.tasks.model import Model

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITHOUT_TORCH = """
import importlib.util
find_spec = importlib.util.find_spec
importlib.util.find_spec = lambda name, *more: None if name == "torch" else find_spec(name, *more)
"""


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    pages = [page for page in PAGES if page.name != "walkthrough.md"]  # it has a test of its own
    found = [block for page in pages for block in fence.findall(page.read_text())]
    assert found
    return found


COMMANDS = list(
    dict.fromkeys(line.split(" #")[0].strip() for line in "".join(blocks("sh")).splitlines())
)
ON_BENCHMARKS = [line for line in COMMANDS if "experiments/" in line]
ELSEWHERE = [line for line in COMMANDS if "--slurm" in line or "--sdm" in line]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    project = Project(tmp_path_factory.mktemp("manual"), SEMETRIC_CACHE=cache)
    class_folders(project.folder / "photos", ["cormorant", "penguin", "zebra"], 20, "{}.jpg")
    # As after a plain `pip install .`, without PyTorch.
    (project.folder / "site").mkdir()
    (project.folder / "site/sitecustomize.py").write_text(WITHOUT_TORCH)
    earlier = filter(None, [project.environment.get("PYTHONPATH")])
    project.environment["PYTHONPATH"] = ":".join([str(project.folder / "site"), *earlier])
    path = f"{Path(sys.executable).parent}:{project.environment['PATH']}"
    for line in COMMANDS:
        if line.startswith("semetric") and line not in ON_BENCHMARKS + ELSEWHERE:
            environment = project.environment | {"PATH": path}
            subprocess.run(line, shell=True, check=True, cwd=project.folder, env=environment)
    return project


def test_the_walk_from_a_folder_to_predictions(project):
    answers = (project.folder / "answers.csv").read_text().splitlines()
    assert len(answers) == 21 and sum(",penguin," in line for line in answers) > 15


def test_the_python_examples(project):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks("python"))],
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    label = done.stdout.splitlines()[-1].split()[0]
    assert f"photos/penguin/1.jpg,{label}," in (project.folder / "answers.csv").read_text()


def test_the_module_example_twice_in_one_workflow(project):
    class_folders(project.folder / "others", ["cup", "jug"], 10, "{}.jpg")
    example, sizes = blocks("snakemake")[0], {"photos": 60, "others": 20}
    (project.folder / "Snakefile").write_text(example + example.replace("photos", "others"))
    configs = {
        name: {
            "output": f"of-{name}",
            "datasets": {"d": {"images": name, "taxonomy": "flat"}},
            "classification": {"features": "color", "methods": "knn", "seeds": 0},
        }
        for name in sizes
    }
    tables = [f"of-{name}/tables/classification.csv" for name in sizes]
    Project(project.folder, configs).call("snakemake", *tables, "--configfile", "my.yaml", "-c2")
    for (name, size), table in zip(sizes.items(), tables, strict=True):
        assert len((project.folder / table).read_text().splitlines()) == 2
        manifest = read_artifact(project.folder / f"of-{name}/artifacts/d/manifest.h5", Manifest)
        assert len(manifest.ids) == size


def test_cluster_commands_plan(project):
    for line in (line for line in ELSEWHERE if "--sdm" not in line):
        assert "Group job" in project.call(*shlex.split(line), "--forceall", "-n").output


def test_make_has_every_target():
    targets = set(re.findall(r"(?:^|`)make ([a-z-]+)", "".join(map(Path.read_text, PAGES)), re.M))
    assert len(targets) > 5
    subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, check=True)


def test_benchmark_commands_name_real_configs():
    assert ON_BENCHMARKS and all((ROOT / line.split()[2]).is_file() for line in ON_BENCHMARKS)
    scripts = re.findall(
        r"python ((?:benchmarks|scripts)/\S+\.py)", "".join(map(Path.read_text, PAGES))
    )
    assert scripts and all((ROOT / script).is_file() for script in scripts)


def test_everything_public_has_a_docstring_with_its_parameters():
    def undocumented(name, function, doc):
        parameters = set(inspect.signature(function).parameters) - {"self", "cls"}
        return [f"{name}: {p}" for p in [*parameters, ""] if not doc or p not in doc]

    missing, public = [], [getattr(semetric, name) for name in semetric.__all__]
    for thing in filter(callable, [*public, Model]):
        if inspect.isfunction(thing) or hasattr(thing, "get_params"):
            missing += undocumented(thing.__name__, thing, thing.__doc__)
        for name, method in inspect.getmembers(thing, inspect.isroutine):
            if name[0] != "_" and getattr(method, "__module__", "").startswith("semetric"):
                missing += undocumented(f"{thing.__name__}.{name}", method, inspect.getdoc(method))
    assert missing == []


def test_the_file_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("items.csv", "clip.npy"):
        (tmp_path / name).touch()
    for block in blocks("csv"):
        (tmp_path / "tree.csv").write_text(block)
        lcs = place(read_taxonomy_source("tree.csv"), ["cup", "jug", "axe"]).taxonomy.similarity(
            "lcs"
        )
        assert lcs[0, 1] > lcs[0, 2] == 0
    merged = {
        key: value for block in blocks("yaml") for key, value in yaml.safe_load(block).items()
    }
    assert complete(merged).descriptors["dinov2"]["size"] == 168


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
