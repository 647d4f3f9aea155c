"""The manifest, one split and the fused features, as annotation stages see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semetric.annotation.annotator import Lesson
from semetric.annotation.corpus import Corpus, Images, feature_scales, prepared
from semetric.annotation.pairs import Neighbourhoods
from semetric.errors import InputError
from semetric.stages.job import Job


@dataclass
class Tagged:
    job: Job
    ids: np.ndarray
    test: np.ndarray
    held_out: np.ndarray  # of the training images
    vocabulary: list[str]  # the training images' labels
    corpus: Corpus
    queries: Images
    roots: list[bool]

    @classmethod
    def of(cls, job: Job) -> "Tagged":
        manifest = job.read("manifest", "ids", "tags", "links")
        split = job.read("split", "test", "held_out")
        test = split["test"]
        if not split["held_out"].any():
            raise InputError("no training image is left to validate on: are all in one group?")
        training, queries, kinds, roots = [], [], [], []
        for name in job["features"]:
            stored = job.read("features", "vectors", "descriptor", feature=name)
            vectors = stored["vectors"]
            roots.append(bool(job["root"] and vectors[~test].min() >= 0))
            training.append(prepared(vectors[~test], roots[-1]))
            queries.append(prepared(vectors[test], roots[-1]))
            kinds.append(stored["descriptor"]["distance"])
        tags = manifest["tags"][~test]
        vocabulary = words_in(tags)
        if not vocabulary:
            raise InputError("no training image has a label")
        images = Images(training, manifest["links"][~test], np.arange(len(tags)))
        corpus = Corpus(
            images, indicators(tags, vocabulary), kinds, feature_scales(training, kinds)
        )
        held_out = split["held_out"][~test]
        return cls(job, manifest["ids"], test, held_out, vocabulary, corpus, Images(queries), roots)

    def lesson(self, kind: str = "neighbourhoods") -> Lesson:
        stored = self.job.read(kind)
        found = Neighbourhoods(**stored["found"])
        return Lesson(
            self.corpus[stored["rows"]], found, self.job.rng("lesson"), self.job.parameters
        )


def words_in(tags: Sequence[str]) -> list[str]:
    return sorted({word for joined in tags for word in joined.split("|")} - {""})


def indicators(tags: Sequence[str], vocabulary: Sequence[str]) -> np.ndarray:
    column = {word: position for position, word in enumerate(vocabulary)}
    mask = np.zeros((len(tags), len(vocabulary)), bool)
    for row, joined in enumerate(tags):
        mask[row, [column[word] for word in joined.split("|") if word]] = True
    return mask
