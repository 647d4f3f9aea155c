"""Small models of painted squares, and a reviewer at their pages."""

import csv
import logging
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import semetric
from projects import write_csv
from semetric.cli import main

COLOURS = {"red": (200, 50, 50), "green": (50, 180, 60), "blue": (50, 60, 210)}
COLOURS |= {"yellow": (220, 210, 50)}
KNOWN = ["red", "green", "blue"]


def paint(path, colour, rng, side=24):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.array(COLOURS[colour]) + rng.normal(0, 5, 3) + rng.normal(0, 25, (side, side, 3))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return str(path)


def run(*arguments, fails=False):
    log = logging.getLogger("semetric")
    with warnings.catch_warnings(), pytest.MonkeyPatch.context() as patch:
        for name in ("handlers", "propagate", "level"):  # the command sets these
            patch.setattr(log, name, getattr(log, name))
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(done.exit_code) == fails, done.output
    return done.output


def fit(folder, columns, wrong=(), each=12):
    """Images of each known colour. Those numbered `wrong` among the red are called green."""
    rng, rows = np.random.default_rng(0), []
    for colour in KNOWN:
        for n in range(each):
            path = paint(folder / "train" / f"{colour}{n}.png", colour, rng)
            label = "green" if colour == "red" and n in wrong else colour
            rows.append((path, label, f"{label}|{'warm' if label == 'red' else 'cool'}"))
    write_csv(tree := folder / "tree.csv", [("child", "parent")])
    with open(tree, "a") as file:
        file.writelines(f"{name},colour\n" for name in [*COLOURS, "violet"])
    table = pd.DataFrame(rows, columns=["path", "label", "labels"])[["path", *columns]]
    semetric.fit(table, features="color", taxonomy=tree).save(folder / "model.h5")
    return folder / "model.h5"


def paint_batch(folder):
    """Eight images of a colour that no model knows, and three of each other."""
    rng = np.random.default_rng(1)
    for colour in COLOURS:
        for n in range(8 if colour == "yellow" else 3):
            paint(folder / "day 1" / f"{colour}{n}.png", colour, rng)
    return folder


def learned(part, column="labels"):
    items = part.training.items
    names = [path.rpartition("/")[2] for path in items.paths]
    return dict(zip(names, getattr(items, column), strict=True))


class Reviewer:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def open(self, model, *arguments, name="page.html"):
        self.model = model
        output = run("review", model, *arguments, "-o", self.folder / name)
        self.page.goto((self.folder / name).as_uri())
        return output

    def visit(self, page_file):
        self.page.goto(page_file.as_uri())
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def name(self, key, text, *keys, enter="Enter"):
        self.press(key)
        self.page.keyboard.insert_text(text)
        self.press(*keys, enter)

    def click(self, image, **options):
        self.page.click(f'.tile[title$="{image}"]', **options)

    def tick(self, image):
        self.page.click(f'.tile[title$="{image}"] input')

    def on_group(self, action, number=0):
        self.page.locator(".heading").nth(number).locator(f"[data-action={action}]").click()

    def text(self, selector):
        return self.page.inner_text(selector)

    def current(self):
        return self.page.get_attribute(".current", "title").rpartition("/")[2]

    def ids(self, within="body"):
        tiles = self.page.locator(within).first.locator(".tile")
        return tiles.evaluate_all("tiles => tiles.map(tile => tile.title.split('/').pop())")

    def decided(self):
        return int(self.page.inner_text("#progress").split()[0])

    def save(self):
        with self.page.expect_download() as download:
            self.page.click("#save")
        download.value.save_as(path := self.folder / "downloads" / "saved.csv")
        with open(path, encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        return path

    def saved(self, column="label"):
        self.save()
        return {row["path"].rpartition("/")[2]: row[column] for row in self.rows}

    def update(self, *options):
        self.output = run("update", self.model, self.save(), "-o", self.folder / "new.h5", *options)
        return semetric.load_model(self.folder / "new.h5")
