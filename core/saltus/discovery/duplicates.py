"""Finds the candidates that are spelt differently and do the same."""

from collections.abc import Sequence
from typing import Any

from saltus.discovery.ranking import Candidate
from saltus.inference.problem import Problem
from saltus.moves.option import Option, primitives

TRIES = 48


def distinct(
    problem: Problem, candidates: Sequence[Candidate], start: str | None
) -> list[Candidate]:
    """Of chains of the same proposers that take the same steps from the same seeds, keep one."""
    first: dict[Any, Candidate] = {}
    for each in candidates:
        option = each.option
        effects = _effects(problem, option, start)
        first.setdefault((tuple(primitives(option)), effects), each)
    return list(first.values())


def _effects(problem: Problem, option: Option, start: str | None) -> Any:
    chain, effects = problem.chain(proposers=(), options=[option], start=start), []
    for seed in range(TRIES):
        chain.world._seed(seed)
        made = chain.propose()
        effects.append((chain.length, chain.score_delta if made else None))
        if made:
            chain.reject()
    # If the mappings seldom came into it here, that says nothing of them.
    return tuple(effects) if sum(calls > 1 for calls, _ in effects) > TRIES // 2 else option
