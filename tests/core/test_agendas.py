"""Options that loop."""

import json

import numpy as np
import pytest

import saltus
import spins
from saltus import Agenda, Option

FOLLOW = Option("step", Agenda("follow", 8), "step")
KICK = Option("step", Agenda("spread", 4), "step", Agenda("settle"), "step")
REPEAT = Option("step", Agenda("repeat", 6, over="neighbour"), KICK)
TABLES = [{"declared": True}, {"tabulated": False}]


def chain_of(couplings):
    edges = np.column_stack([np.arange(len(couplings)), np.arange(len(couplings)) + 1])
    return edges, np.array(couplings, float)[:, None, None] * np.eye(2), np.zeros((0, 3), int)


@pytest.mark.parametrize("how", TABLES)
@pytest.mark.parametrize("option", [FOLLOW, KICK, Option(FOLLOW, "any-one", KICK), REPEAT], ids=str)
@pytest.mark.parametrize("width", [2, 3])
def test_a_loops_change_in_score_is_right_and_a_rejection_undoes_it(how, option, width):
    data = spins.random_field(30, 0, width, triples=10)
    with spins.installed(**how):
        problem = saltus.Problem("spins", data)
        chain, spin = problem.chain(options=[option]), problem.instance.spin
    for turn in range(300):
        before = spin.values()
        if chain.propose():
            change = spins.score(data, spin.values()) - spins.score(data, before)
            assert chain.score_delta == pytest.approx(change)
            chain.accept() if turn % 2 else chain.reject()
        assert turn % 2 or (spin.values() == before).all()
    assert chain.accepted > 50


@pytest.mark.parametrize("how", TABLES)
def test_follow_crosses_a_barrier_and_keeps_the_best_prefix(how):
    """Spins 0 to 3 are bound together, and gain 1 by parting from spins 4 to 9."""
    with spins.installed(**how):
        problem = saltus.Problem("spins", chain_of([5, 5, 5, -1, 9, 9, 9, 9, 9]))
        assert problem.search(samples=500, temperature=0).gain == 0
        result = problem.search(samples=200, temperature=0, options=[FOLLOW])
    values = result.values["spin"]
    assert result.gain == 1 and len({*values[:4]}) == len({*values[4:]}) == 1


@pytest.mark.parametrize("how", TABLES)
def test_settle_leaves_no_gain_beside_what_it_changed(how):
    data = spins.random_field(40, 1)
    with spins.installed(**how):
        problem = saltus.Problem("spins", data)
        problem.search(samples=5000, temperature=0)
        chain = problem.chain(proposers=(), options=[KICK], start="current")
    for _ in range(30):
        if chain.propose():
            chain.accept()
        values = problem.instance.spin.values()
        flipped = (spins.score(data, values ^ row) for row in np.eye(len(values), dtype=int))
        assert max(flipped) <= spins.score(data, values) + 1e-9


def test_spread_changes_a_connected_ball_within_its_reach():
    option, sizes = Option("step", Agenda("spread", 5), "step"), set()
    with spins.installed():
        problem = saltus.Problem("spins", chain_of([1] * 40))
        chain = problem.chain(proposers=(), options=[option])
    for _ in range(200):
        assert chain.propose()
        changed = np.flatnonzero(problem.instance.spin.values())
        assert np.ptp(changed) + 1 == len(changed)
        sizes.add(len(changed))
        chain.reject()
    assert sizes == {2, 3, 4, 5, 6}


def test_a_learner_sees_the_features_of_what_a_loop_kept(model, citations):
    settle = Option(
        "shatter", Agenda("settle"), "merge-entities", Agenda("follow"), "join-neighbour"
    )
    problem = saltus.Problem(model, citations, truth="cluster")
    chain = problem.chain(learning=True, proposers=(), options=[settle], start="random")
    for _ in range(20):
        before, f1 = problem.features(), problem.measure()
        if chain.propose():
            assert np.allclose(chain.feature_delta, problem.features() - before)
            assert chain.metric_delta == pytest.approx(problem.measure() - f1)
            chain.accept()
    assert chain.accepted > 5


def test_agendas_and_their_policies_are_saved(tmp_path):
    chains = Agenda("settle", 5, over=Agenda("follow", over="neighbour"), policy=range(8))
    again = Agenda("repeat", 5, over="any-one", policy=range(8))
    options = [KICK, Option("step", chains, "step"), Option("step", again, KICK, weight=4)]
    with spins.installed():
        saltus.save_options(path := tmp_path / "o.json", options, "spins")
        assert saltus.load_options(path, "spins") == options


@pytest.mark.parametrize(
    "link",
    [{"agenda": "fellow"}, {"agenda": "follow", "reach": 0}],
)
def test_a_damaged_agenda_is_refused_with_its_place(link, tmp_path):
    steps = [{"proposer": "step"}, link | {"proposer": "step"}]
    content = {"format": "saltus-options", "version": 2, "domain": "spins"}
    (path := tmp_path / "o.json").write_text(json.dumps(content | {"options": [{"steps": steps}]}))
    with spins.installed(), pytest.raises(saltus.InputError, match=r"o\.json, option 1"):
        saltus.load_options(path, "spins")


def test_a_step_that_an_agenda_cannot_feed_is_refused():
    with (
        spins.installed(saltus.Proposer("three", ["spin"] * 3, spins.step)),
        pytest.raises(saltus.InputError, match="cannot repeat 'three'"),
    ):
        saltus.run("spins", chain_of([1] * 4), options=[Option("step", Agenda("settle"), "three")])


def test_a_repeat_keeps_only_the_tries_that_gain():
    """Alone, only the last spin of this chain gains by a flip. Enough tries will find that."""
    data = chain_of([1, 1, 1, -1])
    option = Option("idle", Agenda("repeat", 200), "step", pass_on=True)
    with spins.installed(saltus.Proposer("idle", ["spin"], lambda world, field, move: None)):
        problem = saltus.Problem("spins", data)
        chain = problem.chain(proposers=(), options=[option])
    assert chain.propose() and chain.score_delta == 1
    assert problem.instance.spin.values().tolist() == [0, 0, 0, 0, 1]


def test_only_a_loop_that_mends_takes_a_policy():
    with pytest.raises(saltus.InputError, match="only 'repeat' takes a policy"):
        Agenda("follow", policy=range(8))
