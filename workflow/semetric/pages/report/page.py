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
from semetric.pages.report.reproduction import Experiment
from semetric.pages.report.standings_table import standings_table
from semetric.pages.report.svg import Figure, sample
from semetric.pages.report.table_files import TableFiles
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
    digests: dict[str, str]
    promises: list[str]  # what the stored model says of itself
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

    @property
    def standings(self) -> Table:
        by_class = self.task == "classification"
        return standings_table(self.page.verdict, self.dataset, len(self.seeds), by_class)


def report_files(sections: list[Section], experiment: Experiment) -> tuple[str, dict[str, str]]:
    """The page, and its tables' files by name. The pictures take the room that is left."""
    album, table_files = Album(), TableFiles()
    text = render(
        "report",
        SCRIPTS,
        sections=sections,
        experiment=experiment,
        album=album,
        table_files=table_files,
        sample=sample,
        glossary=glossary,
        cards=CARDS,
        pictures=PICTURES,
    )
    pictures = as_json(album.pictures(MOST_BYTES - len(text.encode())))
    return text.replace(PICTURES, pictures), table_files.texts
