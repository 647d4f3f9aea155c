import numpy as np
import pytest

from semetric import InputError, Taxonomy
from semetric.dataset.hierarchy import read_taxonomy
from semetric.registry import MEASURES

LABELS, COUNTS = ["cup", "jug", "axe"], [1, 3, 4]


def read(tmp_path, text, labels=LABELS):
    (tmp_path / "tree.csv").write_text(text, encoding="utf-8")
    return read_taxonomy(str(tmp_path / "tree.csv"), labels, COUNTS[: len(labels)])


@pytest.mark.parametrize(
    "text",
    [
        "child,parent\ncup,vessel\njug,vessel\nvessel,thing\naxe,thing\n",
        "\ufeffMy tree\r\n Parent ;CHILD\r\nvessel;cup\r\nvessel;jug\r\n"
        ";\r\nthing;vessel\r\nthing;axe\r\n",
        "child,parent\ncup,vessel\njug,vessel\nvessel,\naxe,\n",  # two roots
        "kind,family,name\nthing,vessel,cup\nthing,vessel,jug\nthing,,axe\nthing,toy,unused\n",
        "name\tfamily\tkind\ncup\tvessel\tthing\njug\tvessel\tthing\naxe\t\tthing\n",
        "kind,family,name\nthing,vessel,cup\nthing,vessel,jug\nthing,axe,\n",
        "kind,family,name\nthing,vessel,cup\nthing,vessel,jug\nthing,axe,axe\n",
    ],
)
def test_every_form_gives_the_measures_worked_out_by_hand(tmp_path, text):
    taxonomy = read(tmp_path, text)
    expected = {
        "path": [1, 1 / 3, 1 / 4],
        "lch": -np.log(np.array([1, 3, 4]) / 6),
        "res": [np.log(8), np.log(2), 0],
        "lcs": [1, 1 / 2, 0],
        "min-depth": [1 / 2, 1 / 2, 1],
    }
    for measure, values in expected.items():
        np.testing.assert_allclose(taxonomy.similarity(measure)[0], values, err_msg=measure)


def test_one_rank_name_in_two_branches_is_two_nodes(tmp_path):
    text = "a,b,c\nkitchen,other,cup\nkitchen,pouring,jug\nshed,other,axe\n"
    np.testing.assert_allclose(read(tmp_path, text).similarity("lcs")[0], [1, 1 / 3, 0])


@pytest.mark.parametrize("typed", ["Vessel", "vessel.", "ｖｅｓｓｅｌ"])
@pytest.mark.parametrize(
    "form", ["child,parent\ncup,{}\njug,vessel\naxe,tool", "a,b\n{},cup\nvessel,jug\ntool,axe"]
)
def test_one_name_in_two_spellings_is_named(tmp_path, form, typed):
    with pytest.raises(InputError, match=f"'{typed}'.* look alike"):
        read(tmp_path, form.format(typed))


def test_a_name_may_stand_above_its_namesake(tmp_path):
    text = "a,b,c\nVessel,vessel,cup\nVessel,vessel,jug\ntool,Axe,axe"
    np.testing.assert_allclose(read(tmp_path, text).similarity("lcs")[0], [1, 2 / 3, 0])


def test_several_parents(tmp_path):
    text = "child,parent\ncup,vessel\ncup,prize\njug,vessel\naxe,prize\n"
    np.testing.assert_allclose(read(tmp_path, text).similarity("path")[0], [1, 1 / 3, 1 / 3])


def test_a_cycle_and_a_missing_label_are_named(tmp_path):
    with pytest.raises(InputError, match=r"tree\.csv.*cycle") as raised:
        read(tmp_path, "child,parent\ncup,vessel\nvessel,pot\npot,vessel\n", ["cup"])
    assert "vessel" in str(raised.value) and "pot" in str(raised.value)
    with pytest.raises(InputError, match="lacks 'jug', 'axe'"):
        read(tmp_path, "child,parent\ncup,vessel\n")


@pytest.mark.parametrize("seed", range(5))
def test_measures_of_random_graphs_are_symmetric_and_peak_on_the_diagonal(seed):
    rng = np.random.default_rng(seed)
    pairs = [(str(n), str(p)) for n in range(2, 30) for p in rng.integers(0, n, rng.integers(1, 3))]
    taxonomy = Taxonomy.from_pairs(pairs, [str(n) for n in rng.permutation(np.arange(2, 30))[:10]])
    for measure in MEASURES.keys() - {"min-depth"}:
        similarity = taxonomy.similarity(measure)
        np.testing.assert_allclose(similarity, similarity.T)
        assert (similarity >= 0).all() and (similarity <= similarity.diagonal() + 1e-12).all()
