import itertools

import numpy as np
import pytest

import saltus
from saltus_learners.policy_gradient import shaped_returns, whole_reward

FEATURES = np.random.default_rng(0).normal(size=(3, 2, 4))  # steps, actions, weights
PAY = np.random.default_rng(1).normal(size=(3, 2))


def episodes(weights):
    """Yield every episode of a tiny process, with its chance."""
    chance = np.exp(FEATURES @ weights)
    chance /= chance.sum(axis=1, keepdims=True)
    for taken in itertools.product(range(2), repeat=3):
        shaped = np.cumsum(PAY[range(3), taken]) ** 2  # an action affects later rewards too
        gradients = FEATURES[range(3), taken] - np.einsum("sa,saf->sf", chance, FEATURES)
        yield chance[range(3), taken].prod(), saltus.Episode(shaped.sum(), shaped, gradients)


@pytest.mark.parametrize("credit", [whole_reward, lambda e, b: shaped_returns(e, b, discount=1)])
def test_the_expected_update_is_the_gradient_of_the_expected_reward(credit):
    def expected(weights):
        return sum(chance * episode.reward for chance, episode in episodes(weights))

    weights = np.array([0.3, -0.2, 0.5, 0.1])
    update = sum(chance * credit(e, 0.7) @ e.gradients for chance, e in episodes(weights))
    slopes = [(expected(weights + h) - expected(weights - h)) / 2e-6 for h in np.eye(4) * 1e-6]
    assert update == pytest.approx(slopes, abs=1e-6)


def test_later_rewards_are_discounted():
    episode = saltus.Episode(0, np.array([1.0, 0, 4, 0, 16]), np.zeros((5, 1)))
    assert shaped_returns(episode, 0, 0.5).tolist() == [3, 4, 8, 8, 16]


def test_the_oracles_share_decays_by_epoch():
    shares = []

    def explore(weights, case, oracle, seed):
        shares.append(oracle)
        return next(episodes(weights))[1]

    process = saltus.DecisionProcess(
        weights=np.zeros(4),
        scale=np.ones(4),
        cases=1,
        play=lambda weights, cases: np.zeros(len(cases)),
        explore=explore,
        episodes=60,
    )
    next(each.part for each in saltus.installed() if each.name == "oracle-infused").fit(process)
    assert shares == pytest.approx(np.repeat([1, 0.8, 0.64], 20))


def test_a_policy_learner_is_refused_where_there_is_no_policy(citations):
    with pytest.raises(saltus.InputError, match="Use --learner samplerank"):
        saltus.train("coref", citations, truth="cluster", learner="boltzmann")
