"""The images that the experiment uses, and which of them must stay on one side of a split."""

import logging

import numpy as np

from semetric.dataset.checks import leaks, require_usable
from semetric.dataset.columns import Columns
from semetric.dataset.data import readable
from semetric.dataset.table import columns_of, table_of
from semetric.dataset.taxonomy_files.choice import chosen_taxonomy
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.errors import InputError, listed, warn
from semetric.stages.images.artifacts import DatasetListing, Manifest
from semetric.stages.images.inspected import Inspection
from semetric.stages.images.listings import ListingFiles, read_listing
from semetric.stages.job import Job
from semetric.storage.hdf5 import texts

ADVICE = "set `skip_unreadable: true`. `semetric check` lists them all."


def run(
    inspections: list[Inspection],
    *,
    job: Job,
    dataset: str,
    version: str,
    tasks: list[str],
    tested: bool,
    skip_unreadable: bool,
    keyword_taxonomy: dict[str, str | None],
) -> Manifest:
    listing = read_listing(ListingFiles(job.listings, dataset).whole, DatasetListing, version)
    if listing.problem:
        raise InputError(listing.problem)
    warn(*listing.notices)
    items = Columns.of(**listing.columns)
    problems = np.full(len(items), "", object)
    for shard in inspections:
        rows = np.searchsorted(items.ids, shard.ids)
        items.digests[rows], items.shots[rows] = shard.digests, shard.shots
        problems[rows] = shard.problems
    broken = problems != ""
    problems[broken] = items.paths[broken] + ": " + problems[broken]
    table = table_of(items)
    if skipped := sorted(problems[broken]):
        logging.getLogger("semetric").info("\n".join(skipped))
        table = readable(table.assign(problem=problems), skip_unreadable, ADVICE)
        require_usable(table, tasks, tested, "without the unreadable images")
    if found := leaks(table):
        warn(listed("the given split leaks:", found, 5))
    tree = KeywordTaxonomy.under(
        chosen_taxonomy(listing.layout.taxonomy_source, (), **keyword_taxonomy)
    )
    return Manifest(
        **vars(columns_of(table)),
        skipped=texts(skipped),
        leaks=texts(found),
        notices=listing.notices,
        imageless=listing.imageless,
        keyword_tree=tree.grown(words_in(table["tags"]), listing.keyword_parents),
        layout=listing.layout,
    )
