"""WordNet's nouns: the senses of a name, and the taxonomy above them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from nltk.corpus.reader.wordnet import Synset, WordNetError

from semetric.errors import InputError
from semetric.taxonomy.corpus import member, nouns
from semetric.taxonomy.edges import Pair
from semetric.taxonomy.names import LEADING_OFFSET, OFFSET, SYNSET_NAME, WORDNET_ROOT, is_concept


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


def words_of(label: str) -> list[str]:
    """The label's words as WordNet spells them: lower case, with no accents or numbering."""
    letters = unicodedata.normalize("NFKD", label.strip().lower())
    name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\s_-]+", re.sub(r"^\d+[._\- ]+(?=\D)", "", name))


def spellings_of(words: Sequence[str]) -> list[str]:
    """Each way that WordNet may join the words: sea_lion, yo-yo, seahorse, hot-air_balloon."""
    spellings = [joiner.join(words) for joiner in ("_", "-", "")]
    for end in range(2, len(words)):
        spellings.append("_".join(["-".join(words[:end]), *words[end:]]))
        spellings.append("_".join([*words[:-end], "-".join(words[-end:])]))
    return list(dict.fromkeys(spellings))


def candidates(label: str, within: Synset | None = None) -> list[Synset]:
    """The senses that a label may mean. Case, separators, numbering and plurals do not matter."""
    if is_concept(label):
        return [synset(label)]
    if offset := LEADING_OFFSET.match(label):
        return [synset(offset[1])]
    spellings = spellings_of(words_of(label))
    senses = dict.fromkeys(s for spelling in spellings for s in nouns().synsets(spelling, "n"))
    return [sense for sense in senses if within is None or within in with_ancestors(sense)]


def names_of_senses(name: str) -> set[str]:
    """The synset names that a word or concept may mean. A wrong concept has none."""
    try:
        return {sense.name() for sense in candidates(name)}
    except InputError:
        return set()


def pairs_above(concepts: Sequence[str]) -> list[Pair]:
    """Each of these concepts and of their ancestors, with each of its parents."""
    placed = map(synset, (WORDNET_ROOT, *concepts))
    synsets = {above.name(): above for own in placed for above in with_ancestors(own)}
    return [
        (name, parent and parent.name())
        for name in sorted(synsets)
        for parent in _parents(synsets[name]) or [None]
    ]


def occurrences(concepts: Sequence[str], ic: str | None) -> dict[str, float]:
    """A concept that the corpus never saw would be infinitely informative: it counts once."""
    counts = _counts(ic)
    return {concept: counts.get(synset(concept).offset()) or 1 for concept in concepts}


def _parents(sense: Synset) -> list[Synset]:
    return sorted(sense.hypernyms() + sense.instance_hypernyms())


@cache
def with_ancestors(sense: Synset) -> frozenset[Synset]:
    return frozenset({sense}).union(*map(with_ancestors, _parents(sense)))


@cache
def _counts(ic: str | None) -> dict[int, float]:
    """Corpus counts by noun offset."""
    try:
        content = Path(ic).read_bytes() if ic else member("ic-semcor-add1.dat")
    except OSError as error:
        raise InputError(f"{ic}: {error.strerror}") from None
    found = re.findall(rb"^(\d+)n (\d[\d.e+-]*)", content, re.MULTILINE)
    counts = {int(offset): float(count) for offset, count in found}
    if not counts.get(nouns().synset(WORDNET_ROOT).offset()):
        raise InputError(f"{ic}: not an nltk information content file for WordNet 3.0")
    return counts
