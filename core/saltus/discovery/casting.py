"""Turns the trajectories of each round into candidates."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from saltus.discovery.agendas import propose_loops
from saltus.discovery.chains import Counts, count_chains, count_links
from saltus.discovery.dependencies import Near
from saltus.discovery.duplicates import distinct
from saltus.discovery.plan import Plan
from saltus.discovery.proposals import pooled, propose, propose_jointly
from saltus.discovery.ranking import Candidate
from saltus.factors.adjacency import Adjacency
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, Step, has_agenda, mappings_in, primitives
from saltus.search.library import installed_options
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
    """Pools the links of all rounds. Naming the mappings confines it to chains of them."""

    def __init__(
        self, problem: Problem, search: SearchSettings, mappings: Sequence[Mapping], plan: Plan
    ) -> None:
        self.problem, self.start, self.mappings = problem, search.start, mappings
        self.loops, self.max_length = plan.mappings is None, plan.max_length
        self.tail = 1.0 if plan.tail is None else plan.tail
        self.links: list[Counts] = [{} for _ in _views(problem)]
        self.counts: Counts = {}
        names = (step for step in problem._steps(search) if isinstance(step, str))
        proposers = list(map(problem._actions.proposer, names))
        found = installed_options(problem.domain, proposers) if plan._uses_library else []
        self.library = list(filter(self._is_usable, found))

    def _is_usable(self, option: Option) -> bool:
        names = {each.name for each in self.mappings}
        is_allowed = mappings_in(option) <= names and (self.loops or not has_agenda(option))
        return is_allowed and self.problem._applies(option) and self.problem._actions.fits(option)

    def add(self, problem: Problem, trajectories: Sequence[Trajectory]) -> None:
        binder, near = problem._binder, _near(problem)
        self.links = [
            pooled(
                earlier, count_links(trajectories, self.mappings, binder, self.tail, among, near)
            )
            for earlier, among in zip(self.links, _views(problem), strict=True)
        ]
        if not problem.domain._joins:
            self.counts = count_chains(
                trajectories, self.mappings, binder, self.max_length, self.tail
            )

    def chains(self, kept: Sequence[Option]) -> list[Candidate]:
        """Return the mined chains, the most promising first."""
        if self.problem.domain._joins:
            straight = propose_jointly(self.links, kept)
        else:
            straight = propose(self.links[0], self.counts, kept)
        return distinct(self.problem, straight, self.start)

    def candidates(self, kept: Sequence[Option], leaders: Sequence[Option]) -> list[Candidate]:
        """Return the library, loops that carry on from the `leaders` or not, and chains."""
        loops = propose_loops(self.links[-1], self.problem._actions, leaders) if self.loops else []
        library = [Candidate(option, 0, 0.0) for option in self.library]
        found = {each.option: each for each in (*library, *loops, *self.chains(kept))}
        return [each for option, each in found.items() if option not in kept]
