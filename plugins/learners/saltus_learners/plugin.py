"""Registers the learners."""

from collections.abc import Callable

import saltus
from saltus_learners import direct_search, policy_gradient, q_lambda, samplerank
from saltus_learners.policy_gradient import Vector

Fit = Callable[[saltus.DecisionProcess], Vector]


def _by_gradient(name: str, fit: Fit) -> saltus.Learner:
    """A process that gives no gradients gets the direct search."""
    return saltus.Learner(
        name, lambda p: fit(p) if p.explore else direct_search.fit(p), policy=True
    )


@saltus.hookimpl
def saltus_learners() -> list[saltus.Learner]:
    return [
        saltus.Learner("samplerank", samplerank.fit_with_margin),
        saltus.Learner("samplerank-paper", samplerank.fit_as_printed),
        saltus.Learner("q-lambda", q_lambda.fit, search="greedy", budget=4),
        _by_gradient("boltzmann", policy_gradient.fit_boltzmann),
        _by_gradient("reward-shaping", policy_gradient.fit_shaped),
        _by_gradient("apprenticeship", policy_gradient.fit_apprentice),
        _by_gradient("oracle-infused", policy_gradient.fit_oracle_infused),
        saltus.Learner("direct-search", direct_search.fit, policy=True),
    ]
