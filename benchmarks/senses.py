"""How often a guessed WordNet sense is right, beside WordNet's first sense.

    python benchmarks/senses.py [TABLE...]

A table has the columns label and concept. The default ones, under data/, are model-labelled.
"""

import sys
from pathlib import Path

from semetric.bundle import ROOT
from semetric.dataset.taxonomy_files.concepts import read_concepts
from semetric.dataset.taxonomy_files.placement import place
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
from semetric.taxonomy.senses import options_for
from semetric.taxonomy.wordnet import synset


def report(table: Path) -> None:
    truth = {label: synset(name).name() for label, name in read_concepts(str(table))[0].items()}
    settled = place(read_taxonomy_source(), list(truth)).taxonomy_source
    guesses = settled.guessed
    right = sum(settled.concepts[label] == truth[label] for label in guesses)
    first = sum(
        sense.name() == truth[label] for label in guesses for sense in options_for(label).senses[:1]
    )
    print(
        f"{table.parent.name}/{table.name}: {len(truth)} labels, {len(guesses)} guesses. "
        f"Right: {right}. With the first sense: {first}"
    )
    for label, concept in truth.items():
        if settled.concepts[label] != concept:
            how = "guessed" if label in guesses else "its only sense is"
            print(f"  {label}: {how} {settled.concepts[label] or 'nothing'}, not {concept}")


if __name__ == "__main__":
    for path in sys.argv[1:] or [
        *sorted(ROOT.glob("data/concepts/*.csv")),
        *sorted(ROOT.glob("data/*/concepts.csv")),
    ]:
        report(Path(path))
