"""What any search under a budget promises, and how plugins take part in it."""

import math
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pytest

import saltus
import spins

COUNT = 60
WORTH = np.random.default_rng(0).normal(size=(COUNT, 3))
BEST = WORTH.max(axis=1).sum()
UNBOUNDED = {"worth": [1.0], "first": [-0.1]}  # a template without gains hides the best score


class Dials(NamedTuple):
    dial: saltus.Variables
    worth: np.ndarray


@saltus.kernel
def worth(dials, index, value, out):
    out.add(0, dials.worth[index, value])


@saltus.kernel
def first_dial(world, dials, out):
    out.add(0, dials.dial[0])


@saltus.kernel
def first_dial_change(world, dials, out):
    out.add(0, dials.dial[0] - dials.dial.before(0))


@saltus.kernel
def wreck(world, dials, move):
    for index in range(len(dials.dial)):
        dials.dial[index] = world.randint(3)
        move.report(dials.dial, index)


@contextmanager
def installed(*more, name="dials", weights=None, **fields):
    weights = weights or {"worth": [1.0]}
    domain = saltus.Domain(
        name,
        "",
        build=lambda world, data, _: Dials(saltus.Variables(world, "dial", COUNT, values=3), data),
        starts={"zeros": lambda dials, rng: dials.dial.assign(np.zeros(COUNT))},
        item="dial",
        templates=list(weights),
        weights=weights,
        **{"structure": "variables", "proposers": ["set"]} | fields,
    )
    with saltus.using(
        domain,
        saltus.unary_factors("worth", 1, worth, variables=lambda each: each.dial, domain=name),
        saltus.FactorTemplate("first", 1, first_dial, first_dial_change, domain=name),
        *more,
    ):
        yield


@pytest.mark.parametrize("strategy", ["anneal", "sweeps", "crossover"])
def test_each_strategy_finds_the_best_state_and_stops_at_a_bound(strategy):
    with installed(bound=lambda dials: BEST):
        result = saltus.run("dials", WORTH, search=strategy, work=1e8)
    assert result.score == pytest.approx(BEST) and result.work < 1e6
    assert result.strategy == strategy


def test_a_strategy_that_does_not_apply_is_refused():
    with installed(), pytest.raises(saltus.InputError, match="does not apply"):
        saltus.run("dials", WORTH, search="levels")


@pytest.mark.parametrize(("rank", "chosen"), [(9, "idle"), (-1, "crossover")])
def test_the_highest_rank_that_applies_is_used(rank, chosen):
    idle = saltus.Strategy("idle", lambda search: lambda: None, rank=rank)
    with installed(idle, saltus.Strategy("never", lambda search: None, rank=99)):
        assert saltus.run("dials", WORTH, work=1e4).strategy == chosen


def test_a_template_without_gains_leaves_the_others_in_the_table():
    with installed(weights={"worth": [1.0], "first": [-100.0]}):
        result = saltus.run("dials", WORTH)
    assert result.paths["worth"] == "before the move: it is in a gain table"
    assert result.paths["first"] == "by change and undo: it has no `gains`"
    assert result.score == pytest.approx(BEST - WORTH[0].max() + WORTH[0, 0])


@pytest.mark.parametrize("strategy", ["anneal", "sweeps"])
def test_the_users_temperature_is_taken(strategy):
    with spins.installed():
        problem = saltus.Problem("spins", spins.bound_in_pairs(60, 0))
        cold, hot = (
            problem.search(search=strategy, work=3e5, temperature=each, options=()).accepted
            for each in (1e-6, 10.0)
        )
    assert hot > 20 * cold


def test_the_mix_leaves_a_harmful_move_little_of_the_work():
    harmful = saltus.Proposer("wreck", [], wreck, domain="dials")
    with installed(harmful, weights=UNBOUNDED, proposers=["set", "wreck"]):
        learned, uniform = (
            saltus.run("dials", WORTH, search="anneal", work=20_000, mix=each, options=()).samples
            for each in ("learned", "uniform")
        )
    assert learned > 1.3 * uniform  # a wreck costs as much as many other samples


def test_an_option_is_rebuilt_by_a_role_of_the_authors_own(tmp_path):
    option = saltus.Option("wreck", "any-one", "set")
    with installed(saltus.Proposer("wreck", [], wreck, role="shake", domain="dials")):
        saltus.save_options(tmp_path / "options.json", [option], "dials")
    with installed(saltus.Proposer("stir", [], wreck, role="shake", domain="pot"), name="pot"):
        (rebuilt,) = saltus.load_options(tmp_path / "options.json", "pot")
    assert str(rebuilt) == "stir (any-one) set"


def test_a_start_from_another_problem_is_refused():
    with installed(), pytest.raises(saltus.InputError, match="a possible value for each"):
        saltus.run("dials", WORTH, start={"dial": np.full(COUNT, 3)})


def test_a_hard_constraint_outside_the_table_is_kept():
    table = np.vstack([[0, 1e6, 1e6], WORTH[1:]])
    with installed(weights={"worth": [1.0], "first": [-math.inf]}):
        result = saltus.run("dials", table)
    assert result.score == pytest.approx(BEST - WORTH[0].max())
