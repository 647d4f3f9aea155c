"""Write how well each method noticed the classes that it never saw."""

from collections.abc import Mapping

from semetric.evaluation.search_comparisons import OfMethod, unknown_runs
from semetric.evaluation.unknowns import Unknowns
from semetric.grid import Grid
from semetric.pages.report.search_tables import unknowns_table
from semetric.pages.report.tables import in_all_forms
from semetric.stages.job import Texts


def run(unknowns: Mapping[OfMethod, Unknowns], *, grid: Grid) -> Texts:
    rows = unknown_runs(unknowns)
    return Texts(in_all_forms(rows, [unknowns_table(rows, name) for name in grid.datasets]))
