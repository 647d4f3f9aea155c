"""docs/walkthrough.md: its commands as they are written, and its keys in a browser."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from semetric.bundle import ROOT
from viewer import chromium, watched


def name_every_group(page_file, name):
    with chromium() as browser, watched(browser) as page:
        page.goto(page_file.as_uri())
        for _ in range(page.locator(".heading").count()):
            page.keyboard.press("Shift+L")
            page.keyboard.type(name)
            page.keyboard.press("Enter")
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(page_file.with_name(download.value.suggested_filename))


def test_the_loop_learns_an_unseen_class(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    text = (ROOT / "docs/walkthrough.md").read_text()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for line in "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)).splitlines():
        subprocess.run(line, shell=True, check=True, cwd=tmp_path, env=environment)
        if line.startswith("semetric review"):
            name_every_group(tmp_path / "review.html", "flag")

    before = pd.read_csv(tmp_path / "flags.csv")
    assert len(before) == 36 and 0.25 <= before["unknown"].mean() <= 0.45
    assert "artifact" in set(before["concept"])
    assert list(pd.read_csv(tmp_path / "review.csv")["label"]) == ["flag"] * 36
    after = pd.read_csv(tmp_path / "later.csv").set_index("label").loc["flag"]
    assert after["images"] == 14 and after["recall"] > 70
