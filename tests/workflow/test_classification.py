"""One project with awkward names throughout, run once and then examined."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from projects import Project, class_folders, write_csv
from semetric import SNAKEFILE, load_model
from semetric.dataset.images.reading import read_image
from semetric.storage.hdf5 import read_content
from viewer import block, every_view, go, look_through, report, rows_of

LABELS = ["<script>alert(1)", "=SUM(A1)", 'a "b", [c] {d}', "שלום $猫$", "007"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    dataset = {"images": "my photos", "taxonomy": "tree.csv", "skip_unreadable": True}
    grid = {
        "features": "color",
        "methods": ["knn", "lmnn", "snca", "graded-nca", "semantic-linear", "probe", "svm", "auto"],
        "k": [3, 500],
        "seeds": 1,
        "controls": "lcs",
    }
    config = {"datasets": {"odd.set": dataset}, "classification": grid}
    project = Project(tmp_path_factory.mktemp("home") / "user's data", config)
    photos = project.folder / "my photos"
    class_folders(photos, LABELS, 24, "it's {}, (ü).JPG")
    class_folders(photos, ["single"], 1)
    (photos / "single" / "0.png").write_bytes((photos / "007" / "it's 0, (ü).JPG").read_bytes())
    (photos / "007" / "it's 0, (ü).JPG").write_bytes(b"")
    rows = [[label, f"family {n // 2}"] for n, label in enumerate([*LABELS, "single"])]
    write_csv(project.folder / "tree.csv", [["child", "parent"], *rows])
    project.first_run = project.run()
    return project


def test_the_tidy_table_has_a_row_per_run(project):
    rows = project.table("classification")
    assert list(rows[0])[:8] == [
        "dataset",
        "feature",
        "method",
        "measure",
        "k",
        "seed",
        "accuracy",
        "hierarchical_cost",
    ]
    assert len(rows) == 5 * 2 + 3
    accuracy = {(row["method"], row["k"]): float(row["accuracy"]) for row in rows}
    assert accuracy["auto", ""] > 50 and accuracy["knn", "3"] > accuracy["knn", "500"] > 0
    compared = {(row["method"], row["against"]) for row in project.table("semantics")}
    assert {("snca", "no semantics"), ("snca", "shuffled"), ("auto", "shuffled")} <= compared


def test_retrieval_unknowns_and_the_audit_have_their_tables(project):
    found = {
        (r["method"], r["measure"], r["by"]): float(r["mahp"]) for r in project.table("retrieval")
    }
    assert ("snca", "shuffled-lcs", "space") in found
    assert found["auto", "lcs", "meaning"] > found["cosine", "none", "space"] + 5
    (unknowns,) = project.table("unknowns")
    assert float(unknowns["novelty_auroc"]) > 55
    assert len(project.table("audit/odd.set")) == 60


def test_a_run_ends_by_naming_what_it_made(project):
    facts = load_model(project.folder / "results/models/odd.set.h5").info()
    for done in (project.first_run, project.run()):
        assert done.stdout.startswith(
            "Report: results/report.html\nModel: results/models/odd.set.h5"
        )
        assert (
            f"is {facts['method']}" in done.stdout
            and f"{facts['expected_accuracy']:.1f}%" in done.stdout
        )


def test_the_workflows_model_is_updated_by_its_own_method(project):
    model = load_model(project.folder / "results/models/odd.set.h5")
    updated = model.update(project.folder / "my photos", skip_unreadable=True)
    assert updated.info()["images"] == 120 and updated.classifier.recipe == model.classifier.recipe


def test_small_classes_and_a_large_k_are_warned_of(project):
    for warning in ("one image: 'single'", "k = 500 is above", "skipped 1 unreadable"):
        assert warning in project.first_run.output


def test_a_second_run_has_nothing_to_do(project):
    plain = project.call("snakemake", "-s", SNAKEFILE, "--configfile", "my.yaml", "--cores", "2")
    assert "Nothing to be done" in plain.output


def test_a_copy_of_the_model_gives_the_workflows_predictions(project, tmp_path):
    results = project.folder / "results"
    recipe = load_model(results / "models/odd.set.h5").classifier.recipe
    dataset, feature, method, measure, k, seed = recipe.run("odd.set", "color")
    path = f"artifacts/{dataset}/predictions/{feature}/{method}/{measure}/k{k}-seed{seed}.h5"
    stored = read_content(results / path, "predictions")
    shutil.copy(results / "models/odd.set.h5", tmp_path / "model.h5")
    for name in stored["ids"]:
        (tmp_path / "new" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project.folder / "my photos" / name, tmp_path / "new" / name)

    project.folder.rename(moved := project.folder.with_name("moved"))
    try:
        elsewhere = Project(tmp_path)
        rows = json.loads(
            elsewhere.semetric("predict", "model.h5", "new", "--format", "json").stdout
        )
        sheet = list(
            csv.reader(io.StringIO(elsewhere.semetric("predict", "model.h5", "new").stdout))
        )
    finally:
        moved.rename(project.folder)
    found = {row["path"].removeprefix("new/"): row for row in rows}
    labels = np.array(sorted([*LABELS, "single"]))
    assert [found[name]["label"] for name in stored["ids"]] == labels[
        stored["ranking"][:, 0]
    ].tolist()
    confidence = [found[name]["confidence"] for name in stored["ids"]]
    np.testing.assert_allclose(confidence, stored["confidence"], atol=1e-3)
    assert sheet[0][:3] == ["path", "label", "confidence"]
    assert {row[1] for row in sheet[1:]} >= {"'=SUM(A1)", *LABELS[2:]}


def test_the_python_model_takes_arrays_and_backs_off(project):
    model = load_model(project.folder / "results/models/odd.set.h5")
    path = project.folder / "my photos" / "007" / "it's 5, (ü).JPG"
    assert model.predict(path) == model.predict([read_image(path)])
    (bold,), (timid,) = (model.predict([path], backoff=b, neighbours=7) for b in (2, 100))
    assert (
        bold.concept == bold.label and timid.concept == "(anything)" and len(bold.neighbours) == 7
    )


def test_predict_names_an_unreadable_image_and_answers_for_the_rest(project):
    done = project.semetric("predict", "results/models/odd.set.h5", "my photos/007", fails=True)
    assert len(done.stdout.splitlines()) == 1 + 23 and "empty file" in done.stderr


@pytest.fixture(scope="module")
def opened(project):
    with report(project.folder / "results" / "report.html") as page:
        yield page


@pytest.fixture
def page(opened):
    opened.set_viewport_size({"width": 1400, "height": 900})
    go(opened, "verdict")
    opened.reload()
    return opened


@pytest.fixture(scope="module")
def answers(project):
    """The stored model's own, as (id, truth, answer), for the images that it was not trained on."""
    model = load_model(project.folder / "results/models/odd.set.h5")
    split = read_content(project.folder / "results/artifacts/odd.set/split/seed1.h5", "split")
    ids = split["ids"][split["test"]].tolist()
    found = model.predict([project.folder / "my photos" / name for name in ids])
    return [(name, name.split("/")[0], own.label) for name, own in zip(ids, found, strict=True)]


def shown_ids(page):
    page.wait_for_selector(".gallery:visible")
    while (more := page.locator(".more:visible")).count():
        more.press("Enter")
    return sorted(page.locator(".card .id:visible").all_text_contents())


def test_the_report_opens_on_the_stored_model(project, page, answers):
    facts = load_model(project.folder / "results/models/odd.set.h5").info()
    text = page.inner_text("main")
    assert f"The stored model is {facts['method']}" in text[:100] and "95% interval" in text[:400]
    accuracy = 100 * np.mean([truth == answer for _, truth, answer in answers])
    assert page.locator(".tile b").first.text_content() == f"{accuracy:.1f}%"
    assert f"{facts['expected_accuracy']:.1f}%" in page.text_content(".own")
    assert "1 unreadable image skipped" in text and "still name a class" in text
    assert page.evaluate("document.body.scrollHeight") < 900


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1400, "light")])
def test_every_view_is_readable_and_shows_users_text_as_text(page, width, scheme):
    # axe-core is slow, and sees the light scheme in the annotation report.
    text = look_through(page, width, scheme, with_axe=scheme == "dark")
    assert all(label in text for label in LABELS)
    for number in ("Table 1", "Tables 2 and 3", "Table 4", "Figure 1", "Figure 2a", "Figure 3"):
        assert f"SNCA paper, {number}" in text


def test_a_method_stands_under_no_k_that_it_never_used(page):
    page.get_by_role("link", name="odd.set classification").press("Enter")
    ks = [row[:2] for row in rows_of(block(page, "Accuracy (%)").filter(visible=True))]
    assert [k for name, k in ks if name in ("knn", "probe", "auto")] == ["3", "500", "", ""]


def test_scores_by_class_sort_and_lead_to_their_images(project, page, answers):
    go(page, "classification-odd.set/classes")
    table = block(page, "Scores of each class")
    predicted = Counter(answer for *_, answer in answers)
    assert {row[0]: int(row[5]) for row in rows_of(table) if row[5] != "0"} == predicted
    for descending in (True, False):
        table.get_by_role("button", name="Predicted").press("Enter")
        counts = [int(row[5]) for row in rows_of(table)]
        assert counts == sorted(counts, reverse=descending) and counts[0] != counts[-1]
    label = rows_of(table)[-1][0]
    table.locator("tbody tr").last.locator("a").nth(1).press("Enter")
    assert shown_ids(page) == sorted(name for name, _, answer in answers if answer == label)
    page.go_back()
    table.wait_for()

    right = Counter(truth for _, truth, answer in answers if truth == answer)
    method = load_model(project.folder / "results/models/odd.set.h5").classifier.recipe
    (row,) = (
        row
        for row in project.table("classes/odd.set")
        if (row["method"], row["k"], row["label"]) == (method.method, str(method.k or ""), "007")
    )
    assert float(row["precision"]) == pytest.approx(100 * right["007"] / predicted["007"])


@pytest.mark.parametrize("way", ["list", "pointer", "keyboard"])
def test_a_confusion_leads_to_its_images(page, answers, way):
    go(page, "classification-odd.set/confusions")
    pairs = block(page, "The pairs most confused")
    mistakes = Counter((truth, answer) for _, truth, answer in answers if truth != answer)
    counts = {(row[0], row[1]): int(row[3]) for row in rows_of(pairs)}
    counts |= {(row[1], row[0]): int(row[4]) for row in rows_of(pairs) if row[4] != "0"}
    assert counts == mistakes
    truth, answer, *_ = rows_of(pairs)[0]

    chart = page.locator("[data-figure=confusion] .panels svg:visible")
    names = list(dict.fromkeys(filter(None, chart.locator("text").all_text_contents())))[:6]
    row, column = names.index(truth), names.index(answer)
    if way == "list":
        pairs.locator("tbody a").first.click()
    elif way == "pointer":
        cell = chart.locator(".cells").bounding_box()["width"] / len(names)
        chart.locator(".cells").click(
            position={"x": (column + 0.5) * cell, "y": (row + 0.5) * cell}
        )
    else:
        for key in ["ArrowDown"] * row + ["ArrowRight"] * column + ["Enter"]:
            chart.press(key)
    assert shown_ids(page) == sorted(name for name, *pair in answers if pair == [truth, answer])


def test_an_answer_stands_beside_training_images_of_its_own_class(page, answers):
    go(page, "classification-odd.set/images")
    page.get_by_label("Show").select_option("wrong")
    page.reload()
    wrong = {name: [answer, truth] for name, truth, answer in answers if truth != answer}
    assert shown_ids(page) == sorted(wrong)
    for card in page.locator(".card:visible").all():
        grounds = card.locator(".ground").all()[:2]
        for ground, label in zip(grounds, wrong[card.locator(".id").text_content()], strict=True):
            ids = ground.locator("img").evaluate_all("all => all.map(image => image.alt)")
            assert {name.split("/")[0] for name in ids} == {label}
            assert not {*ids} & {name for name, *_ in answers}


def test_a_method_keeps_its_colour_and_can_be_picked_out(page):
    go(page, "classification-odd.set/learning")
    charts = [page.locator(f"[data-figure={name}]") for name in ("backing-off", "convergence")]
    lines = [chart.locator("[data-key=lmnn] polyline").first for chart in charts]
    assert lines[0].get_attribute("stroke") == lines[1].get_attribute("stroke")
    charts[0].get_by_role("button", name="lmnn").press("Space")
    clear = charts[0].locator("[data-key]:not(.faded)")
    assert clear.evaluate_all("all => all.map(line => line.dataset.key)") == ["lmnn"]


def test_the_reports_links_lead_to_files_and_views(project, page):
    links = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    files = [project.folder / "results" / link for link in links if re.match(r"\w+/", link)]
    assert all(file.is_file() for file in files)
    assert {"odd.set.csv", "confusion.svg", "similarity-lcs.svg"} <= {file.name for file in files}
    assert all(len(ElementTree.parse(file).getroot()) for file in files if file.suffix == ".svg")
    ids = page.locator("[id]").evaluate_all("all => all.map(part => part.id)")
    assert {link[1:].partition("?")[0] for link in links if link.startswith("#")} <= {*ids}


def test_the_most_confused_pair_counts_both_ways(page, answers):
    pairs = Counter(frozenset(pair) for _, *pair in answers if pair[0] != pair[1])
    most = max(pairs.values())
    tile, worst = page.locator(".tile").last, [pair for pair in pairs if pairs[pair] == most]
    assert tile.locator("b").text_content() == f"{most} ×"
    assert frozenset(tile.locator("bdi").all_text_contents()) in worst
    assert (f"One of {len(worst)} pairs" in tile.inner_text()) == (len(worst) > 1)


def test_the_report_says_how_to_reproduce_the_run(project, page):
    page.get_by_role("link", name="Reproduce").first.click()
    with page.expect_download() as download:
        page.get_by_role("link", name="reproduce.yaml").click()
    download.value.save_as(saved := project.folder / download.value.suggested_filename)
    config = yaml.safe_load(saved.read_text(encoding="utf-8"))
    assert config["classification"]["k"] == [3, 500] and "backoff" in config["classification"]
    text = page.inner_text("main")
    assert re.search(r"Seeds\s+1\s+Images and labels\s+[0-9a-f]{16}\s+Taxonomy", text)
    assert re.search(rf"numpy\s+{np.__version__}", text)
    assert "10.1007/978-3-642-34778-8_39" in text and "10.1007/978-3-642-41181-6_11" in text
    command = shlex.split(page.locator(".command:visible").text_content())
    assert "reproduced/report.html" in project.call(*command, "-n").output


def test_the_audits_command_works_from_the_projects_folder(project, page):
    go(page, "classification-odd.set/audit")
    project.call(*shlex.split(page.locator(".command:visible").text_content()))
    assert (project.folder / "audit.html").is_file()


def test_an_image_is_found_by_its_name(project, page, answers):
    name = answers[-1][0]
    go(page, "classification-odd.set/images")
    field = page.get_by_label("Image's name").filter(visible=True)
    for typed in (name.upper(), f"C:/my photos/{name}".replace("/", "\\").replace("ü", "u\u0308")):
        field.fill(typed)
        assert shown_ids(page) == [name]
    page.reload()
    assert shown_ids(page) == [name]
    field.fill("no such name")
    assert shown_ids(page) == []
    listed = project.table("report/classification-odd.set-answers")
    assert [tuple(cell.lstrip("'") for cell in row.values())[:3] for row in listed] == answers


def test_the_convergence_chart_claims_no_single_k(page):
    go(page, "classification-odd.set/learning")
    assert "k = 3 where a method takes a k" in block(page, "Backing off").inner_text()
    text = block(page, "Convergence").inner_text()
    assert "mean over k" in text and "k = " not in text


def test_every_table_has_files_with_its_cells(project, page):
    tables = page.locator(".block:has(table)").evaluate_all(
        """blocks => blocks.map(block => [
            [...block.querySelectorAll(".note a")].map(link => link.getAttribute("href")),
            [...block.querySelectorAll("tr")].map(r => [...r.cells].map(c => c.textContent.trim())),
        ])"""
    )
    assert len(tables) == page.locator("table").count() > 10
    for (sheet, latex), cells in tables:
        with open(project.folder / "results" / sheet, encoding="utf-8") as file:
            assert [[cell.removeprefix("'") for cell in row] for row in csv.reader(file)] == cells
        assert (project.folder / "results" / latex).read_text().count(r" \\") == len(cells)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page(project, tmp_path):
    tables = "\\clearpage".join(p.read_text() for p in project.folder.glob("results/**/*.tex"))
    tables = re.sub("[א-ת猫]", "x", tables)  # other scripts need their own fonts
    start = r"\documentclass{article}\usepackage{graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(rf"{start}{tables}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_on_a_phone_each_tables_first_score_is_in_view(page):
    page.set_viewport_size({"width": 390, "height": 800})
    ends = []
    for _ in every_view(page):
        ends += page.locator("table:visible").evaluate_all(
            """tables => tables.flatMap(table => [...table.querySelectorAll("th.number")]
                .filter(cell => cell.textContent !== "k").slice(0, 1)
                .map(cell => [cell.textContent, cell.getBoundingClientRect().right]))"""
        )
    assert len(ends) > 10 and not [name for name, end in ends if end > 390]
    assert "F1" in dict(ends)


def test_snakemakes_own_report_has_captions(project):
    project.run("--report", "full.html")
    assert "paired differences" in (project.folder / "full.html").read_text()
