"""The bundled WordNet 3.0 nouns, read through nltk."""

import math
import re
import warnings
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader, WordNetError

from semetric.bundle import ROOT
from semetric.errors import InputError
from semetric.taxonomy.graph import Taxonomy

FOLDER = ROOT / "data" / "wordnet"
MAX_DEPTH = 19
OFFSET = re.compile(r"([nvars])(\d{8})", re.IGNORECASE)
SYNSET_NAME = re.compile(r".+\.([nvars])\.\d+", re.IGNORECASE)


class _NounReader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping to other WordNet versions, which needs a corpus that is not shipped."""


@cache
def nouns() -> WordNetCorpusReader:
    nltk.data.path.append(str(FOLDER))  # nltk reads only below its data path
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _NounReader(
            nltk.data.ZipFilePathPointer(str(FOLDER / "nouns.zip"), "wordnet/"), None
        )


def is_concept(text: str) -> bool:
    """Whether the text points at one synset, rather than being a plain name."""
    return bool(OFFSET.fullmatch(text) or SYNSET_NAME.fullmatch(text))


def synset(concept: str) -> Synset:
    match = OFFSET.fullmatch(concept) or SYNSET_NAME.fullmatch(concept)
    if not match:
        raise InputError(f"{concept!r} is not a concept: write it like bird.n.01 or n01503061")
    if match[1].lower() != "n":
        raise InputError(f"{concept!r} is not a noun, and only nouns have a taxonomy")
    if match.re is OFFSET:
        if int(match[2]) in _counts(None):
            return nouns().synset_from_pos_and_offset("n", int(match[2]))
    elif int(concept.rsplit(".", 1)[1]) > 0:
        try:
            return nouns().synset(concept.replace(" ", "_"))
        except WordNetError:
            pass
    raise InputError(f"{concept!r} is not in WordNet 3.0")


def candidates(label: str, within: Synset | None = None) -> list[Synset]:
    """The senses that a label may mean. Case, separators, numbering and plurals do not matter."""
    if is_concept(label):
        return [synset(label)]
    name = re.sub(r"^\d+[._\- ]+(?=\D)", "", label.strip().lower())
    words = [word for word in re.split(r"[\s_-]+", name) if word]
    spellings = [joiner.join(words) for joiner in ("_", "-", "")]
    senses = dict.fromkeys(s for spelling in spellings for s in nouns().synsets(spelling, "n"))
    return [sense for sense in senses if within is None or within in _with_ancestors(sense)]


def taxonomy_of(concepts: Sequence[str], ic: str | None = None) -> Taxonomy:
    classes = [synset(concept) for concept in concepts]
    synsets = {above.name(): above for own in classes for above in _with_ancestors(own)}
    pairs = [
        (name, parent and parent.name())
        for name in sorted(synsets)
        for parent in _parents(synsets[name]) or [None]
    ]
    taxonomy = Taxonomy.from_pairs(pairs, [own.name() for own in classes])
    counts = _counts(ic)
    # A concept that the corpus never saw would be infinitely informative: count it once.
    seen = [counts.get(synsets[name].offset()) or 1 for name in taxonomy.nodes]
    taxonomy.information = [math.log(seen[0] / count) for count in seen]
    taxonomy.max_depth = MAX_DEPTH
    return taxonomy


def _parents(sense: Synset) -> list[Any]:
    return sorted(sense.hypernyms() + sense.instance_hypernyms())


def _with_ancestors(sense: Synset) -> set[Synset]:
    return {sense}.union(*map(_with_ancestors, _parents(sense)))


@cache
def _counts(ic: str | None) -> dict[int, float]:
    """Corpus counts by noun offset."""
    file = Path(ic) if ic else zipfile.Path(FOLDER / "nouns.zip", "wordnet/ic-semcor-add1.dat")
    found = re.findall(rb"^(\d+)n (\d[\d.e+-]*)", file.read_bytes(), re.MULTILINE)
    counts = {int(offset): float(count) for offset, count in found}
    if not counts.get(nouns().synset("entity.n.01").offset()):
        raise InputError(f"{ic}: not an nltk information content file for WordNet 3.0")
    return counts
