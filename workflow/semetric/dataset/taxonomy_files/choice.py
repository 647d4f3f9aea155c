"""Which taxonomy counts, where both the user and the data name one."""

from collections.abc import Sequence

from semetric.dataset.taxonomy_files.source import TaxonomySource, read_taxonomy_source
from semetric.errors import InputError


def chosen_taxonomy(
    listed: TaxonomySource | None,
    ranks: Sequence[str] = (),
    taxonomy: str | None = None,
    concepts: str | None = None,
    within: str | None = None,
    ic: str | None = None,
) -> TaxonomySource:
    """The one that a table brings along (`listed`) counts unless the user names another."""
    is_named = bool(taxonomy or concepts or within or ic)
    if ranks and is_named:
        raise InputError("ranks give the taxonomy, so leave out taxonomy, concepts and within")
    if listed and not is_named:
        return listed
    return read_taxonomy_source(taxonomy, concepts, within, ic)
