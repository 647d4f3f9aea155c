import shutil
import zipfile

import pytest

from projects import Project, class_folders, write_csv
from semetric import SNAKEFILE
from semetric.bundle import ROOT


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
        "'crane' has several senses",
        "'qwxz' has no sense",
        "one image: 'qwxz'",
        "both training and test: 'penguin/0.png', 'penguin/3.png'",
        "4 classification runs and 4 controls",
    ):
        assert finding in output


def test_a_run_ends_on_the_message(troubled):
    last_screen = "\n".join(troubled.run(fails=True).stderr.splitlines()[-8:])
    assert all(name in last_screen for name in ("crane/0.png", "crane/1.png", "gone.png"))
    troubled.config["datasets"]["d"]["skip_unreadable"] = True
    last_screen = "\n".join(troubled.run(fails=True).stderr.splitlines()[-14:])
    assert "'crane' has several senses" in last_screen and "results/d-concepts.csv" in last_screen
    assert "CalledProcessError" not in troubled.run(fails=True).stderr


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
    class_folders(tmp_path / "my photos", ["penguin", "zebra"], 2)
    (tmp_path / "concepts.csv").write_text("mine")
    project = Project(tmp_path)
    assert "all resolved" in project.semetric("init", "my photos/").output
    assert "exists already" in project.semetric("init", "my photos", fails=True).output
    assert (tmp_path / "concepts.csv").read_text() == "mine"
    assert "Ready to run" in project.semetric("check", "config.yaml").output


def test_the_wheel_carries_the_workflow_and_its_data(tmp_path):
    Project(tmp_path).call("build", "--wheel", "--no-isolation", "--outdir", ".", ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    project = Project(tmp_path / "empty", PYTHONPATH=str(tmp_path / "site"))
    done = project.semetric("run", "-p", "results/artifacts/fashion/similarity/lcs.h5")
    assert str(tmp_path / "site/semetric/bundle/data/fashion") in done.output
    assert (tmp_path / "site/semetric/pages/templates/report.html").is_file()
