"""The images that the experiment uses, and which of them must stay on one side of a split."""

import logging

from semetric.dataset.checks import leaks, require_usable
from semetric.dataset.data import readable
from semetric.dataset.keyword_tree import KeywordTree, words_in
from semetric.dataset.placement import read_hierarchy
from semetric.dataset.table import columns_of, table_of
from semetric.errors import listed, warn
from semetric.stages.images.artifacts import Listing, Manifest
from semetric.stages.images.inspection import Inspection
from semetric.storage.hdf5 import texts

ADVICE = "set `skip_unreadable: true`. `semetric check` lists them all."


def run(
    listing: Listing,
    inspections: list[Inspection],
    *,
    tasks: list[str],
    tested: bool,
    skip_unreadable: bool,
    keyword_taxonomy: str | None,
) -> Manifest:
    table = table_of(listing).assign(problem="").set_index("id")
    for shard in inspections:
        table.loc[shard.ids, "digest"], table.loc[shard.ids, "problem"] = (
            shard.digests,
            shard.problems,
        )
    skipped = sorted(filter(None, table["problem"]))
    logging.getLogger("semetric").info("\n".join(skipped))
    table = readable(table.reset_index(), skip_unreadable, ADVICE)
    require_usable(table, tasks, tested, "without the unreadable images")
    if found := leaks(table):
        warn(listed("the given split leaks:", found, 5))
    tree = KeywordTree.under(read_hierarchy(keyword_taxonomy))
    return Manifest(
        **vars(columns_of(table)),
        skipped=texts(skipped),
        leaks=texts(found),
        notices=listing.notices,
        imageless=listing.imageless,
        keyword_tree=tree.grown(words_in(table["tags"]), listing.keyword_parents),
    )
