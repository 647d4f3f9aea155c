"""A model's answers as keywords in the photos' sidecars."""

from collections.abc import Sequence

from semetric.dataset.items import notice
from semetric.dataset.photo_metadata.keyword_names import as_in_photos
from semetric.dataset.photo_metadata.sidecar_writing import SidecarWriter
from semetric.errors import InputError, counted
from semetric.model.answers import Prediction
from semetric.model.classifier import Classifier
from semetric.tasks.model import Model
from semetric.taxonomy.graph import ADDED_ROOT


class PhotoTagging:
    """Writes a tagger's `keywords` and a classifier's `label`, each under its ancestors.

    Where it is `cautious`, `concept` replaces the label, and an unknown image gets neither.
    """

    def __init__(self, model: Model, name: str | None, cautious: bool) -> None:
        self.model, self.writer, self.cautious = model, SidecarWriter(name), cautious
        self.concepts = _concept_lineages(model.classifier) if model.classifier and cautious else {}
        self.written = self.unchanged = self.unanswered = 0
        self.strange: list[str] = []
        self.emptied: list[str] = []
        self.problems: list[str] = []

    def add(self, path: str, answer: Prediction) -> None:
        keywords = self._keywords(answer) if self.model.tagger else None
        classes = self._class(answer) if self.model.classifier else None
        try:
            is_new = self.writer.add(path, keywords, classes)
        except InputError as error:
            self.problems.append(str(error))
            return
        if not keywords and not classes:
            self.unanswered += 1
            self.emptied += [path] * is_new
            return
        self.written += is_new
        self.unchanged += not is_new
        if is_new and answer.unknown:
            self.strange.append(path)

    def summary(self) -> str:
        return (
            f"Added keywords to {counted(self.written, 'sidecar')}. Nothing new for "
            f"{counted(self.unchanged, 'photo')}, and nothing sure for {self.unanswered}."
        )

    def notices(self) -> list[str]:
        doubt = "unlike the training images, whose new keywords are worth a look"
        emptied = "with nothing sure, whose earlier predictions were taken back"
        return [
            *notice(self.strange, "photo", doubt),
            *notice(self.emptied, "photo", emptied),
            *self.writer.notices(),
        ]

    def _class(self, answer: Prediction) -> list[Sequence[str]]:
        if not self.cautious:
            # Where labels share a concept, the lineage ends on that concept.
            is_own = answer.lineage[-1:] == (answer.label,)
            return [answer.lineage if is_own else (*answer.lineage, answer.label)]
        concept = str(answer.concept)
        line = self.concepts.get(concept, (concept,))
        return [line] if line and not answer.unknown else []

    def _keywords(self, answer: Prediction) -> list[Sequence[str]]:
        assert self.model.tagger
        paths = self.model.tagger.problem.tree.paths
        return [as_in_photos(path) for word in answer.keywords or () for path in paths(word)]


def _concept_lineages(classifier: Classifier) -> dict[str, tuple[str, ...]]:
    """The root has none, since it means "don't know"."""
    names = classifier.taxonomy.plain_names(classifier.classes.labels.tolist())
    found: dict[str, tuple[str, ...]] = {}
    for nodes in classifier.taxonomy.lineages():
        line = tuple(names[node] for node in nodes if names[node] != ADDED_ROOT)
        found |= {name: line[: depth + 1] for depth, name in enumerate(line)}
    return found | {names[0]: ()}
