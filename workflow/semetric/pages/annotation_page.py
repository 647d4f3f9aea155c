"""What the report says about one annotation dataset."""

from typing import Any

import numpy as np

from semetric.pages import annotation_tables as tables

COMPARED = ("lsdm", "jec")  # the two that the paper's Figure 1 sets side by side


def annotation_page(
    annotations: list[tables.Stored],
    dataset: str,
    remarks: dict[str, str],
    chosen: str,
    manifest: dict[str, Any],
) -> dict[str, Any]:
    methods = tables.by_method(annotations, dataset)
    paths = dict(zip(manifest["ids"], manifest["paths"], strict=True))
    shown = {name: methods[name][0] for name in (chosen, *COMPARED) if name in methods}
    first = shown[chosen]

    def example(number: int) -> dict[str, Any]:
        query = first["examples"][number]["query"]
        rows = [
            {
                "method": name,
                "tags": stored["labels"][stored["tags"]["independent"][query]],
                "neighbours": [
                    near | {"path": paths[near["id"]]}
                    for near in stored["examples"][number]["neighbours"]
                ],
            }
            for name, stored in shown.items()
        ]
        identity, truth = first["ids"][query], list(first["labels"][first["truth"][query]])
        return {"id": identity, "path": paths[identity], "truth": truth, "rows": rows}

    return {
        "answer": _answer(methods),
        "chosen": chosen,
        "tables": [tables.score_table(annotations, dataset, remarks, p) for p in tables.PROTOCOLS],
        "examples": list(map(example, range(len(first["examples"])))),
    }


def _answer(methods: dict[str, list[tables.Stored]]) -> dict[str, Any]:
    f1 = {
        name: float(np.mean([stored["scores"]["independent"]["f1"] for stored in seeds]))
        for name, seeds in methods.items()
    }
    best, *rest = sorted(f1, key=lambda name: -f1[name])
    answer: dict[str, Any] = {"winner": best, "score": f"an F1 of {f1[best]:.1f} (independent)"}
    if rest:
        gap = tables.f1_difference(methods[best], methods[rest[0]], "independent")
        answer |= {"rival": rest[0], "gap": gap}
    return answer
