"""A tagger."""

from typing import TYPE_CHECKING

from semetric.annotation.settings import Lsdm, TaggerRecipe
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.storage.hdf5 import Content

if TYPE_CHECKING:  # a classifier need not load numba
    from semetric.model.tagger import Tagger

from semetric.model.formats.entries import Entries
from semetric.model.formats.training_set import (
    NOVELTY,
    TAXONOMY_SOURCE,
    training_content,
    training_from,
)

LSDM = Entries(Lsdm, "start pairs shrink_u shrink_v equal_scale")
TAGGER_RECIPE = Entries(TaggerRecipe, "method root k1 ratio subsample seed")


def tagger_content(tagger: "Tagger", folder: str) -> Content:
    problem = tagger.problem
    return {
        "recipe": TAGGER_RECIPE.of(problem.recipe),
        "lsdm": LSDM.of(problem.recipe.lsdm),
        "training": training_content(problem.training, folder),
        "labels": tagger.labels,
        "parents": problem.tree.parents,
        "hierarchy": TAXONOMY_SOURCE.of(problem.tree.taxonomy_source),
        "roots": problem.roots,
        "scales": problem.scales,
        "state": tagger.state,
        "novelty": NOVELTY.of(tagger.novelty),
        "tuned_on": tagger.tuned_on,
        "expected": tagger.expected,
    }


def tagger_from(stored: Content, folder: str) -> "Tagger":
    from semetric.model.tagger import Tagger
    from semetric.model.tagging_problem import TaggingProblem

    parents = [(child, parent) for child, parent in stored["parents"]]
    problem = TaggingProblem(
        training=training_from(stored["training"], folder),
        tree=KeywordTaxonomy(parents, TAXONOMY_SOURCE.optional(stored["hierarchy"])),
        recipe=TAGGER_RECIPE.read(stored["recipe"], lsdm=LSDM.read(stored["lsdm"])),
        vocabulary=stored["labels"].tolist(),
        roots=stored["roots"],
        scales=stored["scales"],
    )
    return Tagger(
        problem,
        stored["state"],
        stored["tuned_on"],
        NOVELTY.optional(stored["novelty"]),
        stored["expected"],
    )
