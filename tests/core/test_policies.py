"""The learned order and stop of a loop that mends."""

import numpy as np
import pytest

import saltus
from saltus import Agenda, Option
from saltus.discovery import policies
from saltus.discovery.bench import Bench
from saltus.discovery.entries import Entry
from saltus.hooks.registry import find
from saltus.moves.agenda import FEATURES, PLAIN
from saltus_routing.examples import deliveries

PLACE = Agenda("settle", 1, over="beside")
RUIN = Option("remove", Agenda("spread", 12, over="runs"), "remove", PLACE, "insert", pass_on=True)


def stops(seed):
    return deliveries(120, np.random.default_rng(seed))


def recorded(seed):
    bench = Bench(saltus.shipped_model("routing"), [stops(seed)], {}, {}, ["insert"])
    return policies.record(bench, [False], Entry((RUIN,)), RUIN, 0, 0, {"work": 1e6})


def test_the_plain_weights_are_the_plain_loop():
    problem = saltus.Problem("routing", stops(0))
    one, other = (
        problem.search(options=[each], samples=500, temperature=10.0)
        for each in (RUIN, policies.with_policy(RUIN, PLAIN))
    )
    assert (one.calls, one.gain) == (other.calls, other.gain)


def test_a_policy_that_stops_at_once_puts_nothing_back():
    at_once = policies.with_policy(RUIN, [float(name == "stop") for name in FEATURES])
    problem = saltus.Problem("routing", stops(0))
    chain = problem.chain(proposers=(), options=[at_once])
    while not chain.propose():
        pass
    assert problem.instance.lists.left_out() == chain.length


def test_a_replay_ends_each_sample_where_a_plain_walk_of_its_rows_does():
    replay, weights = policies.Replay([recorded(0)]), np.array([0, 0, -0.3, 1, 0, 0, 0.2, 0])
    walked = [
        next((row for row in range(first, last) if replay.features[row] @ weights > 0), last)
        for first, last in zip(replay.first, replay.last, strict=True)
    ]
    assert replay.ends(weights).tolist() == walked and (walked < replay.last).any()


def test_the_oracle_stops_each_sample_where_that_pays_most():
    replay = policies.Replay([recorded(0)])
    own = zip(replay.first[:: replay.cases], replay.last[:: replay.cases], strict=True)
    most = sum(replay.rewards[first : last + 1].max() for first, last in own)
    episode = replay.explore(np.array(PLAIN), 0, 1.0, 0)
    assert episode.reward == pytest.approx(most) and len(episode.shaped) == len(episode.gradients)


def test_a_learned_stop_earns_more_for_its_work_on_another_instance():
    learner = find(saltus.Learner, "direct-search")
    learned = policies.fit_policy(RUIN, [recorded(0)], learner, 0)[-1].mappings[-1].policy
    unseen = policies.Replay([recorded(1)])
    plain, own = (unseen.ends(np.array(each)) for each in (PLAIN, learned))
    rates = [unseen.worth[ends].sum() / unseen.work[ends].sum() for ends in (plain, own)]
    assert rates[1] > 1.03 * rates[0]
