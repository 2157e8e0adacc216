"""What a release saved opens in every later one. No file in samples/ may be changed or removed.

A model holds weights, but the features that they weigh are in the code. So each sample must still
solve its task as well as it did in the release that saved it.
"""

import csv
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import saltus
import saltus_coref
from damage import damaged_array, damaged_json
from people import careless, pair_f1
from saltus.files import model as model_file
from saltus.files import options_file
from saltus_citations import examples as citation_examples
from saltus_coref.deduplication.labels import files as labels
from saltus_coref.domain import examples
from saltus_parsing import examples as parsing_examples

SAMPLES = Path(__file__).with_name("samples")
REFERENCES = [
    "Lund, U. (2001). Sparse kernel trees. Annals of Learning",
    "U. Lund. Sparse kernel trees. 2001.",
    "B. Fox. Robust planning. Trans. Inf. 1994.",
]
PEOPLE = [
    dict(zip(("name", "born", "street", "city", "phone"), line.split(","), strict=True))
    for line in (
        "Ada Brook,1961-02-03,12 Mill Road,York,07700 900001",
        "Ada Brok,1961-02-03,12 Mill Rd,York,",
        "Omar Velt,1988-11-30,7 Quay Lane,Leeds,07700 900734",
    )
]
# Each model's data, and the values that it must give the first kind of variable.
MODELS = {
    "names-1": ([{"name": n} for n in ("Aron Culotta", "A. Culotta", "Mike Wick")], "aab"),
    "coref-1": ([{"text": text} for text in REFERENCES], "aab"),
    "dedupe-1": (PEOPLE, "aab"),
    "dedupe-2": (PEOPLE, "aab"),
    "dedupe-3": (PEOPLE, "aab"),
    "segmentation-1": (REFERENCES[:1], "aabcccddd"),
    "citations-1": (REFERENCES, "aab"),
    "graph-2": ([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)], "aaabbb"),
    "routing-3": ([(0, 0), (0, 1), (5, 0), (5, 1)], None),
    "parser-1": (["The dog slept."], None),
    "parser-lstm-1": (["The dog slept."], None),
    "parser-encoder-3": (["The dog slept."], None),
    "citations-fields-1": (REFERENCES, "aab"),
}


def test_every_version_of_every_format_has_a_sample():
    for pattern, module in (
        ("*-{}.saltus", model_file),
        ("options-{}.json", options_file),
        ("labels-{}.csv", labels),
    ):
        assert all(any(SAMPLES.glob(pattern.format(n + 1))) for n in range(module.VERSION))
    assert {path.stem for path in SAMPLES.glob("*.saltus")} == set(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_solves_a_small_case(name):
    data, pattern = MODELS[name]
    result = saltus.run(SAMPLES / f"{name}.saltus", data)
    values, letters = next(iter(result.values.values())).tolist(), {}
    found = "".join(letters.setdefault(each, chr(97 + len(letters))) for each in values)
    assert pattern in (None, found)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_opens_whole_and_is_saved_in_the_newest_format(name, tmp_path):
    with zipfile.ZipFile(SAMPLES / f"{name}.saltus") as archive:
        manifest = json.loads(archive.read("manifest.json"))
        arrays = {each: np.load(io.BytesIO(archive.read(each))) for each in manifest["arrays"]}
    saltus.Model.load(SAMPLES / f"{name}.saltus").save(tmp_path / "again")
    model = saltus.Model.load(tmp_path / "again")
    kept = {key: value for key, value in manifest["settings"].items() if "features" not in key}
    assert kept == {key: model.settings[key] for key in kept}
    assert list(model.proposers) == manifest["proposers"]
    assert len(model.options) == len(manifest["options"])
    for member, saved in arrays.items():
        part, _, key = member.removesuffix(".npy").partition("/")
        held = getattr(model, part)[key]  # an upgrade may add zeros, and nothing else
        assert np.array_equal(held[held != 0], saved[saved != 0]), member
    with zipfile.ZipFile(tmp_path / "again") as archive:
        assert json.loads(archive.read("manifest.json"))["version"] == model_file.VERSION


def labelled(name):
    rng = np.random.default_rng(5)
    if name.startswith("parser"):
        return parsing_examples.treebank(), {}
    if name.startswith("coref"):
        return examples.citations(200, rng), {"truth": "cluster"}
    return citation_examples.citations(100, rng), {}


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("coref-1", {"pairwise-f1": 1.0}),
        ("segmentation-1", {"token-accuracy": 1.0}),
        ("citations-1", {"pairwise-f1": 1.0, "token-accuracy": 1.0}),
        ("citations-fields-1", {"pairwise-f1": 1.0, "token-accuracy": 1.0}),
        ("parser-1", {"f1": 0.992}),
        ("parser-lstm-1", {"f1": 0.991}),
        ("parser-encoder-3", {"f1": 1.0}),
    ],
)
def test_a_model_scores_as_well_as_it_did(name, released):
    data, settings = labelled(name)
    metrics = saltus.evaluate(SAMPLES / f"{name}.saltus", data, **settings).metrics
    assert all(metrics[each] >= figure - 0.005 for each, figure in released.items())


@pytest.mark.parametrize(
    ("name", "released"), [("dedupe-1", 0.947), ("dedupe-2", 0.938), ("dedupe-3", 0.938)]
)
def test_a_matcher_scores_as_well_as_it_did(name, released):
    with (SAMPLES.parents[1] / "docs/examples/customers.csv").open() as file:
        distinct = list({row["phone"]: row for row in csv.DictReader(file)}.values())
    rng, columns = np.random.default_rng(5), list(PEOPLE[0])
    persons = [[row[each] for each in columns] for row in distinct if all(row.values())][:80]
    truth = np.repeat(np.arange(len(persons)), 3)
    rows = [dict(zip(columns, careless(rng, persons[at]), strict=True)) for at in truth]
    found = saltus_coref.dedupe(rows, model=SAMPLES / f"{name}.saltus")
    assert pair_f1([row["entity"] for row in found], truth) >= released - 0.005


def test_the_tagger_gives_the_labels_that_it_gave():
    model = saltus.Model.load(SAMPLES / "segmentation-1.saltus")
    names = [
        model.settings["labels"][at] for at in saltus.run(model, REFERENCES[:1]).values["token"]
    ]
    assert names == ["author"] * 2 + ["date"] + ["title"] * 3 + ["journal"] * 3


@pytest.mark.parametrize("name", ["parser-1", "parser-lstm-1"])
def test_the_parser_writes_the_tree_that_it_wrote(tmp_path, name):
    saltus.run(SAMPLES / f"{name}.saltus", ["The dog slept."]).write(tmp_path / "out")
    expected = "(ROOT (S (NP (DT The) (NN dog)) (VP (VBD slept)) (. .)))\n"
    assert (tmp_path / "out").read_text() == expected


def test_dedupe_takes_the_model_that_it_saved():
    found = saltus_coref.dedupe(PEOPLE, model=SAMPLES / "dedupe-1.saltus")
    assert [row["entity"] for row in found] == [0, 0, 1]


def test_options_still_run():
    given = {"truth": "cluster", "options": SAMPLES / "options-1.json"}
    result = saltus.evaluate(SAMPLES / "names-1.saltus", examples.names(), **given)
    assert result.metrics["pairwise-f1"] > 0.9 and result.calls > result.samples


def test_options_with_agendas_still_run():
    """The policy that `follow` had in version 2 becomes the plain one."""
    options = saltus.load_options(SAMPLES / "options-2.json", "graph")
    assert [str(each) for each in options] == [
        "move <follow 16> move",
        "detach <spread 8> detach <settle 300> move",
    ]
    result = saltus.run("graph", MODELS["graph-2"][0], options=options)
    assert result.score == pytest.approx(5 / 14)


def test_options_that_are_trees_still_run():
    options = saltus.load_options(SAMPLES / "options-3.json", "routing")
    chain = saltus.Agenda("follow", 10, over="open-end", breadth=(5, 3))
    assert options[1].mappings[1] == saltus.Agenda("settle", 200, over=chain)
    assert options[0].pass_on and options[0].mappings[0].over == "runs"
    assert list(saltus.Model.load(SAMPLES / "routing-3.saltus").options) == list(options)
    result = saltus.run(SAMPLES / "routing-3.saltus", MODELS["routing-3"][0], start="random")
    assert result.score == -12


def rewritten(name, path, change):
    """Copy a sample, after `change(manifest, arrays)` has returned its new manifest."""
    with zipfile.ZipFile(SAMPLES / f"{name}.saltus") as old, zipfile.ZipFile(path, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        arrays = {each: np.load(io.BytesIO(old.read(each))) for each in manifest["arrays"]}
        new.writestr("manifest.json", json.dumps(change(manifest, arrays)))
        for member, array in arrays.items():
            np.save(content := io.BytesIO(), array)
            new.writestr(member, content.getvalue())
    return path


@pytest.mark.parametrize("name", MODELS)
def test_an_array_that_does_not_fit_the_manifest_is_refused_on_loading(name, tmp_path):
    for seed in range(20):
        rng = np.random.default_rng(seed)

        def resize(manifest, arrays, rng=rng):
            member = rng.choice([each for each in arrays if arrays[each].size])
            ways = arrays[member][:-1], arrays[member][None], arrays[member].astype(np.int16)
            arrays[member] = ways[rng.integers(3)]
            return manifest

        with pytest.raises(saltus.InputError, match="than the manifest says"):
            saltus.Model.load(rewritten(name, tmp_path / "m", resize))


def test_most_damaged_manifests_are_refused_and_the_rest_run(tmp_path):
    refused = 0
    for rng in map(np.random.default_rng, range(150)):
        path = rewritten("names-1", tmp_path / "m", lambda each, _, r=rng: damaged_json(each, r))
        try:
            saltus.run(path, examples.names(), samples=20)
        except saltus.InputError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize("name", MODELS)
def test_a_damaged_model_is_refused_or_runs(name, tmp_path):
    """Here the manifest is made to agree with the damaged array, so the domain has to notice."""
    refused, trials = 0, 120
    for seed in range(trials):
        rng = np.random.default_rng(seed)

        def damage(manifest, arrays, rng=rng):
            if rng.random() < 0.25:
                return damaged_json(manifest, rng)
            if rng.random() < 0.33:
                return manifest | {"settings": damaged_json(manifest["settings"], rng)}
            member = rng.choice(list(arrays))
            arrays[member] = new = damaged_array(arrays[member], rng)
            manifest["arrays"][member] = {"shape": list(new.shape), "dtype": new.dtype.str}
            return manifest

        try:
            saltus.run(rewritten(name, tmp_path / "m", damage), MODELS[name][0], workers=1)
        except saltus.InputError:
            refused += 1
    assert trials / 3 < refused < trials
