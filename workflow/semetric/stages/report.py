"""Write the self-contained report page."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from semetric import __version__
from semetric.bundle import PACKAGE
from semetric.dataset.checks import class_notices, tag_notices
from semetric.pages.annotation_page import annotation_page
from semetric.pages.classification_page import classification_page
from semetric.pages.classification_tables import by_run
from semetric.pages.pictures import figures_in, thumbnail
from semetric.stages.job import Job, log
from semetric.stages.listing import as_items
from semetric.storage.whole import write_text


def run(job: Job) -> None:
    pages = [
        _page(job.only(dataset=dataset), task, dataset)
        for task in ("classification", "annotation")
        if task in job.parameters
        for dataset in job[task]["datasets"]
    ]
    loader = jinja2.FileSystemLoader(PACKAGE / "pages" / "templates")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["thumbnail"] = cache(thumbnail)
    html = environment.get_template("report.html").render(pages=pages, version=__version__)
    write_text(job.outputs[0], html)


def _page(job: Job, task: str, dataset: str) -> dict[str, Any]:
    section, remarks, manifest = job[task], job["remarks"][dataset], job.read("manifest")
    test = job.read("split", seed=str(section["seeds"][0]))["test"]
    if task == "classification":
        results = by_run(job.read_all("predictions"))
        classifier = job.read("model", "classifier")["classifier"]
        page = classification_page(results, section, remarks, classifier, manifest)
        notices = class_notices(manifest["labels"], test.tolist(), section["k"])
    else:
        shown = "ids", "labels", "truth", "tags", "scores", "examples"
        chosen = job.read("model", "tagger")["tagger"]["method"]
        page = annotation_page(
            job.read_all("annotations", *shown), dataset, remarks, chosen, manifest
        )
        notices = tag_notices([item.tags for item in as_items(manifest)], test.tolist())
    for notice in notices:
        log.warning("%s: %s", dataset, notice)
    folder = next(path for path in job.folders if Path(path).parts[-2:] == (task, dataset))
    return page | {
        "task": task,
        "dataset": dataset,
        "note": remarks.get("note", ""),
        "seeds": len(section["seeds"]),
        "training": int((~test).sum()),
        "test": int(test.sum()),
        "skipped": list(manifest["skipped"]),
        "notices": [*notices, *manifest["leaks"][:10]],
        "figures": figures_in(folder),
    }
