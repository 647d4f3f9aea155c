"""What a set of labelled images must satisfy, and what is worth a warning."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from semetric.dataset.listing import Item
from semetric.dataset.spreadsheets import look_alikes
from semetric.errors import counted, named

FEWEST_TO_ANNOTATE = 10


def task_problems(items: Sequence[Item], tasks: Sequence[str]) -> list[str]:
    """Reasons why these images cannot serve the tasks."""
    if not items:
        return ["no images"]
    problems = []
    training = [item for item in items if item.split != "test"]
    if items[0].split and len(training) == len(items):
        problems.append("no test images: mark some rows test, or remove the split column")
    if not any(item.split in ("", "train") for item in items):
        return [*problems, "no training images: mark some rows train"]
    if "classification" in tasks:
        unlabelled = [item.id for item in items if not item.label]
        classes = sorted({item.label for item in training})
        if len(unlabelled) == len(items):
            problems.append("classification needs class folders or a label column")
        elif unlabelled:
            problems.append(f"no label for {named(unlabelled, 5)}")
        elif len(classes) < 2:
            problems.append(f"only one class to train on ({named(classes)}); two are needed")
    if "annotation" in tasks:
        if len({tag for item in training for tag in item.tags}) < 2:
            problems.append("annotation needs a labels column (a|b|c) with two or more keywords")
        elif len(training) < FEWEST_TO_ANNOTATE:
            problems.append(f"annotation needs {FEWEST_TO_ANNOTATE} or more training images")
    return problems


def class_notices(labels: Sequence[str], is_test: Sequence[bool], ks: Sequence[int]) -> list[str]:
    """Classes that kNN cannot do justice to."""
    training = Counter(label for label, test in zip(labels, is_test, strict=True) if not test)
    sizes, notices = Counter(labels), []
    if single := sorted(label for label, size in sizes.items() if size == 1):
        notices.append(f"classes with one image: {named(single)}")
    if unseen := sorted(sizes.keys() - training.keys()):
        notices.append(f"classes without a training image, never predicted: {named(unseen)}")
    if ks and (small := sorted(label for label, size in training.items() if size < max(ks))):
        notices.append(f"classes with fewer training images than k = {max(ks)}: {named(small)}")
    for k in (k for k in ks if k > training.total()):
        notices.append(f"k = {k} is above the {training.total()} training images, so all vote")
    return notices + _spelling_notices(sizes)


def tag_notices(tags: Sequence[Sequence[str]], is_test: Sequence[bool]) -> list[str]:
    training: Counter[str] = Counter()
    test: Counter[str] = Counter()
    for words, in_test in zip(tags, is_test, strict=True):
        (test if in_test else training).update(words)
    untagged = sum(not words for words in tags)
    notices = [f"{counted(untagged, 'image')} without a label"] if untagged else []
    for what, words in {
        "with one training image": [word for word, count in training.items() if count == 1],
        "missing from the training split": list(test.keys() - training.keys()),
        "missing from the test split": list(training.keys() - test.keys()),
    }.items():
        if words:
            notices.append(f"{counted(len(words), 'label')} {what}: {named(sorted(words), 8)}")
    return notices + _spelling_notices(training + test)


def _spelling_notices(labels: Iterable[str]) -> list[str]:
    alike = [" / ".join(spellings) for spellings in look_alikes(labels)]
    return [f"labels that look alike but count as different: {named(alike)}"] if alike else []


def leaks(items: Sequence[Item], digests: dict[str, str]) -> list[str]:
    """Identical pictures, and groups, that a given split puts on both sides."""
    alike = defaultdict(list)
    for item in items:
        if digest := digests.get(item.id):
            alike["the same picture", digest].append(item)
        if item.group:
            alike[f"the group {item.group!r}", ""].append(item)
    return [
        f"{what} is in both training and test: {named([item.id for item in members], 4)}"
        for (what, _), members in alike.items()
        if len({item.split == "test" for item in members}) == 2
    ]


def linked_groups(items: Sequence[Item], digests: dict[str, str]) -> list[int]:
    """A number per image, shared by images that a group or an identical picture links."""
    leader = list(range(len(items)))

    def find(row: int) -> int:
        while leader[row] != row:
            leader[row] = row = leader[leader[row]]
        return row

    first_with: dict[tuple[str, str], int] = {}
    for row, item in enumerate(items):
        for key in ("group", item.group), ("picture", digests.get(item.id, "")):
            if key[1]:
                leader[find(row)] = find(first_with.setdefault(key, row))
    return [find(row) for row in range(len(items))]
