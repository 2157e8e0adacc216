"""Finds the candidates that are spelt differently and do the same."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.ranking import Candidate
from saltus.moves.option import Option, primitives
from saltus.search.problem import Problem
from saltus.state.world import World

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


@functools.cache
def _generators() -> list[Array]:
    return [np.array(World(seed)._generator) for seed in range(TRIES)]


def _effects(problem: Problem, option: Option, start: str | None) -> Any:
    chain, effects = problem.chain(proposers=(), options=[option], start=start), []
    generator = np.asarray(chain.world._generator)
    for state in _generators():
        generator[:] = state
        made = chain.propose()
        effects.append((chain.length, chain.score_delta if made else None))
        if made:
            chain.accept()
    # If the mappings seldom came into it here, that says nothing of them.
    return tuple(effects) if sum(calls > 1 for calls, _ in effects) > TRIES // 2 else option
