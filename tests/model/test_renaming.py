"""New names for classes, keywords and concepts, merges and splits."""

import numpy as np
import pytest

import semetric
from made_up import World
from projects import write_csv
from semetric import InputError, InputWarning, load_model
from semetric.dataset.taxonomy_files.editing import renamed_graph
from semetric.taxonomy.edges import parents_by_name

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

PLACES = {
    "Tshirts": ("Apparel", "Topwear"),
    "Shirts": ("Apparel", "Topwear"),
    "Sandals": ("Footwear", "Open"),
    "Boots": ("Footwear", "Shoes"),
}


@pytest.fixture(scope="module")
def export():
    table, vectors = World(4, spread=0.3).each(8)
    table["label"] = np.tile([*PLACES], 8)
    table[["department", "family"]] = [PLACES[label] for label in table["label"]]
    return table, vectors


@pytest.fixture(scope="module", params=["ranks", "file"])
def model(request, export, tmp_path_factory):
    table, vectors = export
    if request.param == "ranks":
        return semetric.fit(table, embeddings=vectors, ranks=["department", "family"])
    tree = tmp_path_factory.mktemp("tree") / "tree.csv"
    write_csv(tree, [["department", "family", "label"], *([*PLACES[n], n] for n in PLACES)])
    return semetric.fit(table[["id", "label"]], embeddings=vectors, taxonomy=tree)


def places(model):
    labels = model.classifier.labels
    return {label: model.classifier.lineage(n)[0][:-1] for n, label in enumerate(labels)}


def labels_of(model):
    return model.classifier.training.items.labels.tolist()


def without(values, *keys):
    return {key: value for key, value in values.items() if key not in keys}


def test_a_renamed_class_keeps_its_place_and_answers_and_an_old_export_cannot_undo_it(
    model, export, tmp_path
):
    table, vectors = export
    model.update(rename={"Tshirts": "Tees"}).save(tmp_path / "m.h5")
    renamed = load_model(tmp_path / "m.h5").update(rename={"Tees": "T-Shirts", "Topwear": "Tops"})
    tops = dict.fromkeys(["T-Shirts", "Shirts"], ("Apparel", "Tops"))
    assert places(renamed) == without(PLACES, "Tshirts") | tops
    before = model.predict_proba(embeddings=vectors).rename(columns={"Tshirts": "T-Shirts"})
    np.testing.assert_allclose(
        renamed.predict_proba(embeddings=vectors), before[renamed.classes], atol=1e-3
    )
    with pytest.warns(InputWarning, match="Tshirts → T-Shirts"):
        again = renamed.update(table, embeddings=vectors)
    assert labels_of(again) == labels_of(renamed) and places(again) == places(renamed)
    assert again.evaluate(table, embeddings=vectors)["accuracy"] == 100
    assert "renamed the class 'Tshirts' to 'Tees'" in again.history.lines[-2]
    assert again.history.lines == renamed.history.lines


def test_two_names_to_one_are_a_merge_in_the_place_of_the_name_that_stays(model, export):
    merged = model.update(rename={"Sandals": "Boots"})
    assert places(merged) == without(PLACES, "Sandals") and labels_of(merged).count("Boots") == 16
    assert "merged the class 'Sandals' into 'Boots'" in merged.changes
    assert places(merged.update(export[0])) == places(merged)
    both = model.update(rename={"Tshirts": "Upper", "Shirts": "Upper", "Open": "Topwear"})
    expected = {"Upper": PLACES["Shirts"], "Sandals": PLACES["Shirts"], "Boots": PLACES["Boots"]}
    assert places(both) == places(both.update(export[0])) == expected


def test_two_names_are_swapped_and_a_former_name_can_be_used_again(model, export):
    swap = {"Shirts": "Boots", "Boots": "Shirts"}
    with pytest.warns(InputWarning, match="older tables"):
        swapped = model.update(rename=swap)
    assert labels_of(swapped) == [swap.get(label, label) for label in labels_of(model)]
    assert places(swapped) == {swap.get(label, label): PLACES[label] for label in PLACES}
    merged = model.update(rename={"Tshirts": "Shirts"})
    assert labels_of(merged.update(rename={"Tshirts": "Shirts"})) == labels_of(merged)
    assert labels_of(merged.update(export[0], rename={"Tshirts": "Tshirts"})) == labels_of(model)


@pytest.mark.parametrize(
    ("rename", "message"),
    [({"tshirts": "Tees"}, "no class.*'tshirts'.*It has 'Tshirts'"), ({"Boots": " "}, "new name")],
)
def test_a_rename_that_cannot_be_made_says_why(model, rename, message):
    with pytest.raises(InputError, match=message):
        model.update(rename=rename)


def test_the_parts_of_a_split_class_take_its_place(model, export):
    shirts = export[0].query("label == 'Shirts'")[["id"]]
    split = model.update(shirts.assign(label=["Formal", "Casual"] * 4))
    is_ranked = bool(model.history.ranks)
    place = PLACES["Shirts"] + ("Shirts",) * (not is_ranked)
    assert places(split) == without(PLACES, "Shirts") | {"Formal": place, "Casual": place}
    assert places(model.update(shirts[:4].assign(label="Polos")))["Polos"] == PLACES["Shirts"]
    assert "Apparel" not in places(model.update(shirts[:1].assign(label="Hats")))["Hats"]


def test_in_wordnet_a_renamed_or_split_class_keeps_its_concept(export):
    table, vectors = export
    table = table[["id"]].assign(label=["gull", "tern", "oak", "elm"] * 8)
    model = semetric.fit(table, embeddings=vectors)
    oaks = table.query("label == 'oak'").assign(label=["Q1", "Q2"] * 4)
    updated = model.update(oaks, rename={"gull": "Möwe"})
    before, after = (m.classifier.classes.taxonomy_source.concepts for m in (model, updated))
    assert [after[name] for name in ("Möwe", "Q1", "Q2")] == [before["gull"], *[before["oak"]] * 2]
    with pytest.raises(InputError, match="WordNet's own concepts"):
        model.update(rename={"bird": "Vogel"})


def test_keywords_are_renamed_and_merged_with_their_taxonomy(export, tmp_path):
    table, vectors = export
    write_csv(
        tree := tmp_path / "tree.csv", [["child", "parent"], ["gull", "bird"], ["sea", "wet"]]
    )
    table = table[["id"]].assign(labels=["gull|sea", "sea|ocean", "ocean", "gull"] * 8)
    model = semetric.fit(table, embeddings=vectors, taxonomy=tree)
    renamed = model.update(rename={"gull": "Möwe", "ocean": "sea", "bird": "Vogel"})
    for own in (renamed, renamed.update(table)):
        assert own.tagger.training.items.tags[:4].tolist() == ["Möwe|sea", "sea", "sea", "Möwe"]
        assert own.tagger.problem.tree.parents == [("Möwe", "Vogel"), ("sea", "wet")]
    with pytest.raises(InputError, match="parts keywords"):
        model.update(rename={"gull": "a|b"})


def test_a_name_is_the_same_however_its_accents_are_encoded(export):
    table, vectors = export[0][["id"]], export[1]
    composed, decomposed = (
        table.assign(label=[own, "tern"] * 16) for own in ("Möwe", "Mo\u0308we")
    )
    model = semetric.fit(decomposed, embeddings=vectors, taxonomy="flat")
    assert model.update(composed[:1]).classes == model.classes
    renamed = model.update(rename={"Möwe": "gull"})
    assert renamed.update(composed[:1]).update(decomposed[:1]).classes == ["gull", "tern"]


def test_no_renaming_of_any_tree_makes_a_cycle_or_loses_a_name(rng):
    for _ in range(300):
        names = list("abcdefgh")
        above = {
            name: [*rng.choice(names[:n], min(n, 2), False)][: 1 + n % 2] if n else []
            for n, name in enumerate(names)
        }
        new = {str(old): str(rng.choice([*names, "x"])) for old in rng.choice(names, 3, False)}
        found = renamed_graph(above, new)
        assert found.keys() == {new.get(name, name) for name in names}
        pairs = [(name, parent) for name in found for parent in found[name] or [None]]
        assert parents_by_name(pairs).keys() == found.keys()
