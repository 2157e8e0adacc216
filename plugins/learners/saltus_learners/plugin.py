"""Registers the learners."""

import saltus
from saltus_learners import q_lambda, samplerank


@saltus.hookimpl
def saltus_learners() -> list[saltus.Learner]:
    return [
        saltus.Learner("samplerank", samplerank.fit_with_margin),
        saltus.Learner("samplerank-paper", samplerank.fit_as_printed),
        saltus.Learner("q-lambda", q_lambda.fit, search="greedy", budget=4),
    ]
