"""Runs several tempered chains on threads, and pools their draws."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from saltus.errors import InputError
from saltus.factors.precision import Magnitudes
from saltus.files.model import Model
from saltus.inference.problem import Problem, read_data
from saltus.inference.settings import domain_settings
from saltus.parts.domain import Domain
from saltus.progress import progress
from saltus.sampling.blind_spots import BlindSpots
from saltus.sampling.convergence import Convergence
from saltus.sampling.history import stacked
from saltus.sampling.kinds import Kind, kinds_of
from saltus.sampling.marginals import Marginals
from saltus.sampling.plan import SamplingPlan
from saltus.sampling.posterior import Posterior
from saltus.sampling.proposers import exact_proposers
from saltus.sampling.tallies import pooled
from saltus.sampling.tempered_chain import TemperedChain, clock
from saltus.threads import in_parallel

NONE_FEASIBLE = (
    "No chain reached a state that keeps every hard constraint, so there is nothing to draw. "
    "Sample for longer, or see with `run` whether there is such a state."
)


def sample_model(
    domain: Domain, model: Model, data: Any, settings: dict[str, Any], plan: SamplingPlan
) -> Posterior:
    proposers = [each.name for each in exact_proposers(domain, model.proposers, plan.proposers)]
    given = domain_settings(domain, model.settings, settings)
    data = read_data(domain, data, given)
    seeds = np.random.default_rng(plan.seed).integers(2**62, size=plan.chains).tolist()

    def build(seed: int, kinds: Sequence[Kind] = ()) -> TemperedChain:
        problem = Problem(model, data, **settings)
        return TemperedChain(problem, proposers, kinds or kinds_of(problem), seed)

    is_open_ended = plan.seconds is plan.draws is None and not plan.draws_only
    with progress("Building the chains"):
        first = build(seeds[0])
        chains = [first, *(build(seed, first.kinds) for seed in seeds[1:])]
        plan = plan.with_budget(first.problem.size, first.is_compiled)
        for chain in chains:
            chain.start(plan)
        _check_precision(first)
    blind_spots, seconds = BlindSpots(chains, lambda: build(0, first.kinds)), 0.0
    while True:
        # Threads that all call plain Python would only queue for its lock.
        seconds += _run(chains, plan, given["workers"] if first.is_compiled else 1)
        posterior, may_improve = _pool(chains, plan, seconds, blind_spots)
        if not (is_open_ended and may_improve):
            return posterior
        if (longer := plan.longer(posterior.stats["samples"], first.is_compiled)) is None:
            return posterior
        plan = longer
        for chain in chains:
            chain.go_on(plan)


def _check_precision(chain: TemperedChain) -> None:
    """Replicas swap by their whole scores, so those too must resolve the temperature."""
    scorer = chain.problem._scorer
    known = chain.survey.magnitudes if scorer.tabulate() is None else scorer.magnitudes
    whole = abs(scorer.whole()[0]) / chain.problem.size
    Magnitudes(chain.plan.temperature, max(known.greatest, whole)).check()


def _run(chains: Sequence[TemperedChain], plan: SamplingPlan, workers: int) -> float:
    """Chains that outnumber the workers take turns, and share the seconds."""
    turns = math.ceil(len(chains) / workers)
    each, halt = plan.seconds and plan.seconds / turns, np.zeros(1, bool)

    def run(chain: TemperedChain) -> None:
        try:
            chain.run(each, halt, bar)
        except BaseException:
            halt[0] = True
            raise

    with progress(f"Sampling, in {len(chains)} chains", len(chains)) as bar:
        began = clock()
        list(in_parallel(run, chains, math.ceil(len(chains) / turns), halt))
        return clock() - began


def _pool(
    chains: Sequence[TemperedChain], plan: SamplingPlan, seconds: float, blind_spots: BlindSpots
) -> tuple[Posterior, bool]:
    """Also tell whether more draws could remove a warning."""
    records = [each.record for each in chains if each.record.count]
    if not records:
        raise InputError(NONE_FEASIBLE)
    kinds, total = records[0].kinds, sum(each.count for each in records)
    draws = {k.name: stacked([each.draws[at] for each in records])[0] for at, k in enumerate(kinds)}
    stats = {
        "chains": len(records),
        "draws": total,
        "samples": sum(each.replicas.samples for each in chains),
        "accepted": sum(each.replicas.accepted for each in chains),
        "seconds": seconds,
        "rungs": [each.replicas.rungs for each in chains],
        "round_trips": sum(each.replicas.round_trips for each in chains),
    }
    scores = stacked([each.scores for each in records])[0]
    drawn = Posterior(stats=stats, draws=draws, scores=scores, problem=chains[0].problem)
    if plan.draws_only:
        return drawn, False
    counts = [pooled([each.tallies[at] for each in records]) for at in range(len(kinds))]
    marginals = [
        Marginals(kind, len(kinds) > 1, own.variable, own.value, own.by_chain.sum(axis=0) / total)
        for kind, own in zip(kinds, counts, strict=True)
    ]
    convergence = Convergence(records, marginals, counts)
    unmoved = _without_proposer(chains, draws)
    fault = _too_few(chains, plan) or convergence.disagreement()
    if not (fault or unmoved):
        with progress("Checking the draws"):
            fault = blind_spots.find(marginals, draws)
    doubt = fault or convergence.roughness()
    posterior = attrs.evolve(
        drawn,
        stats=stats | {"rhat": convergence.highest_rhat, "ess": convergence.lowest_ess},
        warnings=tuple(filter(None, [unmoved, doubt and f"{doubt} {_advice(chains, plan)}"])),
        trusted=not (fault or unmoved),
        rhat=convergence.rhat,
        ess=convergence.ess,
        counted=(marginals, convergence),
    )
    return posterior, bool(doubt) and not unmoved


def _advice(chains: Sequence[TemperedChain], plan: SamplingPlan) -> str:
    if plan.rungs:
        return "Sample for longer, or leave out --rungs."
    if any(each.replicas.rungs == 1 for each in chains):
        return (
            "The model is too large to temper in this budget. Sample for longer, or a part of it."
        )
    return "Sample for longer, with --seconds or --draws."


def _too_few(chains: Sequence[TemperedChain], plan: SamplingPlan) -> str | None:
    if not (short := sum(each.record.count < (plan.draws or 1) for each in chains)):
        return None
    return (
        f"{short} of the {len(chains)} chains reached too few feasible states, so the marginals "
        "may miss some."
    )


def _without_proposer(chains: Sequence[TemperedChain], draws: dict[str, Any]) -> str | None:
    taken = [kind for action in chains[0].replicas.actions for kind in action.move._kinds]
    reached = {first for each in taken for first in (each._first, each._members)}
    for kind in chains[0].record.kinds:
        is_still = (draws[kind.name] == draws[kind.name][:, :1]).all()
        if is_still and kind.variables._first not in reached and not kind.variables._is_held():
            return (
                f"No proposer in use takes a '{kind.name}', and those variables never changed, so "
                "the marginals are conditional on their start. Name an exact proposer for them."
            )
    return None
