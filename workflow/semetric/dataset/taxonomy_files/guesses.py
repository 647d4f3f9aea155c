"""From labels to WordNet concepts, with no silent guess."""

from collections.abc import Collection, Mapping, Sequence

from nltk.corpus.reader.wordnet import Synset

from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files.concepts import NO_CONCEPT, Choice
from semetric.errors import InputError, listed, named
from semetric.taxonomy import wordnet
from semetric.taxonomy.names import is_concept, loosely
from semetric.taxonomy.senses import Options, options_for, ranked

GLOSS_LETTERS = 60
MOST_RIVALS = 3
MOST_ERRORS = 40


def choose_concepts(
    labels: Sequence[str], concepts: Mapping[str, str], guessed: Collection[str], within: str
) -> list[Choice]:
    """Each label's concept: the one given in `concepts`, or else its likeliest sense."""
    try:
        scope = wordnet.synset(within) if within else None
    except InputError as error:
        raise InputError(f"within: {error}") from None
    given = {same_text(label): concept for label, concept in concepts.items()}
    marked = set(map(same_text, guessed))
    options, problems = [], []
    for label in map(same_text, labels):
        try:
            options.append(_options(label, given.get(label), label in marked, scope))
        except InputError as error:
            problems.append(f"{label!r}: {error}")
    if problems:
        raise InputError(listed("these labels have a wrong concept:", problems, MOST_ERRORS))

    choices = []
    for label, found, senses in zip(labels, options, ranked(options), strict=True):
        if same_text(label) in marked:
            is_guess = True
            senses += [sense for sense in options_for(label, scope).senses if sense not in senses]
        else:
            is_guess = not found.certain and given.get(same_text(label)) != ""
        concept = senses[0].name() if found.senses else ""
        choices.append(Choice(label, concept, is_guess, list(map(_glossed, senses))))
    return choices


def _options(label: str, given: str | None, marked: bool, scope: Synset | None) -> Options:
    if given is None:
        return options_for(label, scope)
    if not given:
        return Options([])
    senses = wordnet.candidates(given, scope)
    if not senses:
        place = f"under {scope.name()}" if scope else "in WordNet"
        raise InputError(f"{given!r} has no sense {place}. {NO_CONCEPT} puts it under the root")
    # A guess made before `within` was set must not overrule it.
    outside = scope is not None and scope not in wordnet.with_ancestors(senses[0])
    if marked and outside and not is_concept(label):
        return options_for(label, scope)
    return Options(senses, given)


def _glossed(sense: Synset) -> str:
    return f"{sense.name()}: {sense.definition()[:GLOSS_LETTERS].strip()}"


def notices_of(choices: Sequence[Choice], concepts: Mapping[str, str], within: str) -> list[str]:
    notices = []
    if guesses := [_guess_line(choice) for choice in choices if choice.guessed and choice.concept]:
        heading = "these labels' senses are guesses; a `concepts` file or `within` settles them:"
        notices.append(listed(heading, guesses))
    if unknown := [choice.label for choice in choices if choice.guessed and not choice.concept]:
        notices.append(
            f"WordNet has no sense{f' within {within}' if within else ''} for these labels, so "
            f"they go under the root, related to no other: {named(unknown, len(unknown))}. "
            "A `concepts` file places them; `taxonomy: flat` does without WordNet"
        )
    labels, given = {same_text(c.label) for c in choices}, set(map(same_text, concepts))
    without = set(map(loosely, labels - given))
    if near := sorted(name for name in given - labels if loosely(name) in without):
        notices.append(f"the concepts given for {named(near)} are unused: the labels differ")
    return notices


def _guess_line(choice: Choice) -> str:
    taken, *rivals = choice.candidates
    shown = " | ".join(rivals[:MOST_RIVALS])
    more = f" | and {len(rivals) - MOST_RIVALS} more" if len(rivals) > MOST_RIVALS else ""
    return f"{choice.label!r} is taken for {taken}" + (f". Rivals: {shown}{more}" if shown else "")
