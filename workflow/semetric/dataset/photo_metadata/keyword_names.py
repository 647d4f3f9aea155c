"""Names that keep apart one word in two places of a hierarchy, such as a fruit and a colour."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from semetric.dataset.keywords import Lineage


def names_for(
    lineages: Iterable[Lineage], known_parents: Collection[tuple[str, str]] = ()
) -> dict[Lineage, str]:
    """For these keywords and their ancestors. Those in a model's `known_parents` keep theirs."""
    lineages = set(lineages)
    places = {own[:end] for own in lineages if len(own) > 1 for end in range(1, len(own) + 1)}
    places_of = defaultdict(list)
    for place in places:
        places_of[place[-1]].append(place)
    known = set(known_parents)
    placed = {child for child, _ in known}
    names: dict[Lineage, str] = {}
    for place in sorted(places | lineages, key=len):
        word, qualified = place[-1], place[-1] + _qualifier(place[:-1])
        if len(place) == 1 or (word, names[place[:-1]]) in known:
            names[place] = word
        elif len(places_of[word]) > 1 or placed & {word, qualified}:
            names[place] = qualified
        else:
            names[place] = word
    return names


def as_in_photos(names: Sequence[str]) -> Lineage:
    """Undo `names_for` along a path from the root."""
    words: list[str] = []
    for name in names:
        words.append(name.removesuffix(_qualifier(words)))
    return tuple(words)


def _qualifier(ancestors: Sequence[str]) -> str:
    return f" ({' > '.join(ancestors)})"
