"""SampleRank: make the model rank neighbouring states as the metric does (Singh 2009, 2.3)."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import Chain, Training, kernel

Array = NDArray[Any]
RESTARTS = (8, 200)  # the least and the most
EPISODE = 20  # samples a variable, after which a walk has little left to teach
TEMPERATURE = 0.1
TIE = 1e-15  # metrics closer than this express no preference


class Perceptron(NamedTuple):
    rate: float


class AdaGrad(NamedTuple):
    rate: float
    margin: float
    guided: bool  # walk by the metric, not by the model
    squares: Array  # float[weights], the sum of squared gradients
    lag: Array  # float[weights], the sum of each update times the sample that made it


@kernel
def _walk(chain: Chain, accepts: bool) -> None:
    if accepts:
        chain.accept()
    else:
        chain.reject()


@kernel
def paper_step(chain: Chain, learner: Perceptron) -> None:
    if not chain.propose():
        return
    overrated = chain.metric_delta < -TIE and chain.score_delta > 0
    underrated = chain.metric_delta > TIE and chain.score_delta <= 0
    if overrated or underrated:
        step = learner.rate if underrated else -learner.rate
        for feature in chain.changed_features():
            chain.weights[feature] += step * chain.feature_delta[feature]
    _walk(chain, chain.metropolis(TEMPERATURE))


@kernel
def margin_step(chain: Chain, learner: AdaGrad) -> None:
    if not chain.propose():
        return
    norm = 0.0
    for feature in chain.changed_features():
        norm += chain.feature_delta[feature] ** 2
    # A move counts by the root of its size, or merging large groups would drown out the rest.
    scale = math.copysign(1 / max(norm, 1e-18) ** 0.25, chain.metric_delta)
    if abs(chain.metric_delta) > TIE and scale * chain.score_delta < learner.margin:
        for feature in chain.changed_features():
            gradient = scale * chain.feature_delta[feature]
            learner.squares[feature] += gradient**2
            step = learner.rate * gradient / math.sqrt(learner.squares[feature] + 1e-6)
            chain.weights[feature] += step
            learner.lag[feature] += step * chain.samples
    _walk(chain, chain.metric_delta >= 0 if learner.guided else chain.metropolis(TEMPERATURE))


def _restarts(training: Training) -> int:
    return int(np.clip(training.samples // (EPISODE * training.size), *RESTARTS))


def _episodes(training: Training, step: Any, learners: list[Any]) -> None:
    for episode, learner in enumerate(learners, 1):
        training.restart()
        end = training.samples * episode // len(learners)
        training.repeat(step, learner, end - training.chain.samples)


def fit_as_printed(training: Training) -> Array:
    """The update of section 2.3, with a rate of 1."""
    _episodes(training, paper_step, [Perceptron(rate=1.0)] * _restarts(training))
    return np.array(training.chain.weights)


def fit_with_margin(training: Training) -> Array:
    """Adds a margin and AdaGrad, and returns the weights averaged over all samples.

    Every other episode walks by the metric. A model that is too timid to leave its start would
    otherwise never see a good state, and so never learn better.
    """
    chain = training.chain
    squares, lag = np.zeros((2, len(chain.weights)))
    episodes = range(_restarts(training))
    learners = [AdaGrad(training.rate, 1.0, at % 2 == 0, squares, lag) for at in episodes]
    _episodes(training, margin_step, learners)
    averaged: Array = np.asarray(chain.weights) - lag / max(chain.samples, 1)
    return averaged
