"""The report: one page, with a section for each dataset and task."""

from dataclasses import dataclass

from semetric.grid import Remarks
from semetric.pages.pictures import Album
from semetric.pages.rendering import as_json, render
from semetric.pages.report import glossary
from semetric.pages.report.annotation_page import AnnotationPage
from semetric.pages.report.classification_page import ClassificationPage
from semetric.pages.report.colours import Key
from semetric.pages.report.gallery import CARDS
from semetric.pages.report.svg import Figure
from semetric.pages.report.tables import Table

SCRIPTS = ("page", "tables", "charts", "gallery", "views")
MOST_BYTES = 12_000_000
IMAGES_IN_ALL = 8_000  # the sections share them
PICTURES = '"<pictures>"'  # no name can spell this: templates and JSON both escape "<"


@dataclass(frozen=True)
class Section:
    task: str
    dataset: str
    remarks: Remarks
    seeds: list[int]
    keys: dict[str, Key]
    statistics: dict[str, float]
    statistics_table: Table
    skipped: list[str]
    notices: list[str]
    figures: dict[str, Figure]
    page: ClassificationPage | AnnotationPage
    retrieval: Table | None
    unknowns: Table | None

    @property
    def id(self) -> str:
        return f"{self.task}-{self.dataset}"

    @property
    def scored(self) -> str:
        return "test" if self.statistics["test_images"] else "left-out"


def report_html(sections: list[Section]) -> str:
    """The pictures come last, and take the room that is left."""
    album = Album()
    text = render(
        "report",
        SCRIPTS,
        sections=sections,
        album=album,
        glossary=glossary,
        cards=CARDS,
        pictures=PICTURES,
    )
    return text.replace(PICTURES, as_json(album.pictures(MOST_BYTES - len(text.encode()))))
