"""The report: one page, with a section for each dataset and task."""

from dataclasses import dataclass

from semetric.pages.annotation_page import AnnotationPage
from semetric.pages.classification_page import ClassificationPage
from semetric.pages.rendering import render
from semetric.pages.tables import Table


@dataclass(frozen=True)
class Section:
    task: str
    dataset: str
    note: str
    seeds: int
    training: int
    test: int
    skipped: list[str]
    notices: list[str]
    figures: dict[str, str]
    page: ClassificationPage | AnnotationPage
    further_tables: list[Table]


def report_html(sections: list[Section]) -> str:
    return render("report.html", sections=sections)
