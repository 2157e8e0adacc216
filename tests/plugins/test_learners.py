from typing import NamedTuple

import numpy as np
import pytest

import saltus
import toys
from saltus_learners import q_lambda, samplerank

# From the start, the way to the best state leads through a worse one.
QUALITY = np.array([0.3, 0.2, 1.0])


@saltus.kernel
def stroll(world, row, move):
    index = move.arguments[0]
    row.cell[index] = min(max(row.cell[index] + 2 * world.randint(2) - 1, 0), 2)
    move.report(row.cell, index)


@saltus.kernel
def which(row, index, value, out):
    out.add(value, 1.0)


@saltus.kernel
def quality(world, row):
    return QUALITY[row.cell[0]]


@saltus.kernel
def quality_delta(world, row):
    return QUALITY[row.cell[0]] - QUALITY[row.cell.before(0)]


@pytest.fixture
def valley():
    parts = (
        saltus.Proposer("stroll", ["cell"], stroll),
        saltus.unary_factors("which", 3, which, variables=toys.cells),
        saltus.Metric("quality", quality, quality_delta),
    )
    with toys.installed(*parts, proposers=["stroll"], templates=["which"], metric="quality"):
        yield np.zeros((1, 3))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("learner", "reached"), [("q-lambda", 1.0), ("samplerank", 0.3)])
def test_delayed_reward_gets_past_a_local_optimum(valley, learner, reached, seed):
    model = saltus.train("row", valley, learner=learner, seed=seed)
    assert saltus.evaluate(model, valley, search="greedy").metrics["quality"] == reached


def chain_in(valley, **settings):
    model = saltus.Model("row", {"which": np.zeros(3)}, ("stroll",))
    return saltus.Problem(model, valley).chain(learning=True, **settings)


def test_an_option_is_discounted_by_its_length(valley):
    option = saltus.Option("increment", "any-one", "increment")
    chain = chain_in(valley, proposers=(), options=[option])
    arrays = np.zeros(3), np.zeros(3, np.int64), np.zeros(3, bool)
    agent = q_lambda.Agent(*arrays, np.zeros(7), np.zeros(2), np.zeros(3))
    assert chain.propose()
    q_lambda._take(chain, agent, True)
    q_lambda._update(chain, agent, 1.0)
    # The reward is 0.7 and the features change by (-1, 0, 1), whose squares sum to 2.
    step = q_lambda.RATE * (0.7 + q_lambda.GAMMA**2 * 1.0) / (q_lambda.DAMPING + 2 + 2)
    assert list(chain.weights) == pytest.approx([-step, 0, step])


@pytest.mark.parametrize(
    ("weights", "expected"),
    [([0, 1, 0], [1, 0, 0]), ([0, 0, 0], [0, 0, 0]), ([1, 0, 0], [1, 0, 0])],
)
def test_the_printed_update_fires_only_on_a_misranked_pair(valley, weights, expected):
    chain = chain_in(valley, proposers="increment")
    np.asarray(chain.weights)[:] = weights
    samplerank.paper_step(chain, samplerank.Perceptron(1.0))
    assert list(chain.weights) == expected


class Nothing(NamedTuple):
    pass


def test_a_step_that_never_proposes_is_an_error_not_a_hang(valley):
    idle = saltus.Learner("idle", lambda training: training.repeat(lambda *_: 0, Nothing(), 10))
    with saltus.using(idle), pytest.raises(saltus.PluginError, match="must call chain"):
        saltus.train("row", valley, learner="idle")


@pytest.mark.parametrize("learner", ["samplerank", "samplerank-paper", "q-lambda"])
def test_each_learner_generalises(citations, unseen, learner):
    model = saltus.train("coref", citations, truth="cluster", learner=learner)
    assert saltus.evaluate(model, unseen, truth="cluster").metrics["pairwise-f1"] > 0.9
