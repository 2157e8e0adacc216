"""Runs several tempered chains on threads, and pools their draws."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import saltus
from saltus import InputError, Posterior, Sampling, in_parallel
from saltus_strategies.tempering.blind_spots import BlindSpots
from saltus_strategies.tempering.convergence import Convergence
from saltus_strategies.tempering.history import stacked
from saltus_strategies.tempering.lengths import longer, with_budget
from saltus_strategies.tempering.tallies import pooled
from saltus_strategies.tempering.tempered_chain import TemperedChain
from saltus_strategies.tempering.trace_plot import plot_traces

NONE_FEASIBLE = (
    "No chain reached a state that keeps every hard constraint, so there is nothing to draw. "
    "Sample for longer, or see with `run` whether there is such a state."
)


class Sampler:
    """Making one builds the chains, and `run` samples."""

    def __init__(self, sampling: Sampling) -> None:
        plan = self.plan = with_budget(sampling.plan, sampling.size, sampling.is_compiled)
        seeds = np.random.default_rng(plan.seed).integers(2**62, size=plan.chains).tolist()
        worlds = [sampling, *(sampling.another() for _ in seeds[1:])]
        self.sampling, self.chains = sampling, list(map(TemperedChain, worlds, seeds))
        for chain in self.chains:
            chain.start(plan)
        sampling.check_precision()

    def run(self) -> Posterior:
        sampling, chains, plan, seconds = self.sampling, self.chains, self.plan, 0.0
        is_open_ended = plan is not sampling.plan and not plan.draws_only
        blind_spots = BlindSpots(chains, lambda: TemperedChain(sampling.another(), 0))
        while True:
            # Threads that all call plain Python would only queue for its lock.
            seconds += _run(chains, plan, sampling.workers if sampling.is_compiled else 1)
            posterior, may_improve = _pool(chains, plan, seconds, blind_spots)
            if not (is_open_ended and may_improve):
                return posterior
            if (plan := longer(plan, posterior.stats["samples"], sampling.is_compiled)) is None:
                return posterior
            for chain in chains:
                chain.go_on(plan)


def _run(chains: Sequence[TemperedChain], plan: Any, workers: int) -> float:
    """Chains that outnumber the workers take turns, and share the seconds."""
    turns = math.ceil(len(chains) / workers)
    each, halt = plan.seconds and plan.seconds / turns, np.zeros(1, bool)

    def run(chain: TemperedChain) -> None:
        try:
            chain.run(each, halt, bar)
        except BaseException:
            halt[0] = True
            raise

    with saltus.progress(f"Sampling, in {len(chains)} chains", len(chains)) as bar:
        began = chains[0].sampling.clock()
        list(in_parallel(run, chains, math.ceil(len(chains) / turns), halt))
        return chains[0].sampling.clock() - began


def _pool(
    chains: Sequence[TemperedChain], plan: Any, seconds: float, blind_spots: BlindSpots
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
    sampling, drawn = chains[0].sampling, {"draws": draws, "scores": scores}
    if plan.draws_only:
        return sampling.posterior(stats=stats, **drawn), False
    counts = [pooled([each.tallies[at] for each in records]) for at in range(len(kinds))]
    marginals = [
        sampling.marginals(kind, own.variable, own.value, own.by_chain.sum(axis=0) / total)
        for kind, own in zip(kinds, counts, strict=True)
    ]
    convergence = Convergence(records, marginals, counts)
    unmoved = _without_proposer(chains, draws)
    fault = _too_few(chains, plan) or convergence.disagreement()
    if not (fault or unmoved):
        with saltus.progress("Checking the draws"):
            fault = blind_spots.find(marginals, draws)
    doubt = fault or convergence.roughness()
    posterior = sampling.posterior(
        stats=stats | {"rhat": convergence.highest_rhat, "ess": convergence.lowest_ess},
        warnings=tuple(filter(None, [unmoved, doubt and f"{doubt} {_advice(chains, plan)}"])),
        trusted=not (fault or unmoved),
        rhat=convergence.rhat,
        ess=convergence.ess,
        counted=(marginals, functools.partial(plot_traces, convergence)),
        **drawn,
    )
    return posterior, bool(doubt) and not unmoved


def _advice(chains: Sequence[TemperedChain], plan: Any) -> str:
    if plan.rungs:
        return "Sample for longer, or leave out --rungs."
    if any(each.replicas.rungs == 1 for each in chains):
        return (
            "The model is too large to temper in this budget. Sample for longer, or a part of it."
        )
    return "Sample for longer, with --seconds or --draws."


def _too_few(chains: Sequence[TemperedChain], plan: Any) -> str | None:
    if not (short := sum(each.record.count < (plan.draws or 1) for each in chains)):
        return None
    return (
        f"{short} of the {len(chains)} chains reached too few feasible states, so the marginals "
        "may miss some."
    )


def _without_proposer(chains: Sequence[TemperedChain], draws: dict[str, Any]) -> str | None:
    for kind in chains[0].record.kinds:
        is_still = (draws[kind.name] == draws[kind.name][:, :1]).all()
        if (
            is_still
            and not chains[0].sampling.is_proposed(kind.variables)
            and not kind.variables.is_held()
        ):
            return (
                f"No proposer in use takes a '{kind.name}', and those variables never changed, so "
                "the marginals are conditional on their start. Name an exact proposer for them."
            )
    return None
