"""Models on which a search or a sampler could be wrong without knowing it."""

import itertools
import math

import numpy as np
import pytest

import saltus
from saltus import InputError
from saltus.sampling import marginals
from saltus_mrf import FactorGraph
from saltus_strategies.tempering import lengths


@pytest.fixture(autouse=True)
def _with_a_low_cap(monkeypatch):
    monkeypatch.setattr(lengths, "MOST_SAMPLES", 5_000_000)


def test_a_peak_that_no_chain_has_found_is_not_reported_as_impossible():
    model = FactorGraph({"x": 50_000})
    model.add_factor(["x"], np.r_[np.ones(49_999), 49_999])
    found = saltus.sample("mrf", model, draws=300)
    assert (
        not found.trusted
        and "the value 49999, though its probability is about 0.50" in found.warnings[0]
    )


@pytest.mark.parametrize("seed", range(8))
def test_chains_that_all_sit_in_one_of_two_modes_are_not_trusted(seed):
    """With two chains, half of the seeds put both in the same mode."""
    model = FactorGraph(dict.fromkeys(range(300), 2))
    model.add_factor([0], [0.3, 0.7])
    model.add_factors([(0, child) for child in range(1, 300)], [[0.9, 0.1], [0.1, 0.9]])
    assert not saltus.sample("mrf", model, seed=seed, chains=2, rungs=1, draws=2000).trusted


def test_a_variable_that_is_all_but_certain_is_no_fault():
    model = FactorGraph({"sure": 2, "coin": 2})
    model.add_factor(["sure"], [1e-30, 1])
    for settings in ({}, {"rungs": 1}, {"evidence": {"sure": 1, "coin": 0}}):
        found = saltus.sample("mrf", model, **settings)
        assert found.trusted and found.marginals["sure"][1] == 1


def with_a_penalty(size, seed):
    """Eight spins with small terms, and two pairs that a huge term binds."""
    rng, model = np.random.default_rng(seed), FactorGraph(dict.fromkeys(range(8), 2))
    pairs = [*((at, (at + 1) % 8) for at in range(8)), (0, 4), (2, 7)]
    tables = np.r_[rng.normal(size=(8, 2, 2)), [-size * np.eye(2)] * 2]
    model.add_factors(pairs, tables, log=True)
    states = np.array(list(itertools.product((0, 1), repeat=8)))
    scores = sum(
        table[states[:, i], states[:, j]] for (i, j), table in zip(pairs, tables, strict=True)
    )
    return model, states, scores


@pytest.mark.parametrize("size", [1e4, 1e7, 1e9, 1e10, 1e11, 1e12, 1e15, 1e18])
@pytest.mark.parametrize("seed", range(2))
def test_weights_far_apart_are_handled_or_refused(size, seed):
    model, states, scores = with_a_penalty(size, seed)
    try:
        assert saltus.run("mrf", model).score == pytest.approx(scores.max(), abs=1e-6)
    except InputError as error:
        assert size > 1e9 and "too far apart" in str(error)
    try:
        found = saltus.sample("mrf", model)
    except InputError as error:
        assert size > 1e9 and "too far apart" in str(error)
        return
    exact = (weights := np.exp(scores - scores.max())) @ states / weights.sum()
    assert found.trusted and found.probabilities["variable"][:, 1] == pytest.approx(exact, abs=0.04)


def test_one_wide_variable_pads_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(marginals, "MOST_PADDED", 10)
    model = FactorGraph({0: 20} | dict.fromkeys(range(1, 9), 2))
    found = saltus.sample("mrf", model)
    assert list(map(len, found.probabilities["variable"])) == [20, *[2] * 8]
    found.write(tmp_path / "out.MAR")
    assert len((tmp_path / "out.MAR").read_text().split()) == 2 + 21 + 8 * 3


def test_an_infeasible_state_is_written_only_when_asked(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    triangle = "MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 2 0" + " 4 0 1 1 0" * 3
    (tmp_path / "m.uai").write_text(triangle)
    (out := tmp_path / "out.csv").write_text("old")
    status, _, errors = cli("mrf run m.uai -o out.csv --stats s.json")
    assert status == 2 and errors.count("\n") == 1 and "--anyway" in errors
    assert out.read_text() == "old" and not (tmp_path / "s.json").exists()
    status, _, errors = cli("mrf run m.uai -o out.csv --anyway")
    assert status == 0 and "breaks 1" in errors and out.read_text().startswith("variable,value")
    assert saltus.run("mrf", "m.uai").score == -math.inf


def test_evidence_from_python_adds_to_that_beside_the_model(tmp_path):
    (tmp_path / "m.uai").write_text("MARKOV 2 2 2 2 1 0 1 1 2 9 1 2 9 1")
    (tmp_path / "m.uai.evid").write_text("1 1 1")
    assert saltus.run("mrf", tmp_path / "m.uai", evidence={0: 1}).answer == {0: 1, 1: 1}


def test_pyagrums_order_of_parents_is_refused_by_name(tmp_path):
    scopes = "1 0   # rain\n1 1   # hose\n3 0 1 2   # wet\n"
    text = f"BAYES\n3\n2 2 2\n3\n{scopes}" + "2 .5 .5\n" * 2 + "8" + " .25 .75" * 4
    (tmp_path / "m.uai").write_text(text)
    with pytest.raises(InputError, match="line 5: by its comments pyAgrum"):
        saltus.run("mrf", tmp_path / "m.uai")
