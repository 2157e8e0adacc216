"""Walks the states of a tiny problem, and notes where each leads."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import exp
from typing import Any, NamedTuple

import saltus
from saltus_devkit.checks.case import chains

State = tuple[tuple[int, ...], ...]
ROUNDS, STEPS = 60, 60


class Walk(NamedTuple):
    tries: Counter[State]
    flow: dict[State, dict[State, float]]  # moves from a state, weighted by their chance under MH
    seen: set[State]


def state_of(problem: saltus.Problem) -> State:
    """Return the state, with groups named by first appearance, since their indices mean nothing."""
    items = {id(partition.items) for partition in problem.partitions}
    groups = {id(partition.groups) for partition in problem.partitions}
    state = []
    for variables in problem.variables.values():
        values, names = variables.values().tolist(), dict[int, int]()
        if id(variables) in items:
            state.append(tuple(names.setdefault(value, len(names)) for value in values))
        elif id(variables) not in groups:
            state.append(tuple(values))
    return tuple(state)


def walk(problem: saltus.Problem, **settings: Any) -> Walk:
    result = Walk(Counter(), defaultdict(lambda: defaultdict(float)), set())
    for chain in chains(problem, ROUNDS, **settings):
        state = state_of(problem)
        for _ in range(STEPS):
            result.tries[state] += 1
            result.seen.add(state)
            if chain.propose():
                following = state_of(problem)
                result.flow[state][following] += exp(min(chain.log_q_ratio, 0.0))
                result.seen.add(following)
                chain.accept()
                state = following
    return result


def groupings(count: int) -> Iterator[tuple[int, ...]]:
    """Yield every partition of `count` items."""
    if count == 0:
        yield ()
        return
    for labels in groupings(count - 1):
        for group in range(max(labels, default=-1) + 2):
            yield (*labels, group)


def show(state: State) -> str:
    return " ".join(str(list(values)) for values in state)
