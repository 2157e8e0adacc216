"""Registers the learners."""

import saltus
from saltus_learners import direct_search, policy_gradient, q_lambda, samplerank


@saltus.hookimpl
def saltus_learners() -> list[saltus.Learner]:
    return [
        saltus.Learner("samplerank", samplerank.fit_with_margin),
        saltus.Learner("samplerank-paper", samplerank.fit_as_printed),
        saltus.Learner("q-lambda", q_lambda.fit, search="greedy", budget=4),
        saltus.Learner("boltzmann", policy_gradient.fit_boltzmann, policy=True),
        saltus.Learner("reward-shaping", policy_gradient.fit_shaped, policy=True),
        saltus.Learner("apprenticeship", policy_gradient.fit_apprentice, policy=True),
        saltus.Learner("oracle-infused", policy_gradient.fit_oracle_infused, policy=True),
        saltus.Learner("direct-search", direct_search.fit, policy=True),
    ]
