"""Train one annotator, tag the test images under both protocols, and score the tags."""

from typing import Any

import numpy as np

from semetric.annotation.annotator import Annotator
from semetric.annotation.protocols import batch_scores
from semetric.annotation.scores import annotation_scores, as_mask, top_tags
from semetric.dataset.checks import tag_notices
from semetric.registry import load
from semetric.stages.job import Job, log
from semetric.stages.tagged import Tagged, indicators, words_in
from semetric.storage.hdf5 import texts

EXAMPLES = 6
EXAMPLE_NEIGHBOURS = 4


def run(job: Job) -> None:
    data, all_tags = Tagged.of(job), job.read("manifest", "tags")["tags"]
    for notice in tag_notices([words_in([joined]) for joined in all_tags], data.test.tolist()):
        log.info(notice)
    annotator: Annotator = load(job["annotator"])(data.corpus, _learned_before(job))
    validation = annotator.train(data.lesson(), data.held_out)
    scores = annotator.scores(data.queries)
    independent, confidence = annotator.tags(scores)
    tags = {"independent": independent, "batch": top_tags(batch_scores(scores))}

    # Test labels are first read here. Those that training lacks count, with a recall of 0.
    unseen = sorted({*words_in(all_tags[data.test])} - {*data.vocabulary})
    truth = indicators(all_tags[data.test], data.vocabulary + unseen)
    results = {
        name: annotation_scores(truth, as_mask(t, truth.shape[1])) for name, t in tags.items()
    }
    log.info("validation %s\ntest %s", validation, results)
    content = {
        "ids": data.ids[data.test],
        "labels": texts(data.vocabulary + unseen),
        "frequencies": np.pad(data.corpus.labels.sum(axis=0), (0, len(unseen))),
        "truth": truth,
        "tags": tags,
        "confidence": confidence,
        "scores": results,
        "validation": validation,
        "state": annotator.state,
        "examples": _examples(annotator, data, job.rng("examples")),
    }
    job.write("annotations", content)


def _learned_before(job: Job) -> dict[str, Any]:
    """The weights that earlier stages learned for this method."""
    state = job.read("global_metric", "weights")["weights"] if job.find("global_metric") else {}
    if shards := [shard for shard in job.read_all("label_metrics") if len(shard["columns"])]:
        order = np.argsort(np.concatenate([shard["columns"] for shard in shards]))
        for name in "uvb":
            state[f"label_{name}"] = np.concatenate([shard[name] for shard in shards])[order]
    return state


def _examples(annotator: Annotator, data: Tagged, rng: np.random.Generator) -> list[dict[str, Any]]:
    """For the paper's Figure 1: a few test images, their neighbours, and each label's distance."""
    examples = []
    for query in rng.permutation(len(data.queries))[:EXAMPLES]:
        image, neighbours = data.queries[query : query + 1], []
        for row in annotator.neighbours(image, EXAMPLE_NEIGHBOURS)[0]:
            words = [data.vocabulary[label] for label in np.flatnonzero(data.corpus.labels[row])]
            distances = dict(
                zip(words, annotator.label_distances(image, row).tolist(), strict=True)
            )
            neighbours.append({"id": data.ids[~data.test][row], "distances": distances})
        examples.append({"query": query, "neighbours": neighbours})
    return examples
