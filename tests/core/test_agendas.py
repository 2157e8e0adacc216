"""Options that loop, their policies, and their discovery by score."""

import json

import attrs
import numpy as np
import pytest

import saltus
import spins
import toys
from saltus import Agenda, Option
from saltus.discovery.policies import Arena, fit_priority
from saltus.moves.agenda import PLAIN

FOLLOW = Option("step", Agenda("follow", 8), "step")
KICK = Option("step", Agenda("spread", 4), "step", Agenda("settle"), "step")
EPISODES = {"direct-search": 4000, "oracle-infused": 240}
TABLES = [{"declared": True}, {"tabulated": False}]


def chain_of(couplings):
    edges = np.column_stack([np.arange(len(couplings)), np.arange(len(couplings)) + 1])
    return edges, np.array(couplings, float)[:, None, None] * np.eye(2), np.zeros((0, 3), int)


@pytest.mark.parametrize("how", TABLES)
@pytest.mark.parametrize("option", [FOLLOW, KICK, Option(FOLLOW, "any-one", KICK)], ids=str)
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
    options = [KICK, Option("step", Agenda("follow", 5, policy=range(8)), "step")]
    with spins.installed():
        saltus.save_options(path := tmp_path / "o.json", options, "spins")
        assert saltus.load_options(path, "spins") == options


@pytest.mark.parametrize(
    "link",
    [{"agenda": "fellow"}, {"agenda": "follow", "reach": 0}, {"agenda": "follow", "policy": {}}],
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


def test_the_plain_weights_are_plain_best_gain():
    plain = Option("step", Agenda("follow", 8, policy=PLAIN), "step")
    with spins.installed(declared=True):
        problem = saltus.Problem("spins", spins.random_field(200, 0))
        runs = [problem.search(options=[each], samples=2000) for each in (FOLLOW, plain)]
    assert runs[0].calls == runs[1].calls and runs[0].gain == runs[1].gain


@pytest.mark.parametrize("name", ["direct-search", "oracle-infused"])
def test_a_policy_learner_gains_more_for_its_work_on_another_instance(name, monkeypatch):
    """Only the first step of a long walk is ever worth taking here, so it should learn to stop."""
    monkeypatch.setattr("saltus.discovery.policies.CASES", 60)
    (learner,) = (each.part for each in saltus.installed() if each.name == name)
    brief = attrs.evolve(
        learner, fit=lambda p: learner.fit(attrs.evolve(p, episodes=EPISODES[name]))
    )
    option = Option("step", Agenda("follow", 40), "step")
    with spins.installed():
        seen, unseen = (saltus.Problem("spins", spins.bound_in_pairs(400, s)) for s in (0, 1))
        weights = fit_priority([seen], option, brief, {}).mappings[0].policy
        arena = Arena(unseen, option, {})
    plain, learned = (np.divide(*arena.totals(each, 0, 3000)) for each in (PLAIN, weights))
    assert learned > 1.05 * plain


@pytest.fixture(scope="module")
def found():
    with spins.installed():
        more = [spins.bound_in_pairs(300, 1)]
        return saltus.discover("spins", spins.bound_in_pairs(300, 0), more=more)


def test_discovery_finds_a_chain_for_spins_that_cannot_flip_alone(found):
    by_hand = Option("step", "neighbour", "step", best_prefix=True)
    with spins.installed():
        problem = saltus.Problem("spins", spins.bound_in_pairs(600, 2))
        naive, written, discovered = (
            np.mean([problem.search(work=5e5, seed=s, options=each).score for s in range(3)])
            for each in ((), [by_hand], found.options)
        )
    assert found.gain > 1 and discovered > max(naive, written)


def test_discovery_proposes_links_through_factors_and_each_chain_once(found):
    names = {str(each.option) for each in found.candidates}
    assert {"step (neighbour) step", "step <follow 4> step"} <= names
    assert sum(f"step ({m}) step" in names for m in ("exact", "any-one", "random-subset")) == 1


def test_discovery_tries_the_options_of_other_domains_by_role():
    theirs = Option("turn", Agenda("follow", 7), "turn")
    other = [
        toys.domain(proposers=["turn"], options=[theirs]),
        saltus.Proposer("turn", ["cell"], toys.redraw, role="relabel", domain="row"),
    ]
    with spins.installed(*other):
        tried = saltus.discover("spins", spins.random_field(20, 0), work=1e4, rounds=1).candidates
    assert "step <follow 7> step" in {str(each.option) for each in tried}


def test_nothing_is_kept_where_single_moves_find_the_best():
    with spins.installed():
        found = saltus.discover("spins", chain_of([1, -1] * 3), work=2e4)
    assert found.options == () and found.candidates
