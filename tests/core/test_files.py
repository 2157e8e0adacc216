import errno
import io
import json
import zipfile
from pathlib import Path

import attrs
import numpy as np
import pytest

import saltus
from damage import damaged_json

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_model_survives_saving_byte_for_byte(model, tmp_path):
    fitted = attrs.evolve(model, settings={**model.settings, "table": np.eye(2)})
    fitted.save(tmp_path / "a")
    loaded = saltus.Model.load(tmp_path / "a")
    loaded.save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert loaded.options == model.options and loaded.settings["table"].tolist() == [[1, 0], [0, 1]]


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
        (tmp_path / "o").write_text(json.dumps(damaged_json(document, rng)))
        saltus.load_options(tmp_path / "o", "coref")

    assert refusals(attempt) > 75


def test_damaged_trajectories_give_a_clear_error_or_load(tmp_path):
    def attempt(rng):
        move = {"proposer": "a", "arguments": [["x", 1]], "changed": [["x", 1], ["y", "b"]]}
        (tmp_path / "t").write_text(
            "\n".join(map(json.dumps, [move, damaged_json(move, rng), move]))
        )
        saltus.rank_options(saltus.load_trajectories(tmp_path / "t"))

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


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    def write(name, fails=False):
        with saltus.replacing(tmp_path / "out", folder=True) as draft:
            (draft / name).touch()
            if fails:
                raise OSError(errno.ENOSPC, "")

    write("first")
    write("second")
    with pytest.raises(saltus.InputError, match="No space left"):
        write("third", fails=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "second"]


def test_a_file_does_not_replace_a_folder(tmp_path):
    (tmp_path / "out").mkdir()
    with pytest.raises(saltus.InputError), saltus.replacing(tmp_path / "out") as draft:
        draft.touch()
    assert [(path.name, path.is_dir()) for path in tmp_path.iterdir()] == [("out", True)]
