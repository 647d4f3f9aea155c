"""What the report says of ties and pairs, and its tables and figures as a paper needs them."""

import csv
import io
import json
import re
import shutil
import subprocess
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from semetric.dataset.columns import Columns
from semetric.evaluation.confusions import confused_pairs, most_confused_classes
from semetric.evaluation.intervals import Interval
from semetric.evaluation.standings import Standing, Verdict
from semetric.pages.rendering import _environment
from semetric.pages.report.charts import Line, lines
from semetric.pages.report.classification_figures import confusion
from semetric.pages.report.colours import Families, method_keys
from semetric.pages.report.reproduction import Experiment, data_digests
from semetric.pages.report.svg import Figure
from semetric.pages.report.tables import Table
from semetric.stages.results import audit, report
from semetric.taxonomy.graph import Taxonomy


@pytest.mark.parametrize(
    ("gap", "said"),
    [
        (0, "It ties with svm at 80.0% accuracy"),
        (1e-14, "It ties with svm at 80.0% accuracy"),
        (-0.02, "It leads with 80.0% accuracy, less than 0.1 points above svm"),
        (3, "svm leads with 83.0% accuracy, 3.0 points above it"),
    ],
)
def test_a_tie_is_called_a_tie(gap, said):
    stored = Standing("auto", "", Interval(80, 75, 85), None, 80)
    rival = Standing("svm", "", Interval(80 + gap, 75, 85), Interval(gap, gap - 1, gap + 1), 80)
    verdict = Verdict(sorted([stored, rival], key=lambda own: -own.score.value))
    sentence = _environment().get_template("lead.html").module.lead(verdict, True, "x", 1)
    assert said in sentence.striptags()


def mistakes(counts):
    truth, answers = np.repeat(list(counts), list(counts.values()), axis=0).T
    return SimpleNamespace(truth=truth, ranking=answers[:, None])


def test_a_pair_counts_both_directions():
    found = mistakes({(0, 1): 5, (2, 3): 3, (3, 2): 4, (4, 4): 50})
    pairs = confused_pairs(found)[["truth", "answer", "images", "back", "both"]]
    assert pairs.to_numpy().tolist() == [[3, 2, 4, 3, 7], [0, 1, 5, 0, 5]]
    assert most_confused_classes(mistakes({(1, 1): 3}), 2) == [0, 1]


@pytest.mark.parametrize("count", [104, 400])
def test_the_cells_of_a_large_confusion_matrix_can_be_hit(count):
    labels = [f"c{n}" for n in range(count)]
    tree = Taxonomy.from_pairs([(label, f"kind {n % 7}") for n, label in enumerate(labels)], labels)
    worst = most_confused_classes(mistakes({(90, 17): 9}), count)
    figure = confusion(np.eye(count), Families(labels, tree), "auto", worst)
    for panel, least in zip(figure.by_screen, (16, 5), strict=True):
        drawn = ElementTree.fromstring(panel.svg())
        cells = drawn.find("image[@class='cells']")
        order = json.loads(cells.get("data-order"))
        assert float(cells.get("width")) / len(order) >= least and {17, 90} <= {*order}
        if len(order) < count:
            names = [text.text for text in drawn.iter("text") if text.text in labels]
            assert names[::2] == [labels[own] for own in order] and f"of {count}" in panel.title
    assert len(json.loads(re.search(r'data-order="(.*?)"', figure.file())[1])) == count


def test_a_figures_file_draws_no_caption_and_its_lines_differ_in_grey():
    keys = list(method_keys(f"method {n}" for n in range(20)).values())
    panel = lines("t", "x", [Line.through(key, [(1, 1), (2, 2)]) for key in keys])
    drawn = ElementTree.fromstring(Figure("Title", "The caption.", [panel], keys).file())
    assert not [text for text in drawn.findall(".//{*}text") if "caption" in (text.text or "")]
    looks = [
        (line.get("stroke-dasharray"), dot.get("d"), dot.get("fill") == "none")
        for line, dot, _ in drawn.findall(".//{*}g")
    ]
    assert len(set(looks)) == len(keys) and len({look[0] for look in looks[:7]}) == 7


def test_a_caption_says_what_the_signs_mean_and_ties_are_all_bold():
    table = Table("t", ["Method", "F1"], [[name, "5.0 ± 0.2"] for name in "abc"], seeds=3)
    table.mark_best(1, [5, 4.99, 5])
    assert table.bold == {(0, 1), (2, 1)}
    for text in (table.markdown(), table.latex()):
        assert re.search(r"Means over 3 seeds, \S+ the standard deviation.*Bold is the best", text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_long_table_of_awkward_names_compiles_without_any_package(tmp_path):
    names = ["*a", "[b]", '"c" -- d', "100% & #1_$ {~^\\}", "<é|ß>\r\x0c"] * 25
    table = Table("50% {", ["Class", "F1"], [[name, "1.0 ± 0.1"] for name in names], seeds=2)
    paper = rf"\documentclass{{article}}\begin{{document}}{table.latex()}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "too large" not in done.stdout, done.stdout


def test_the_audits_file_starts_with_its_flagged_rows(monkeypatch):
    table = pd.DataFrame({"id": [*"abcd"], "flagged": [True, False, False, True]})
    monkeypatch.setattr(audit, "read_model", lambda _: SimpleNamespace(parts=[None]))
    monkeypatch.setattr(audit, "audit", lambda _: table)
    (text,) = audit.run("model.h5").texts
    assert [row["id"] for row in csv.DictReader(io.StringIO(text))] == [*"adbc"]


def test_a_broken_promise_becomes_a_notice():
    promising = SimpleNamespace(rests_apart=False, expected={"accuracy": 99, "accuracy_low": 98})
    model = SimpleNamespace(classifier=promising, tagger=None)
    (notice,) = report._shortfalls(model, {"accuracy": 73, "images": 2000})
    assert "only 73%" in notice and not report._shortfalls(model, {"accuracy": 98, "images": 2000})


def test_a_digest_follows_the_data_and_not_their_place_or_order():
    def digests(order=(0, 1), value=1.0, **changed):
        columns = {"paths": "pq", "labels": "xy", "digests": "12"} | changed
        texts = {name: np.array([*own], object) for name, own in columns.items()}
        items, rows = Columns.of(np.array([*"ab"], object), **texts), np.array(order)
        return data_digests(items[rows], {"v": np.array([[0.0], [value]])[rows]}, None)

    assert digests() == digests(order=(1, 0)) == digests(paths="rs")
    changes = [{"labels": "yx"}, {"digests": "13"}, {"splits": "tv"}, {"value": 2.0}]
    assert all(digests(**change) != digests() for change in changes)


def test_a_command_is_quoted_for_the_shell():
    command = Experiment("", "my results").review_command("d")
    assert command == "semetric review 'my results/models/d.h5' -o audit.html"
