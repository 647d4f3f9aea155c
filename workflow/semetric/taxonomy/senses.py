"""The sense that an image's label most likely has."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from nltk.corpus.reader.wordnet import Synset

from semetric.taxonomy.corpus import member, nouns
from semetric.taxonomy.wordnet import candidates, spellings_of, synset, with_ancestors, words_of

# By lexicographer file. People come second, since many an animal's name is also a nickname.
OFTEN_PICTURED = {"animal", "artifact", "food", "object", "plant", "Tops"}
SOMETIMES_PICTURED = {"body", "location", "person", "phenomenon", "substance"}
COMMON_SENSE_WEIGHT = 0.5
ENOUGH_RELATIVES = 3
ROUNDS = 3
# After another word, these say what the picture shows of it: cougar_body, car_side.
VIEWS = {"back", "body", "face", "front", "head", "rear", "side", "top", "view"}
MOST_WORDS = 8


@dataclass(frozen=True)
class Options:
    """What one name may mean."""

    senses: list[Synset]  # in WordNet's order
    words: str = ""  # those that have these senses
    partial: bool = False  # WordNet lacks the whole name

    @property
    def certain(self) -> bool:
        return len(self.senses) == 1 and not self.partial


def options_for(name: str, within: Synset | None = None) -> Options:
    """The senses of the name or, failing that, of the first of its parts to have any."""
    # A class number is a noun too, but says nothing of what the class shows.
    if within is None and not any(letter.isalpha() for letter in name):
        return Options([])
    if senses := candidates(name, within):
        return Options(senses, name)
    for part in _parts(name):
        if senses := candidates(part, within):
            return Options(senses, part, partial=True)
    return Options([])


def _parts(name: str) -> Iterator[str]:
    """Runs of words: those that end last come first, as a compound's head does, then the long."""
    for phrase in re.split(r"[(,;/]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)):
        words = re.findall(r"[a-z][a-z']*", " ".join(words_of(phrase)))[-MOST_WORDS:]
        ends = sorted(range(len(words), 0, -1), key=lambda end: words[end - 1] in VIEWS)
        runs = (" ".join(words[start:end]) for end in ends for start in range(end))
        yield from (run for run in runs if len(run) > 2)


def ranked(labels: Sequence[Options]) -> list[list[Synset]]:
    """Each label's senses, the likeliest first. The order of the labels does not matter."""
    priors = [
        {sense: _pictured(sense) + _common(sense, label.words) for sense in label.senses}
        if len(label.senses) > 1
        else dict.fromkeys(label.senses, 0.0)
        for label in labels
    ]
    scores = priors
    for _ in range(ROUNDS):
        votes = [_votes(score) for score in scores]
        total: dict[Synset, float] = defaultdict(float)
        for vote in votes:
            for concept, share in vote.items():
                total[concept] += share
        others = max(sum(map(bool, votes)) - 1, 1)
        scores = [
            # Rounded, so that the order of a sum cannot break a tie.
            {s: round(prior[s] + _close(s, total, own, others), 9) for s in prior}
            for prior, own in zip(priors, votes, strict=True)
        ]
    return [sorted(score, key=score.__getitem__, reverse=True) for score in scores]


def _pictured(sense: Synset) -> float:
    # A genus is filed with the animals or plants, yet is an abstraction.
    if synset("physical_entity.n.01") not in with_ancestors(sense):
        return 0
    file = sense.lexname().removeprefix("noun.")
    weight = 1 if file in OFTEN_PICTURED else 0.6 if file in SOMETIMES_PICTURED else 0
    return weight / 2 if sense.instance_hypernyms() else weight


def _common(sense: Synset, name: str) -> float:
    """WordNet orders by frequency only those senses of a word that its corpus has seen."""
    for spelling in spellings_of(words_of(name)):
        seen = _seen_senses().get(nouns().morphy(spelling, "n"), [])
        if sense.offset() in seen:
            return COMMON_SENSE_WEIGHT / (1 + seen.index(sense.offset()))
    return 0


@cache
def _seen_senses() -> dict[str, list[int]]:
    """nltk's reader skips this count, which stands before the offsets in a line of the index."""
    line = re.compile(r"^(\S+) n .* ([1-9]\d?)((?: \d{8})+) *$", re.MULTILINE)
    return {
        word: [int(offset) for offset in offsets.split()[: int(count)]]
        for word, count, offsets in line.findall(member("index.noun").decode())
    }


def _votes(scores: dict[Synset, float]) -> dict[Synset, float]:
    """One label's weight on each concept above its best sense. Tied senses share it."""
    best = [sense for sense, score in scores.items() if score == max(scores.values())]
    votes: dict[Synset, float] = defaultdict(float)
    for sense in best:
        for concept in with_ancestors(sense):
            votes[concept] += 1 / len(best)
    return votes


def _close(
    sense: Synset, total: dict[Synset, float], own: dict[Synset, float], others: int
) -> float:
    """How much of its lineage the sense shares with a few other labels, plus with all of them."""
    sharing = [total.get(above, 0) - own.get(above, 0) for above in with_ancestors(sense)]
    few = min(ENOUGH_RELATIVES, others)
    return sum(min(count / few, 1) + count / others for count in sharing) / len(sharing)
