"""What the report's terms and names mean. docs/methods.md has the full definitions."""

import re
from collections.abc import Sequence

PAPERS = {
    "SNCA paper": (
        "Improving Image Distance Metric Learning by Embedding Semantic Relations, PCM 2012",
        "10.1007/978-3-642-34778-8_39",
    ),
    "LSDM paper": (
        "Image Annotation by Learning Label-Specific Distance Metrics, ICIAP 2013",
        "10.1007/978-3-642-41181-6_11",
    ),
}
SCORES = {
    "Accuracy": "The share of images that get the right class.",
    "Hierarchical cost": "The mean of 1 − lcs(truth, answer): 0 when right, small for a close "
    "relative, 1 for an unrelated class.",
    "Macro accuracy": "The mean of the classes' accuracies, so that a rare class counts in full.",
    "Top 5": "How often the truth is among the five likeliest classes.",
    "Mistake severity": "The hierarchical cost of the wrong answers alone.",
    "Ancestor height": "How many levels above the classes the truth and the answer meet.",
    "Calibration error": "The mean gap between confidence and accuracy, in points.",
    "Backed-off accuracy": "The accuracy when an unsure answer may be a broader concept, such as "
    "bird for cormorant.",
    "Specificity": "How much a backed-off answer says: 1 for a class, 0 for the root or an error.",
    "k": "How many neighbours vote. Blank for a method that takes none from the config.",
    "Validation": "The first seed's score on the training images that were set aside for choosing.",
    "Against": "A control: the same method with no semantics, with the classes shuffled in the "
    "taxonomy, or with no text of the labels.",
    "mAHP": "Mean average hierarchical precision: how related the results are to the query, as a "
    "share of the best possible order.",
    "Recall at 1": "How often the first result has the query's class.",
    "AUROC": "The chance that an image of an unseen class looks stranger than one of a known "
    "class. 50 is guessing.",
    "Known flagged": "The share of the known classes' images that are called unknown.",
    "New flagged": "The share of the unseen classes' images that are called unknown.",
    "Training": "How many training images have the label.",
    "True": "How many scored images have the label: its support.",
    "Predicted": "How many scored images were given the label.",
    "Both ways": "How many images of either class were taken for the other.",
    "This way": "How many images of the first class were taken for the second.",
    "The other way": "How many images of the second class were taken for the first.",
    "Precision": "The share of a label's predictions that are right. 0 if there are none.",
    "Recall": "The share of a label's images that are given it.",
    "P": "Precision, as a mean over keywords.",
    "R": "Recall, as a mean over keywords.",
    "F1": "The harmonic mean of precision and recall.",
    "N+": "How many keywords are rightly given at least once.",
    "P per image": "The share of an image's five tags that are right.",
    "R per image": "The share of an image's keywords that are among its five tags.",
    "Micro F1": "F1 with all keywords' counts pooled, so that frequent ones weigh most.",
    "Macro F1": "The mean of each keyword's own F1.",
    "AP": "Average precision: how well a keyword's chance ranks its images above the rest.",
    "mAP": "The mean of the keywords' average precisions.",
    "independent": "The protocol of stored models: an image's five tags depend on it alone.",
    "batch": "The protocol of 2PKNN's public code: each keyword's scores are divided by their "
    "maximum over the test set, so an image's tags depend on the other images.",
    "lcs": "How related two classes are, from 0 to 1: the depth of their deepest common ancestor, "
    "over the larger of their own depths.",
}
MEASURES = {
    "path": "1 / the nodes on the shortest path between the two classes.",
    "res": "Resnik: the information content of their most informative common ancestor.",
    "lch": "Leacock and Chodorow: −ln(nodes on the shortest path / twice the taxonomy's depth).",
    "lcs": SCORES["lcs"],
    "min-depth": "1 / the smaller of the two depths, which is what the paper prints for path.",
}
METHODS = {
    "classification": {
        "auto": "Kernel ridge onto codes of related classes, unless a rival is clearly better.",
        "knn": "The k nearest neighbours vote. Nothing is learned.",
        "nca": "Neighbourhood components analysis: a linear map that brings classmates near.",
        "lmnn": "Large margin nearest neighbours: a linear map that pushes other classes away.",
        "snca": "Semantic NCA: NCA with pairs weighted by the similarity measure in brackets.",
        "graded-nca": "NCA that pushes unrelated classes apart harder than related ones.",
        "semantic-linear": "Linear ridge onto codes of related classes; then neighbours vote.",
        "semantic-kernel": "Kernel ridge onto codes of related classes; then neighbours vote.",
        "probe": "A baseline: tuned logistic regression.",
        "svm": "A baseline: a tuned support vector machine with an RBF kernel.",
    },
    "annotation": {
        "auto": "Kernel ridge votes, two-pass votes or a blend, whichever validates best.",
        "jec": "Joint equal contribution: the nearest images' keywords, with no learning.",
        "gs": "Group sparsity: jec under weights learned with a group lasso.",
        "tagprop-ml": "TagProp: neighbours vote, under learned feature weights.",
        "tagprop-sigma-ml": "tagprop-ml with a sigmoid per keyword, which lifts rare ones.",
        "2pknn": "Two-pass kNN: the nearest images of every keyword vote. No metric is learned.",
        "2pknn-ml": "2pknn under one learned metric.",
        "lsdm": "Label-specific distance metrics: each keyword finds neighbours by its own metric.",
        "lsdm-base": "A control: lsdm's vote under the unlearned metric.",
        "lsdm-global": "A control: lsdm's vote under the one metric that it starts from.",
        "probe": "A baseline: tuned logistic regression for each keyword.",
    },
}


def terms_in(headings: Sequence[str]) -> dict[str, str]:
    """In each heading, the longest terms."""
    spelt = {term.lower(): term for term in sorted(SCORES, key=len, reverse=True)}
    pattern = rf"(?<!\w)({'|'.join(map(re.escape, spelt))})(?!\w)"
    found = [spelt[word] for word in re.findall(pattern, "\n".join(headings).lower())]
    return {term: SCORES[term] for term in found}


def about(task: str, name: str) -> str:
    """For a name as tables give it, such as "snca (lcs)"."""
    return METHODS[task].get(name.partition(" (")[0], "")
