"""An update against a fit on everything, on plankton with DINOv2: python benchmarks/updating.py"""

import time

import numpy as np
from sklearn.cluster import KMeans

import semetric
from described import SEEDS, Described, described, taxonomy_of
from semetric.splits import draw_validation
from semetric.tasks.model import Model
from semetric.tasks.update_comparison import comparison

FIRST_CLASSES, WRONG_LABELS, NAMED_GROUPS = 100, 50, 10


def fit(images: Described) -> Model:
    return semetric.fit(images.table, embeddings=images.embeddings, **taxonomy_of("plankton"))


def accuracy(model: Model, images: Described) -> float:
    return model.evaluate(images.table, embeddings=images.embeddings)["accuracy"]


def named_in_groups(images: Described) -> Described:
    """Each cluster gets its commonest label, as when whole groups are named unchecked."""
    clusters = KMeans(NAMED_GROUPS, n_init=1, random_state=0).fit_predict(images.vectors)
    labels = images.table["label"].groupby(clusters).transform(lambda own: own.mode()[0])
    return Described(images.table.assign(label=labels), images.vectors)


def measure(images: Described, seed: int) -> None:
    """The first fit lacks 21 classes and has 50 wrong labels. Two updates mend both."""
    rng = np.random.default_rng(seed)
    classes, y = np.unique(images.table["label"], return_inverse=True)
    is_test = draw_validation(y, images.table["group"].to_numpy(), 0.5, rng.random(len(y)))
    test, training = images[np.flatnonzero(is_test)], images[np.flatnonzero(~is_test)]
    early = rng.permutation(classes)[:FIRST_CLASSES]
    is_early = training.table["label"].isin(early).to_numpy()
    first, later = training[np.flatnonzero(is_early)], training[np.flatnonzero(~is_early)]
    wrong = first.table.sample(WRONG_LABELS, random_state=seed)
    mistakes = wrong["label"].map(lambda label: rng.choice(early[early != label]))
    labels = mistakes.combine_first(first.table["label"])
    old = fit(Described(first.table.assign(label=labels), first.vectors))

    times = [time.process_time()]
    corrected = old.update(wrong)
    times.append(time.process_time())
    updated = corrected.update(later.table, embeddings=later.embeddings)
    times.append(time.process_time())
    whole = fit(training)
    correcting, adding, fitting = np.diff([*times, time.process_time()])
    print(
        f"seed {seed}: updated {accuracy(updated, test):.1f}, fit on everything "
        f"{accuracy(whole, test):.1f}. Of that fit's CPU time, correcting takes "
        f"{correcting / fitting:.0%} and adding the classes {adding / fitting:.0%}"
    )
    grouped = named_in_groups(later)
    hasty = corrected.update(grouped.table, embeddings=grouped.embeddings)
    new = test[np.flatnonzero(~test.table["label"].isin(early))]
    for name, model in {"true labels": updated, "named in groups": hasty}.items():
        print(
            f"  {name}: promise {model.classifier.expected['accuracy']:.1f}, test images "
            f"{accuracy(model, test):.1f}, those of the new classes {accuracy(model, new):.1f}.",
            comparison(corrected, model, "", "")[0],
            flush=True,
        )


if __name__ == "__main__":
    plankton, _ = described("plankton")
    for own in SEEDS:
        measure(plankton, own)
