import io
import json
import zipfile
from pathlib import Path

import attrs
import numpy as np
import pytest

import saltus
from saltus_coref import examples

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_model_survives_saving_byte_for_byte(model, tmp_path):
    fitted = attrs.evolve(model, settings={**model.settings, "table": np.eye(2)})
    fitted.save(tmp_path / "a")
    loaded = saltus.Model.load(tmp_path / "a")
    loaded.save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert loaded.options == model.options and loaded.settings["table"].tolist() == [[1, 0], [0, 1]]


def test_the_saved_samples_of_format_1_still_work():
    model = saltus.Model.load(SAMPLES / "names-1.saltus")
    options = saltus.load_options(SAMPLES / "options-1.json", "coref")
    result = saltus.evaluate(model, examples.names(), truth="cluster", options=options)
    assert result.metrics["pairwise-f1"] > 0.9 and result.calls > result.samples


def test_a_pickle_inside_a_model_is_refused(tmp_path):
    np.save(pickled := io.BytesIO(), np.array([{}]), allow_pickle=True)
    with (
        zipfile.ZipFile(SAMPLES / "names-1.saltus") as old,
        zipfile.ZipFile(tmp_path / "m", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, pickled.getvalue() if name.endswith(".npy") else old.read(name))
    with pytest.raises(saltus.InputError, match="missing or unreadable"):
        saltus.Model.load(tmp_path / "m")


def test_weights_that_do_not_fit_are_refused_before_any_search(model, citations):
    cut = attrs.evolve(model, weights={name: each[:-1] for name, each in model.weights.items()})
    with pytest.raises(saltus.InputError, match="weights for the template"):
        saltus.Problem(cut, citations)


def damaged(document, rng):
    """Replace or drop one value somewhere in a JSON document."""
    if not isinstance(document, dict | list) or not document or rng.random() < 0.15:
        return [None, -1, 1e99, "x", [], {}, [[]], True][rng.integers(8)]
    keys = list(document) if isinstance(document, dict) else range(len(document))
    key, copy = keys[rng.integers(len(keys))], document.copy()
    if rng.random() < 0.2:
        del copy[key]
    else:
        copy[key] = damaged(copy[key], rng)
    return copy


def refusals(attempt, count=150):
    refused = 0
    for seed in range(count):
        try:
            attempt(np.random.default_rng(seed))
        except saltus.InputError:
            refused += 1
    return refused


def test_damaged_options_give_a_clear_error_or_load(tmp_path):
    def attempt(rng):
        document = json.loads((SAMPLES / "options-1.json").read_text())
        (tmp_path / "o").write_text(json.dumps(damaged(document, rng)))
        saltus.load_options(tmp_path / "o", "coref")

    assert refusals(attempt) > 75


def test_damaged_trajectories_give_a_clear_error_or_load(tmp_path):
    def attempt(rng):
        move = {"proposer": "a", "arguments": [["x", 1]], "changed": [["x", 1], ["y", "b"]]}
        (tmp_path / "t").write_text("\n".join(map(json.dumps, [move, damaged(move, rng), move])))
        saltus.rank_options(saltus.load_trajectories(tmp_path / "t"))

    assert refusals(attempt) > 75


def test_damaged_manifests_give_a_clear_error_or_run(tmp_path):
    def attempt(rng):
        with zipfile.ZipFile(SAMPLES / "names-1.saltus") as old:
            members = {name: old.read(name) for name in old.namelist()}
        members["manifest.json"] = json.dumps(damaged(json.loads(members["manifest.json"]), rng))
        with zipfile.ZipFile(tmp_path / "m", "w") as new:
            for name, content in members.items():
                new.writestr(name, content)
        saltus.run(saltus.Model.load(tmp_path / "m"), examples.names(), samples=20)

    assert refusals(attempt) > 75


def test_damaged_bytes_of_a_model_give_a_clear_error_or_load(tmp_path):
    def attempt(rng):
        content = bytearray((SAMPLES / "names-1.saltus").read_bytes())
        content[rng.integers(len(content))] = rng.integers(256)
        (tmp_path / "m").write_bytes(content)
        saltus.Model.load(tmp_path / "m")

    assert refusals(attempt, 1000) > 500


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), saltus.replacing(tmp_path / "out") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]
