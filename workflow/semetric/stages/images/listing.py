"""List a dataset's images and labels, before any image is opened."""

from semetric.dataset.checks import require_usable
from semetric.dataset.listing import Source, list_items
from semetric.dataset.table import as_table, columns_of
from semetric.errors import warn
from semetric.stages.images.artifacts import Listing


def run(*, dataset: str, source: Source, tasks: list[str], tested: bool) -> Listing:
    found = list_items(source)
    table = as_table([item for item in found.items if not item.remove])
    require_usable(table, tasks, tested, f"dataset {dataset}")
    warn(*found.notices)
    columns = vars(columns_of(table))
    return Listing(
        **columns,
        notices=found.notices,
        imageless=found.imageless,
        keyword_parents=found.keyword_parents,
    )
