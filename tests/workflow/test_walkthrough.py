"""docs/walkthrough.md: its commands as they are written, and its keys in a browser."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from reviewing import Reviewer
from semetric.bundle import ROOT
from viewer import chromium, watched

FLAGS = {path.name for path in ROOT.glob("data/clipart/images/flag/*")}


def decide(page_file, by_group):
    """The mammals one by one, and the flags too unless `by_group`."""
    with chromium() as browser, watched(browser, local_images=True) as page:
        reviewer = Reviewer(page, page_file.parent).visit(page_file)
        for image in reviewer.ids():
            if not (by_group and image in FLAGS):
                page.locator(f'.tile[title$="/{image}"]').dispatch_event("click")
                reviewer.name("l", "flag" if image in FLAGS else "mammal")
        while by_group and (left := sorted({*reviewer.ids()} - {*reviewer.saved()})):
            page.locator(f'.tile[title$="/{left[0]}"]').dispatch_event("click")
            reviewer.name("Shift+L", "flag")
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(page_file.with_name(download.value.suggested_filename))


def test_the_week_finds_counts_and_learns_an_unseen_class(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    text, said = (ROOT / "docs/walkthrough.md").read_text(), {}
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for line in "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)).splitlines():
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        said[line.split()[1]] = done.stdout + done.stderr
        if line.startswith("semetric review"):
            decide(tmp_path / line.split()[-1], by_group="--sample" not in line)

    assert re.search(r"Expect an accuracy of 5\d\.", said["fit"])
    answers = pd.read_csv(tmp_path / "answers.csv")
    assert len(answers) == 50 and 0.2 <= answers["unknown"].mean() <= 0.45
    assert answers["accepted"].mean() < 0.2 and "artifact" in set(answers["concept"])
    assert "clearly stranger" in said["predict"]
    flags = pd.read_csv(tmp_path / "counts.csv", index_col="label").loc["flag"]
    assert 20 < flags["low"] <= 38 <= flags["high"]
    assert pd.read_csv(tmp_path / "review.csv")["label"].value_counts().tolist() == [38, 12]
    assert (
        pd.read_csv(tmp_path / "comparison.csv", index_col="score").at["accuracy", "difference"] > 0
    )
    assert "Clearly gained: 'flag'" in said["evaluate"] and "worth most" in said["info"]
