import numpy as np
import pytest

import saltus
import toys
from saltus import Option

UP = ("increment", "any-one", "increment", "any-one", "increment")


@pytest.fixture(autouse=True)
def row():
    with toys.installed():
        yield


def proposal(table, option, **settings):
    problem = toys.problem(table)
    chain = problem.chain(proposers=(), options=[option], **settings)
    assert chain.propose()
    return chain, problem.instance.cell.values().tolist()


def test_steps_run_as_one_sample_and_their_ratios_add():
    chain, values = proposal([[0, 1, 5, 3]], Option(*UP))
    assert (values, chain.samples, chain.length) == ([3], 1, 3)
    assert (chain.score_delta, chain.log_q_ratio) == (3, 0.75)


def test_an_option_ends_when_a_step_declines():
    chain, values = proposal([[0, 1]], Option(*UP))
    assert (values, chain.length, chain.log_q_ratio) == ([1], 2, 0.25)


def test_an_option_ends_when_its_mapping_has_no_arguments():
    chain, values = proposal([[0, 1, 2]], Option("increment", "any-two", "increment"))
    assert (values, chain.length) == ([1], 1)


def test_an_option_is_declined_outside_its_initiation_set():
    chain = toys.problem([[0]]).chain(proposers=(), options=[Option(*UP)])
    assert not chain.propose()
    assert (chain.samples, chain.length) == (1, 1)


@pytest.mark.parametrize(("pass_on", "expected"), [(False, {2}), (True, {0, 1, 2})])
def test_a_step_with_nothing_to_do_may_pass_its_arguments_on(pass_on, expected):
    problem, seen = toys.problem([[0, 0, 0]]), set()
    problem.instance.cell.assign(2)
    option = Option("increment", "any-one", "redraw", pass_on=pass_on)
    chain = problem.chain(proposers=(), options=[option], start="current")
    for _ in range(50):
        changed = chain.propose()
        seen.add(problem.instance.cell[0])
        if changed:
            chain.reject()
    assert seen == expected


@pytest.mark.parametrize("learning", [False, True])
def test_the_best_prefix_is_kept_with_its_score_ratio_and_features(learning):
    chain, values = proposal([[0, -1, 5, 3]], Option(*UP, best_prefix=True), learning=learning)
    assert (values, chain.score_delta, chain.log_q_ratio, chain.length) == ([2], 5, 0.5, 3)
    assert list(chain.feature_delta) == [5 * learning]
    assert chain.metric_delta == learning


def test_options_nest_and_each_keeps_its_own_prefix():
    inner = Option(*UP, best_prefix=True)
    chain, values = proposal([[0, 4, 1, 2, 3]], Option(inner, "any-one", "increment"))
    assert (values, chain.score_delta, chain.length) == ([2], 1, 4)


def test_termination_is_drawn_before_each_later_step():
    chain = toys.problem([[0, 1, 2, 3]]).chain(proposers=(), options=[Option(*UP, termination=0.4)])
    lengths = []
    for _ in range(4000):
        assert chain.propose()
        lengths.append(chain.length)
        chain.reject()
    # Four standard errors of a share of 4,000 is 0.03.
    assert np.bincount(lengths)[1:] / 4000 == pytest.approx([0.4, 0.24, 0.36], abs=0.03)


@pytest.mark.parametrize("chain", [(), ("a",), ("a", "m"), ("a", Option("a", "m", "a"), "a")])
def test_a_malformed_option_is_refused(chain):
    with pytest.raises(saltus.InputError):
        Option(*chain)
