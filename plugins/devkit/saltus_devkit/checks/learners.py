"""Checks of a learner, on a case that one weight separates."""

from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

import saltus
from saltus import Domain, Learner
from saltus_devkit.checks.case import Violation, example
from saltus_devkit.checks.policies import choices

NAME = "separable-case"
SAMPLES = 20_000


class Signs(NamedTuple):
    label: saltus.Variables
    reading: NDArray[np.float64]


@saltus.kernel
def _flip(world: saltus.World, signs: Signs, move: saltus.Move) -> None:
    signs.label[move.arguments[0]] = 1 - signs.label[move.arguments[0]]
    move.report(signs.label, move.arguments[0])


@saltus.kernel
def _features(signs: Signs, index: int, value: int, out: saltus.Features) -> None:
    out.add(0, value * signs.reading[index])
    out.add(1, value)


SEPARABLE = Domain(
    NAME,
    "Label each reading with its sign.",
    read=lambda path, _: np.loadtxt(path),
    build=lambda world, data, _: Signs(saltus.Variables(world, "sign", len(data)), data),
    write=lambda signs, path: np.savetxt(path, signs.label.values(), "%d"),
    starts={
        "random": lambda signs, rng: signs.label.assign(rng.integers(2, size=len(signs.label)))
    },
    proposers=["flip"],
    templates=["reading"],
    metric="accuracy",
    example=lambda size, rng: (rng.uniform(1, 2, size) * (-1) ** np.arange(size), {}),
)
PARTS = (
    SEPARABLE,
    saltus.Proposer("flip", ["sign"], _flip, domain=NAME),
    saltus.unary_factors("reading", 2, _features, variables=lambda s: s.label, domain=NAME),
    saltus.accuracy_metric(variables=lambda s: s.label, truth=lambda s: s.reading > 0, domain=NAME),
)


def _train(learner: Learner) -> tuple[NDArray[np.float64], Any]:
    """Return the learned weights and their accuracy."""
    if learner.policy:
        process = choices()
        weights = learner.fit(process)
        return weights, process.play(weights, range(process.cases)).mean()
    data, _ = example(SEPARABLE, 40)
    with saltus.using(*PARTS, attrs.evolve(learner, domain=NAME)):
        model = saltus.train(NAME, data, learner=learner.name, samples=SAMPLES)
        accuracy = saltus.evaluate(model, data).metrics["accuracy"]
        return next(iter(model.weights.values())), accuracy


def learns_a_separable_case(learner: Learner, _: Domain) -> None:
    accuracy = _train(learner)[1]
    if accuracy < 1:
        advice = (
            "Return the weights that raise process.play."
            if learner.policy
            else "Move the weights along chain.feature_delta when chain.metric_delta is positive, "
            "against it when that is negative, and return them."
        )
        raise Violation(f"it reached {accuracy:.0%} on a case that one weight separates. {advice}")


def follows_the_seed(learner: Learner, _: Domain) -> None:
    first, second = (_train(learner)[0] for _ in range(2))
    if not np.array_equal(first, second):
        source = "process.seed" if learner.policy else "chain.world"
        raise Violation(f"one seed gave two sets of weights. Draw only from {source}.")


CHECKS = (learns_a_separable_case, follows_the_seed)
