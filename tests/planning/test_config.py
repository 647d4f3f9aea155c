import pytest
import yaml

from semetric import InputError, registry
from semetric.bundle import ROOT
from semetric.dataset.shards import shard_rows
from semetric.descriptors import networks
from semetric.planning import checking as configs
from semetric.planning.checking import complete
from semetric.planning.yaml_files import read_config


def config(**classification):
    return {"datasets": {"d": {"images": "."}}, "classification": classification}


def dataset(**keys):
    return {"datasets": {"d": keys}, "annotation": {}}


def test_the_config_as_it_ran_gives_the_same_config():
    completed = complete(config(k=3, features="color + gist"))
    assert "backoff: 90" in completed.text and complete(yaml.safe_load(completed.text)) == completed


@pytest.mark.parametrize(("name", "kind"), [("lab/plain", "clip"), ("lab/eclipse-clips", "vit")])
def test_a_network_reads_text_by_its_own_config_and_not_by_its_name(
    name, kind, tmp_path, monkeypatch
):
    (tmp_path / "config.json").write_text(f'{{"model_type": "{kind}"}}')
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file: str(tmp_path / file))
    given = config(features=["color+net", "gist"]) | {"descriptors": {"net": {"model": name}}}
    assert complete(given).classification.text_features == ["color+net"] * (kind == "clip")


def test_defaults_and_single_values():
    section = complete(config(k=20, methods="knn")).classification
    assert (section.k, section.methods, section.datasets) == ([20], ["knn"], ["d"])
    assert complete(config() | {"classification": None}) == complete(config())


@pytest.mark.parametrize(
    ("given", "parts"),
    [
        (config(method=["knn"]), ["classification: unknown key 'method'", "mean 'methods'"]),
        (config(methods=["SNCA"]), ["classification.methods", "mean 'snca'", "knn, nca, lmnn"]),
        (config(measures=["wup"], features=["hog"]), ["'wup'", "path, res", "'hog'", "gist"]),
        (config(k=list(range(1, 1001)), seeds=list(range(200))), ["1,200,800 runs", "20,000"]),
        (config(features="color+colour"), ["unknown name 'colour'"]),
        (config(k=0), ["classification.k", "minimum of 1"]),
        (config(k=[]), ["classification.k", "non-empty"]),
        (config(k="20, 40"), ["classification.k", "not of type 'integer'"]),
        (config(backoff=0.9), ["classification.backoff"]),
        (config(focus=[7]), ["classification.focus", "quotes"]),
        (config(datasets=["e"]), ["classification.datasets", "Choose from: d"]),
        ({"datasets": {"d": {"images": "nowhere"}}, "annotation": {}}, ["d.images", "'nowhere'"]),
        ({"datasets": {"my set": {"images": "."}}, "annotation": {}}, ["'my set'", "letters"]),
        ({"datasets": {"d": {}}, "annotation": {}}, ["exactly one of images, manifest, lear"]),
        ({"datasets": {"d": {"images": "."}}}, ["add a classification or an annotation"]),
        (dataset(images=".", ranks="family"), ["datasets.d", "are for a manifest"]),
        (dataset(manifest=".", ranks="family", taxonomy="flat"), ["so remove taxonomy"]),
        ({"classification": {}}, ["'datasets' is a required"]),
        (config() | {"descriptors": {"gist": {"size": 64}}}, ["descriptors.gist", "'size'"]),
        (config() | {"descriptors": {"vit": {"size": 64}}}, ["descriptors.vit", "needs a model"]),
    ],
)
def test_a_wrong_config_names_the_key_and_the_choices(given, parts):
    with pytest.raises(InputError) as raised:
        complete(given)
    assert all(part in str(raised.value) for part in parts), raised.value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n\tb: 1\n", "line 2"),
        ("k: 1\nk: 2\n", "line 2.*'k' stands twice"),
        ("", "expected keys"),
        pytest.param("a: " + "[" * 2000 + "]" * 2000, "more than 20 levels", id="deep"),
        pytest.param(
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "more than 100,000 values",
            id="aliases",
        ),
        ("a: &a [*a]", "more than 100,000 values"),
    ],
)
def test_bad_yaml(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("experiments/*.yaml")), ids=lambda path: path.stem
)
def test_the_experiments_are_valid_but_for_their_data(path, monkeypatch):
    monkeypatch.setattr(configs.os.path, "isdir", lambda folder: True)
    monkeypatch.setattr(
        configs.os.path,
        "isfile",
        lambda f: f.startswith(("downloads/", "../shared/")) or (ROOT / f).is_file(),
    )
    assert complete(read_config(path)).output == f"results/{path.stem}"


def test_methods_run_only_along_the_axes_that_they_use():
    methods = ["knn", "snca", "probe", "auto"]
    section = complete(
        config(methods=methods, features="gist", measures=["res", "lcs"], k=[1, 2], seeds=0)
    )
    grid = section.classification.runs()
    assert [sum(run.method == name for run in grid) for name in methods] == [2, 4, 1, 1]
    controls = {
        (run.method, run.measure)
        for run in set(section.classification.runs_and_controls()) - set(grid)
    }
    assert controls == {
        ("nca", "none"),
        ("snca", "shuffled-lcs"),
        ("auto", "none"),
        ("auto", "shuffled-lcs"),
    }


def test_controls_are_blind_to_the_taxonomy_and_to_the_text():
    given = config(methods=["graded-nca", "auto"], features="gist + siglip", decision="least-cost")
    grid = complete(given).classification
    graded, auto = (grid.controls_of(seeds[0]) for seeds in grid.over_seeds("d"))
    assert (
        graded["no semantics"][1:4] == ("gist+siglip", "snca", "none") and "no text" not in graded
    )
    assert auto["no text"].measure == "textless-lcs"


def test_an_added_id_touches_one_shard_at_any_size():
    ids = [f"class/{number}.jpg" for number in range(200)]
    for count in range(1, 200):
        before, after = shard_rows(ids[:count], 10), shard_rows(ids[: count + 1], 10)
        assert sum(list(after.get(name, [])) != list(rows) for name, rows in before.items()) <= 1
    assert max(map(len, after.values())) <= 10
    assert sorted(row for rows in after.values() for row in rows) == list(range(200))


def test_without_the_deep_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(networks, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[deep\]"'):
        networks.require_deep("dinov2")


def test_the_manual_names_every_key_and_registry_entry():
    def keys(rule):
        for key, inner in rule.get("properties", {}).items():
            yield from (key, *keys(inner))
        if isinstance(rule.get("additionalProperties"), dict):
            yield from keys(rule["additionalProperties"])

    manual = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    entries = registry.DESCRIPTORS | registry.MEASURES | registry.METHODS | registry.ANNOTATORS
    names = [*keys(configs.schema()), *entries]
    assert [name for name in names if f"`{name}`" not in manual and f".{name}`" not in manual] == []
