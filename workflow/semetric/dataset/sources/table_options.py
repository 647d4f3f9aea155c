"""The former place of `TableOptions`, until its importers have moved."""

from semetric.dataset.table_options import TableOptions

__all__ = ["TableOptions"]
