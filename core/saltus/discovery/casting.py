"""Turns the trajectories of each round into candidates."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from saltus.discovery.agendas import propose_loops
from saltus.discovery.chains import Counts, count_chains, count_links
from saltus.discovery.dependencies import Near
from saltus.discovery.duplicates import distinct
from saltus.discovery.proposals import pooled, propose, propose_jointly
from saltus.discovery.ranking import Candidate
from saltus.discovery.transfer import installed_options
from saltus.factors.adjacency import Adjacency
from saltus.moves.agenda import Agenda
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, Step, mappings_in, nested, primitives
from saltus.search.problem import Problem
from saltus.search.settings import SearchSettings
from saltus.search.trajectory import Trajectory


def _views(problem: Problem) -> list[Callable[[Step], bool] | None]:
    """Look at each joined domain's moves by themselves, and then at all moves.

    Among all moves, another domain's come between two of its own, and hide their link.
    """

    def within(domain: str, step: Step) -> bool:
        origins = (problem._actions.proposer(name)._origin for name in primitives(step))
        return all(origin[:1] == (domain,) for origin in origins)

    return [*(functools.partial(within, each.name) for each in problem.domain._joins), None]


def _near(problem: Problem) -> Near:
    edges = problem._graph.edges(joint=True)
    cells = [kind._first + np.reshape(pairs, (-1, 2)).astype(np.int64) for kind, pairs, _ in edges]
    pairs = np.concatenate([np.zeros((0, 2), np.int64), *cells])
    found = Adjacency.of(len(problem.world._cells), pairs, np.zeros(len(pairs)))
    return Near(np.array(found.start), np.array(found.other, np.int64))


class Casting:
    """Pools the links of all rounds. With `loops`, candidates may have an agenda."""

    def __init__(
        self,
        problem: Problem,
        search: SearchSettings,
        mappings: Sequence[Mapping],
        *,
        loops: bool,
        max_length: int,
        tail: float,
    ) -> None:
        self.problem, self.start, self.mappings, self.loops = problem, search.start, mappings, loops
        self.max_length, self.tail = max_length, tail
        self.links: list[Counts] = [{} for _ in _views(problem)]
        self.chains: Counts = {}
        proposers = [step for step in problem._steps(search) if isinstance(step, str)]
        shipped = filter(self._is_usable, installed_options(problem.domain, proposers))
        self.shipped = [Candidate(option, 0, 0.0) for option in shipped]

    def _is_usable(self, option: Option) -> bool:
        names = {each.name for each in self.mappings}
        return mappings_in(option) <= names and all(
            self.loops and self.problem._actions.can_repeat(step)
            for each in nested(option)
            for link, step in zip(each.mappings, each.steps[1:], strict=True)
            if isinstance(link, Agenda)
        )

    def add(self, problem: Problem, trajectories: Sequence[Trajectory]) -> None:
        binder, near = problem._binder, _near(problem)
        self.links = [
            pooled(
                earlier, count_links(trajectories, self.mappings, binder, self.tail, among, near)
            )
            for earlier, among in zip(self.links, _views(problem), strict=True)
        ]
        if not problem.domain._joins:
            self.chains = count_chains(
                trajectories, self.mappings, binder, self.max_length, self.tail
            )

    def candidates(
        self, kept: Sequence[Option], leaders: Sequence[Option], chains: int | None = None
    ) -> list[Candidate]:
        """Return what is shipped, loops that carry on from the `leaders` or not, and chains."""
        if self.problem.domain._joins:
            straight = propose_jointly(self.links, kept)
        else:
            straight = propose(self.links[0], self.chains, kept)
        straight = distinct(self.problem, straight, self.start)[:chains]
        loops = propose_loops(self.links[-1], self.problem._actions, leaders) if self.loops else []
        found = {each.option: each for each in (*self.shipped, *loops, *straight)}
        return [each for option, each in found.items() if option not in kept]
