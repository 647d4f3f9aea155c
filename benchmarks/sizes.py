"""Whether more pixels pay: python benchmarks/sizes.py DATASET PIXELS...

It scores `fit`'s default on the training images alone. Every size leaves out the same groups of
look-alikes, which are those of the first.
"""

import sys

import semetric
from described import halves, taxonomy_of
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier

if __name__ == "__main__":
    dataset, alike = sys.argv[1], None
    for size in map(int, sys.argv[2:]):
        own = semetric.fit(halves(dataset)[0], size=size, **taxonomy_of(dataset)).classifier
        problem = ClassificationProblem(own.training, own.classes, own.recipe, alike=alike)
        alike, expected = problem.look_alikes, Classifier.fit(problem).expected
        print(f"{size} pixels: {expected['accuracy_apart']:.1f} with look-alikes left out")
