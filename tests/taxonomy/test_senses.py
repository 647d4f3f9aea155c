import csv
import io

import pytest

from semetric import InputError
from semetric.dataset.taxonomy_files.placement import concepts_table, label_words, place
from semetric.dataset.taxonomy_files.source import read_taxonomy_source

BIRDS, MACHINES = ["penguin", "ostrich.n.02", "heron.n.02"], ["bulldozer", "forklift", "winch"]


def concept(label, others=(), **settings):
    return place(read_taxonomy_source(**settings), [label, *others]).taxonomy_source.concepts[label]


def from_file(tmp_path, text, labels, **settings):
    (tmp_path / "concepts.csv").write_text(text, encoding="utf-8")
    return place(read_taxonomy_source(concepts=str(tmp_path / "concepts.csv"), **settings), labels)


def test_a_sense_that_can_be_photographed_comes_first():
    assert concept("tiger") == "tiger.n.02"  # WordNet's first is a fierce person


def test_then_a_common_one():
    assert concept("chair") == "chair.n.01"
    assert concept("mouse") == "mouse.n.01"


def test_then_one_close_to_the_other_labels():
    assert concept("crane", BIRDS) == "crane.n.05"
    assert concept("crane", MACHINES) == "crane.n.04"
    assert concept("crane", MACHINES, within="animal.n.01") == "crane.n.05"


def test_the_order_of_the_labels_does_not_matter():
    labels = ["crane", "bass", "jaguar", "kiwi", "orange", "seal", "bat"]
    one, other = (
        place(read_taxonomy_source(), order).taxonomy_source for order in (labels, labels[::-1])
    )
    assert one.concepts == other.concepts


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("cougar_body", "cougar.n.01"),
        ("251.airplanes-101", "airplane.n.01"),
        ("babyKingPenguin", "king_penguin.n.01"),
        ("cormorant (young)", "cormorant.n.01"),
    ],
)
def test_part_of_an_unknown_name_is_a_marked_guess(label, expected):
    placement = place(read_taxonomy_source(), [label, "penguin"])
    assert placement.taxonomy_source.concepts[label] == expected
    assert placement.taxonomy_source.guessed == [label]


def test_guesses_and_unknown_names_are_told_and_the_rest_is_not():
    labels = ["crane", "qwxz", "7", "n02085620-Chihuahua", *BIRDS]
    placement = place(read_taxonomy_source(), labels)
    guesses, unknown = placement.notices
    assert "'crane' is taken for crane.n.05: large long-necked" in guesses
    assert "Rivals: crane.n.04: lifts and moves" in guesses
    assert "under the root" in unknown and "'qwxz', '7'" in unknown
    assert placement.taxonomy_source.guessed == labels[:3]
    assert placement.taxonomy.lineage_text(1, labels) == "entity > qwxz"
    assert placement.taxonomy.similarity("res")[1].nonzero()[0].tolist() == [1]
    words = label_words(placement, labels)
    assert words[:2] == [("crane", "wading bird"), ("qwxz", "")]
    assert [word for word, _ in words[3:]] == ["Chihuahua", "penguin", "ostrich", "heron"]


def test_more_labels_never_move_a_settled_one():
    first = place(read_taxonomy_source(), ["crane", "penguin", "qwxz"]).taxonomy_source
    later = place(first, ["crane", "qwxz", *MACHINES]).taxonomy_source
    assert first.concepts.items() <= later.concepts.items()
    assert later.concepts["crane"] == "crane.n.05" and later.guessed[:2] == ["crane", "qwxz"]


def test_a_guess_stays_marked_until_the_user_settles_it(tmp_path):
    labels = ["penguin", "crane", "qwxz"]
    text = concepts_table(place(read_taxonomy_source(), labels), labels)
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["label"] for row in rows] == ["qwxz", "crane", "penguin"]
    assert "crane.n.04: lifts and moves" in rows[1]["candidates"]

    again = from_file(tmp_path, text, labels)
    assert sorted(again.taxonomy_source.guessed) == ["crane", "qwxz"]
    assert concepts_table(again, labels) == text
    text = text.replace("qwxz,,", "qwxz,(none),")
    changed = from_file(tmp_path, text.replace("crane.n.05", "crane.n.04", 1), labels)
    cleared = from_file(tmp_path, text.replace("guessed crane.n.05", ""), labels)
    for placement, expected in (changed, "crane.n.04"), (cleared, "crane.n.05"):
        assert placement.taxonomy_source.concepts["crane"] == expected
        assert placement.taxonomy_source.guessed == placement.notices == []


def test_within_overrules_a_guess_but_not_a_choice(tmp_path):
    for mark, expected in ("guessed crane.n.04", "crane.n.05"), ("", "crane.n.04"):
        text = f"label,concept,guess\ncrane,crane.n.04,{mark}"
        placement = from_file(tmp_path, text, ["crane"], within="animal.n.01")
        assert placement.taxonomy_source.concepts == {"crane": expected}


def test_a_row_that_misses_its_label_is_told(tmp_path):
    placement = from_file(tmp_path, "label,concept\nPenguin,emu.n.02", ["penguin"])
    assert "'Penguin' are unused" in placement.notices[0]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("run.v.01", "not a noun"),
        ("red.s.01", "not a noun"),
        ("n02054037", "not in WordNet 3.0"),
        ("n99999999", "not in WordNet 3.0"),
        ("bird.n.99", "not in WordNet 3.0"),
        ("bird.n.00", "not in WordNet 3.0"),
        ("brid", "no sense in WordNet"),
    ],
)
def test_a_wrong_concept_names_its_label(typed, cause, tmp_path):
    with pytest.raises(InputError, match=f"'mine': '{typed}' .*{cause}"):
        from_file(tmp_path, f"label,concept\nmine,{typed}\n", ["mine"])
