"""The four policy learners of Jiang et al. 2012. They differ in who acts and what is credited."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus import DecisionProcess, Episode

Vector = NDArray[np.float64]
EPOCHS = 30
EPISODES = 3000
BATCH = 20  # episodes a step
DISCOUNT = 0.9  # at 0.5, the reward falls as the oracle fades
ORACLE_DECAY = 0.8
STEP = 0.02  # the divergence, in nats an action, by which the first step moves the policy
DAMPING = 1e-3
JUDGED = 400  # cases on which the epochs are compared


def whole_reward(episode: Episode, baseline: float) -> Vector:
    """Credit every action with the episode's reward."""
    return np.full(len(episode.shaped), episode.reward - baseline)


def shaped_returns(episode: Episode, _: float, discount: float = DISCOUNT) -> Vector:
    """Credit each action with the discounted sum of the shaped rewards from it on."""
    returns, shift = np.array(episode.shaped), 1
    while shift < len(returns):  # each pass doubles the horizon
        returns[:-shift] += discount**shift * returns[shift:]
        shift *= 2
    return returns


def likelihood(episode: Episode, _: float) -> Vector:
    """Credit every action alike, which gives the gradient of a maximum-entropy classifier."""
    return np.ones(len(episode.shaped))


def fit_boltzmann(process: DecisionProcess) -> Vector:
    return _ascend(process, whole_reward, lambda _: 0.0)


def fit_shaped(process: DecisionProcess) -> Vector:
    return _ascend(process, shaped_returns, lambda _: 0.0)


def fit_apprentice(process: DecisionProcess) -> Vector:
    return _ascend(process, likelihood, lambda _: 1.0)


def fit_oracle_infused(process: DecisionProcess) -> Vector:
    return _ascend(process, shaped_returns, lambda epoch: ORACLE_DECAY**epoch)


def _ascend(
    process: DecisionProcess,
    credit: Callable[[Episode, float], Vector],
    oracle_share: Callable[[int], float],
) -> Vector:
    """Follow the natural gradient, and return the weights of the epoch that plays best."""
    assert process.explore
    rng, weights = np.random.default_rng(process.seed), np.array(process.weights)
    episodes = EPISODES if process.episodes is None else process.episodes
    epochs, steps = min(EPOCHS, episodes // BATCH), max(episodes // (EPOCHS * BATCH), 1)
    judged = rng.permutation(process.cases)[:JUDGED].tolist()
    best, best_reward, baseline = weights, -np.inf, 0.0
    fisher = np.zeros((len(weights), len(weights)))
    with saltus.progress("Learning the policy", epochs) as advance:
        for epoch in range(epochs):
            for _ in range(steps):
                batch = [
                    process.explore(weights, case, oracle_share(epoch), int(rng.integers(2**31)))
                    for case in rng.integers(process.cases, size=BATCH).tolist()
                ]
                gradient = sum(credit(each, baseline) @ each.gradients for each in batch)
                baseline = float(np.mean([each.reward for each in batch]))
                scaled = np.concatenate([each.gradients for each in batch]) * process.scale
                fisher = 0.5 * fisher + 0.5 * scaled.T @ scaled / max(len(scaled), 1)
                size = STEP * (1 - epoch / epochs) ** 2
                weights = weights + process.scale * _step(gradient * process.scale, fisher, size)
            if (reward := process.play(weights, judged).mean()) >= best_reward:
                best, best_reward = weights, reward
            advance(1)
    return best


def _step(gradient: Vector, fisher: Vector, divergence: float) -> Vector:
    """Return the step along the natural gradient that changes the policy by so much."""
    direction = np.linalg.solve(fisher + DAMPING * np.eye(len(gradient)), gradient)
    length = float(gradient @ direction)
    return direction * np.sqrt(2 * divergence / length) if length > 0 else 0 * gradient
