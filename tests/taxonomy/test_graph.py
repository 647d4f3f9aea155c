import numpy as np
import pytest

from semetric import InputError, Taxonomy
from semetric.registry import MEASURES


@pytest.mark.parametrize("seed", range(5))
def test_measures_of_random_graphs_are_symmetric_and_peak_on_the_diagonal(seed):
    rng = np.random.default_rng(seed)
    pairs = [(str(n), str(p)) for n in range(2, 30) for p in rng.integers(0, n, rng.integers(1, 3))]
    taxonomy = Taxonomy.from_pairs(pairs, [str(n) for n in rng.permutation(np.arange(2, 30))[:10]])
    for measure in MEASURES.keys() - {"min-depth"}:
        similarity = taxonomy.similarity(measure)
        np.testing.assert_allclose(similarity, similarity.T)
        assert (similarity >= 0).all() and (similarity <= similarity.diagonal() + 1e-12).all()


def test_a_hundred_levels_are_the_limit():
    chain = [(f"n{level + 1}", f"n{level}") for level in range(599)]
    assert Taxonomy.from_pairs(chain[:99], ["n99"]).max_depth == 100
    with pytest.raises(InputError, match="101 levels deep, and the limit is 100"):
        Taxonomy.from_pairs(chain[:100], ["n100"])


def test_own_names_keep_their_spelling():
    pairs = [("salp", "GELATINOUS_ZOOPLANKTON"), ("GELATINOUS_ZOOPLANKTON", "sea.n.01")]
    names = Taxonomy.from_pairs(pairs, ["salp"]).plain_names(["salp"])
    assert names == ["sea.n.01", "GELATINOUS_ZOOPLANKTON", "salp"]


def test_find_tries_the_exact_spelling_first():
    labels = ["sea_bass", "Bass", "cod"]
    pairs = [("sea_bass", "bass"), ("Bass", "bass"), ("cod", "WHITE_FISH")]
    taxonomy = Taxonomy.from_pairs(pairs, labels)
    asked = {"Bass": "Bass", "bass": "bass", "Sea Bass": "sea_bass", "white-fish": "WHITE_FISH"}
    assert {name: taxonomy.nodes[taxonomy.find(name, labels)] for name in asked} == asked
    assert taxonomy.find("eel", labels) is None
    with pytest.raises(InputError, match=r"'BASS' fits several concepts.*'bass', 'Bass'"):
        taxonomy.find("BASS", labels)
