"""Watkins's Q(lambda) for factor graphs (Singh 2009, Algorithm 1).

Q(s, a) is the weights times the change in features, plus a constant. An option of k steps is
discounted by gamma ** k, which makes the process semi-Markov.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import Chain, Training, kernel

Array = NDArray[Any]
GAMMA, LAMBDA, EPSILON = 0.5, 0.5, 0.3
RATE, BIAS_RATE = 0.2, 0.02
DAMPING = 4.0  # keeps a move that barely changes the features from making a huge update
OPTIMISM = 4.0  # the most that the future may be worth, in usual rewards (their geometric mean)
CANDIDATES = 16  # actions sampled in each state: n in the algorithm
EPISODES = 20
FORGOTTEN = 1e-4  # a trace this faint is dropped, so a step costs its own features only

PENDING, Q, REWARD, DISCOUNT, NORM, FADE, TRACED = range(7)  # slots of Agent.episode
BIAS, USUAL_GAIN = range(2)  # slots of Agent.lasting


class Agent(NamedTuple):
    trace: Array  # float[weights], the eligibility e
    traced: Array  # int64[weights], where the trace is not 0
    is_traced: Array  # bool[weights]
    episode: Array  # float[7], mostly about the action whose update is still due
    lasting: Array  # float[2]
    lag: Array  # float[weights], the sum of each update times the sample that made it


@kernel
def _best_action(chain: Chain) -> float:
    """Sample actions, remember the one with the highest Q, and return that Q (lines 24 to 30)."""
    best = -math.inf
    for _ in range(CANDIDATES):
        if chain.propose():
            if chain.score_delta > best:
                best = chain.score_delta
                chain.remember()
            chain.reject()
    return best


@kernel
def _update(chain: Chain, agent: Agent, best: float) -> None:
    """Lines 23, 31 and 32, with the step divided by the size of the features."""
    last, lasting = agent.episode, agent.lasting
    # Staying put is worth 0. Uncapped, one overrated large move would raise every small one.
    future = min(max(best, 0.0), OPTIMISM * lasting[USUAL_GAIN])
    # The constant soaks up the value that any action leads to. It never affects a choice.
    error = last[REWARD] + last[DISCOUNT] * future - last[Q] - lasting[BIAS]
    lasting[BIAS] += BIAS_RATE * (last[DISCOUNT] * future - lasting[BIAS])
    traced, size = agent.traced[: int(last[TRACED])], DAMPING + last[NORM]
    for feature in traced:
        size += agent.trace[feature] ** 2
    for feature in traced:
        change = RATE * error * agent.trace[feature] / size
        chain.weights[feature] += change
        agent.lag[feature] += change * chain.samples
    last[PENDING] = 0


@kernel
def _fade(agent: Agent, factor: float) -> None:
    kept = 0
    for feature in agent.traced[: int(agent.episode[TRACED])]:
        agent.trace[feature] *= factor
        if abs(agent.trace[feature]) > FORGOTTEN:
            agent.traced[kept] = feature
            kept += 1
        else:
            agent.trace[feature], agent.is_traced[feature] = 0.0, False
    agent.episode[TRACED] = kept


@kernel
def _take(chain: Chain, agent: Agent, greedy: bool) -> None:
    """Accumulate the trace of the action just proposed, and observe its reward (lines 15 to 22)."""
    last = agent.episode
    _fade(agent, last[FADE] if greedy else 0.0)
    last[NORM] = 0.0
    for feature in chain.changed_features():
        last[NORM] += chain.feature_delta[feature] ** 2
        agent.trace[feature] += chain.feature_delta[feature]
        if not agent.is_traced[feature]:
            agent.is_traced[feature], agent.traced[int(last[TRACED])] = True, feature
            last[TRACED] += 1
    last[PENDING], last[Q] = 1, chain.score_delta
    last[DISCOUNT], last[FADE] = GAMMA**chain.length, (GAMMA * LAMBDA) ** chain.length
    last[REWARD] = chain.metric_delta  # the paper prints this with the sign reversed
    if chain.metric_delta > 1e-15:
        usual = agent.lasting[USUAL_GAIN] or chain.metric_delta
        agent.lasting[USUAL_GAIN] = usual * (chain.metric_delta / usual) ** BIAS_RATE
    chain.accept()


@kernel
def step(chain: Chain, agent: Agent) -> None:
    best = _best_action(chain)
    if agent.episode[PENDING]:
        _update(chain, agent, best)
    if chain.world.random() < EPSILON:
        if chain.propose():
            _take(chain, agent, False)
    elif best >= 0 and chain.recall():
        _take(chain, agent, True)


def fit(training: Training) -> Array:
    """Return the weights averaged over all samples, scaled so that the largest is 10."""
    chain, count = training.chain, len(training.chain.weights)
    lasting, lag = np.zeros(2), np.zeros(count)
    for episode in range(1, EPISODES + 1):
        training.restart()
        traces = np.zeros(count), np.zeros(count, np.int64), np.zeros(count, bool)
        agent = Agent(*traces, np.zeros(7), lasting, lag)
        training.repeat(step, agent, training.samples * episode // EPISODES - chain.samples)
    weights = np.asarray(chain.weights) - lag / max(chain.samples, 1)
    # Greedy search ignores the scale, but ties and the learned mix assume scores of about 1.
    scaled: Array = weights * 10 / (np.abs(weights[lag != 0]).max(initial=0.0) or 1.0)
    return scaled
