"""A classifier."""

from semetric.classification.filing import LeftOutAnswers
from semetric.classification.recipe import Optimiser, Recipe
from semetric.classification.space import Notes
from semetric.classification.voting import Voter
from semetric.learners.projection import Projection
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.model.formats.entries import Entries, in_order, numbered
from semetric.model.formats.training_set import (
    NOVELTY,
    TAXONOMY_SOURCE,
    training_content,
    training_from,
)
from semetric.model.label_texts import LabelText
from semetric.storage.hdf5 import Content
from semetric.taxonomy.graph import Taxonomy

LABEL_TEXT = Entries(LabelText, "feature prompts vectors")
LEFT_OUT_ANSWERS = Entries(LeftOutAnswers, "rows links answers confidences right mix")
NOTES = Entries(Notes, "settings stop_reason solver objective_trace held_out_trace")
OPTIMISER = Entries(Optimiser, "alpha max_iter solver")
PROJECTION = Entries(
    Projection, "mean matrix root unit landmarks gamma readout offset scale supports"
)
RECIPE = Entries(Recipe, "method measure k decision pca backoff balance seed")
TAXONOMY = Entries(Taxonomy, "nodes parents classes information max_depth")
VOTER = Entries(
    Voter,
    "reference y prototypes cost k decision sharpness by_outputs error_weight balance least_share",
)


def classifier_content(classifier: Classifier, folder: str) -> Content:
    return {
        "recipe": RECIPE.of(classifier.recipe),
        "optimiser": OPTIMISER.of(classifier.recipe.training),
        "training": training_content(classifier.training, folder),
        "labels": classifier.classes.labels,
        "taxonomy": TAXONOMY.of(classifier.taxonomy),
        "hierarchy": TAXONOMY_SOURCE.of(classifier.classes.taxonomy_source),
        "notices": classifier.classes.notices,
        "descriptions": classifier.classes.descriptions,
        "trained": classifier.trained,
        "fusion": numbered(map(PROJECTION.of, classifier.fusion)),
        "text": LABEL_TEXT.of(classifier.text),
        "novelty": NOVELTY.of(classifier.novelty),
        "projections": numbered(map(PROJECTION.of, classifier.steps)),
        "voter": VOTER.of(classifier.voter),
        "backoff": {"validated": classifier.validated, "images": classifier.validation_size},
        "notes": NOTES.of(classifier.notes),
        "tuned_on": classifier.tuned_on,
        "expected": classifier.expected,
        "rests_apart": classifier.rests_apart,
        "left_out_answers": LEFT_OUT_ANSWERS.of(classifier.left_out_answers),
    }


def classifier_from(stored: Content, folder: str) -> Classifier:
    taxonomy, taxonomy_source = (
        TAXONOMY.read(stored["taxonomy"]),
        TAXONOMY_SOURCE.optional(stored["hierarchy"]),
    )
    return Classifier(
        recipe=RECIPE.read(stored["recipe"], training=OPTIMISER.read(stored["optimiser"])),
        training=training_from(stored["training"], folder),
        classes=Classes(
            stored["labels"], taxonomy, taxonomy_source, stored["notices"], stored["descriptions"]
        ),
        trained=stored["trained"],
        fusion=[PROJECTION.read(part) for part in in_order(stored["fusion"])],
        text=LABEL_TEXT.optional(stored["text"]),
        novelty=NOVELTY.optional(stored["novelty"]),
        steps=[PROJECTION.read(step) for step in in_order(stored["projections"])],
        voter=VOTER.read(stored["voter"]),
        validated=stored["backoff"]["validated"],
        validation_size=stored["backoff"]["images"],
        notes=NOTES.read(stored["notes"]),
        tuned_on=stored["tuned_on"],
        expected=stored["expected"],
        rests_apart=stored.get("rests_apart", False),  # these two came with format 4
        left_out_answers=LEFT_OUT_ANSWERS.optional(stored.get("left_out_answers")),
    )
