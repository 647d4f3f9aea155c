import shutil
import zipfile

import pytest
import yaml
from click.testing import CliRunner

from projects import Project, class_folders, write_csv
from semetric import SNAKEFILE
from semetric.bundle import ROOT
from semetric.cli import main
from semetric.cli.run import snakemake_arguments
from semetric.planning.checking import complete
from semetric.planning.yaml_files import read_config
from semetric.tasks.default_features import PARTS


@pytest.fixture
def troubled(tmp_path):
    """A manifest with every kind of trouble at once."""
    class_folders(tmp_path, ["crane", "penguin", "qwxz"], 4)
    (tmp_path / "crane/0.png").write_bytes(b"")
    (tmp_path / "crane/1.png").write_bytes((tmp_path / "crane/1.png").read_bytes()[:900])
    shutil.copy(tmp_path / "penguin/0.png", tmp_path / "penguin/3.png")
    rows = [
        [f"{c}/{n}.png", c, "test" if n == 3 else "train"]
        for c in ("crane", "penguin")
        for n in range(4)
    ]
    rows += [["qwxz/0.png", "qwxz", "train"], ["gone.png", "penguin", "train"]]
    write_csv(tmp_path / "items.csv", [["path", "label", "split"], *rows])
    grid = {"features": "color", "methods": ["knn", "snca"], "seeds": [0, 1]}
    return Project(tmp_path, {"datasets": {"d": {"manifest": "items.csv"}}, "classification": grid})


def test_check_reports_everything_in_one_pass(troubled):
    output = troubled.semetric("check", "my.yaml", fails=True).output
    for finding in (
        "crane/0.png: empty file",
        "crane/1.png: image file is truncated",
        "gone.png: No such file",
        "'crane'",
        "crane.n.05",
        "lineage: entity > ",
        "given split: 8 train, 2 test",
        "one image: 'qwxz'",
        "both training and test: 'penguin/0.png', 'penguin/3.png'",
        "4 classification runs and 4 controls",
    ):
        assert finding in output


def test_a_run_ends_on_the_message(troubled):
    last_screen = "\n".join(troubled.run(fails=True).stderr.splitlines()[-8:])
    assert all(name in last_screen for name in ("crane/0.png", "crane/1.png", "gone.png"))
    assert "CalledProcessError" not in last_screen


def test_an_unknown_focus_is_named_with_the_choices(troubled):
    troubled.config["classification"]["focus"] = ["nope"]
    assert "no class 'nope'. Choose from: 'crane'" in troubled.run(fails=True).output


@pytest.mark.parametrize("given", ["-c1", "-c 1", "-nc1", "-j1", "--cores=1", "-c1 my.yaml"])
def test_run_keeps_to_the_cores_that_it_is_given(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEMETRIC_BRIEF", "")
    (tmp_path / "my.yaml").write_text("output: here")
    arguments = snakemake_arguments(given.split(), None, False)
    assert "all" not in arguments and ("--configfile" in arguments) == ("yaml" in given)


def test_a_wrong_config_stops_before_any_job(troubled):
    troubled.config["classification"]["k"] = 0
    done = troubled.call("snakemake", "-s", SNAKEFILE, "--configfile", "my.yaml", "-c1", fails=True)
    assert "classification.k" in done.output and len(done.output.splitlines()) < 8
    assert not (troubled.folder / "results").exists()


def test_nothing_bundled_leaks_into_a_users_config(troubled):
    planned = troubled.call("snakemake", "-s", SNAKEFILE, "--configfile", "my.yaml", "-n").output
    assert "dataset=d" in planned and not any(
        word in planned for word in ("fashion", "clipart", "lmnn")
    )


def test_the_bundled_experiment_plans_from_any_folder_and_lints_clean(tmp_path):
    assert "dataset=fashion" in Project(tmp_path).semetric("run", "-n").output
    assert "good condition" in Project(tmp_path).call("snakemake", "-s", SNAKEFILE, "--lint").output


def test_init_overwrites_nothing(tmp_path):
    class_folders(tmp_path / "my photos", ["crane", "zebra", "qwxz"], 2)
    (tmp_path / "concepts.csv").write_text("mine")
    project = Project(tmp_path, HF_HUB_OFFLINE="1")
    assert "guessed the concept of 2 labels" in project.semetric("init", "my photos/").output
    assert "exists already" in project.semetric("init", "my photos", fails=True).output
    assert (tmp_path / "concepts.csv").read_text() == "mine"
    project.config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    project.config["classification"]["features"] = "color"  # so that no network is loaded
    output = project.semetric("check", "my.yaml").output
    assert "Ready to run" in output and "'qwxz'" in output and "crane.n.05" in output


def test_the_wheel_carries_the_workflow_and_its_data(tmp_path):
    Project(tmp_path).call("build", "--wheel", "--no-isolation", "--outdir", ".", ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    project = Project(tmp_path / "empty", PYTHONPATH=str(tmp_path / "site"))
    done = project.semetric("run", "-p", "results/artifacts/fashion/similarity/lcs.h5")
    assert str(tmp_path / "site/semetric/bundle/data/fashion") in done.output
    assert (tmp_path / "site/semetric/pages/report/templates/report.html").is_file()


def test_init_writes_a_tables_columns_and_ranks_and_the_choice_of_features(tmp_path, monkeypatch):
    class_folders(tmp_path, "abc", 2)
    rows = [[f"{c}/{n}.png", c, "ab" if c < "c" else "cd"] for c in "abc" for n in range(2)]
    write_csv(tmp_path / "shop.csv", [["path", "type: ü", "family"], *rows])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(  # so that no network is fetched
        "semetric.tasks.default_features.ready", lambda describers, wanted: wanted
    )
    options = ["--column", "label=type: ü", "--ranks", "family", "--effort", "quick"]
    done = CliRunner().invoke(main, ["init", "shop.csv", *options], catch_exceptions=False)
    assert done.exit_code == 0 and not (tmp_path / "concepts.csv").exists(), done.output
    config = complete(read_config("config.yaml"))
    dataset = config.datasets["shop"]
    assert (dataset.columns, dataset.ranks) == ({"label": "type: ü"}, ["family"])
    assert config.features("shop") == PARTS
    assert {config.descriptor(name).size for name in ("dinov2", "dinov2-inner")} == {112}
