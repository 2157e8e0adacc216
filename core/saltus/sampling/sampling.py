"""What a strategy is given to sample with: one world, and a way to build more."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine, call_plugin, loading_seconds
from saltus.errors import InputError
from saltus.factors.graph import LARGEST
from saltus.factors.precision import Magnitudes
from saltus.files.model import Model
from saltus.parts.domain import Domain
from saltus.progress import progress
from saltus.sampling.kinds import Kind, kinds_of
from saltus.sampling.marginals import Marginals
from saltus.sampling.plan import SamplingPlan
from saltus.sampling.posterior import Posterior
from saltus.sampling.proposers import exact_proposers
from saltus.search.budgeted import BudgetedSearch, strategies
from saltus.search.problem import Problem, read_data
from saltus.search.settings import domain_settings, search_settings
from saltus.search.slices import slice_sizes
from saltus.search.states import State, present_state
from saltus.search.survey import survey
from saltus.state.variables import Variables


class Sampling:
    """A `world` with its `scorer`, and the exact proposers as `actions`.

    `plan` has the settings of `sample`. `variables` are those to draw, and `kinds` names them.
    """

    def __init__(
        self,
        build: Callable[[], Problem],
        proposers: Sequence[str],
        plan: SamplingPlan,
        workers: int,
        kinds: Sequence[Kind] = (),
    ) -> None:
        self._build, self._proposers, self.plan, self.workers = build, proposers, plan, workers
        self._problem = problem = build()
        self._graph, self.kinds = problem._graph, kinds or kinds_of(problem)
        self.world, self.scorer, self.size = problem.world, problem._scorer, problem.size
        self.variables = [problem.variables[each.name] for each in self.kinds]
        self.actions = [problem._actions.bind(name) for name in proposers]
        self._graph.bind_wholes()
        routines = [r for each in self.actions for r in (each._propose, each._choose)]
        routines += [each.delta for each in self._graph.templates if each.structure >= 0]
        self.is_compiled = all(each.is_compiled for each in routines)

    def another(self) -> "Sampling":
        """Return a second world of the same problem, for another chain."""
        return Sampling(self._build, self._proposers, self.plan, self.workers, self.kinds)

    def start(self, name: str | None, seed: int) -> float:
        """Go to one of the domain's starts. Return the largest change that a move makes there."""
        self._problem._start(name, seed, None)
        self._survey = survey(self._problem._actions, self._proposers)
        return self._survey.largest

    def present(self) -> State:
        """Return the present state."""
        return present_state(self._graph)

    def restore(self, state: State, penalty: float) -> float:
        """Go to a state, give a broken constraint this penalty, and return the score with those."""
        graph = self._graph
        self.world._restore(state.cells)
        graph.penalise(min(penalty, LARGEST))
        graph.reset()
        return graph.priced_score()

    def search(self, seconds: float | None, halt: Any) -> None:
        """Improve the present state by a search, which is better at meeting constraints."""
        BudgetedSearch(
            self._problem, search_settings({"start": "current", "seconds": seconds})
        ).run(halt)

    def table(self) -> Any:
        """Return a gain table that holds the whole model, or None."""
        self._graph.penalise(LARGEST)
        table, names, _ = self._problem._preparer.tabulate()
        return table if len(names) == len(self._graph.templates) else None

    def check_precision(self) -> None:
        """Refuse a model whose whole score is too large to resolve the temperature."""
        table, _, magnitudes = self._problem._preparer.tabulate()
        greatest = (self._survey.magnitudes if table is None else magnitudes).greatest
        whole = abs(self._graph.whole()[0]) / self.size
        Magnitudes(self.plan.temperature, max(greatest, whole)).check()

    def is_proposed(self, variables: Variables) -> bool:
        """Tell whether one of the actions takes these variables, or their groups."""
        taken = (kind for each in self.actions for kind in each.kinds())
        return any(variables._first in (each._first, each._members) for each in taken)

    def guarded(self, routine: Routine) -> Routine:
        """Have an error in a routine undo its move, and name the template of a NaN."""
        routine.guard = self.scorer._recover
        return routine

    @staticmethod
    def clock() -> float:
        """Return the time in seconds, less those spent compiling."""
        return time.perf_counter() - loading_seconds()

    @staticmethod
    def slices(seconds: float) -> Iterator[int]:
        """Yield numbers of samples, each of which will take about so long."""
        return slice_sizes(seconds)

    def marginals(self, kind: Kind, variable: Array, value: Array, probability: Array) -> Marginals:
        """Return one kind's marginals, from an entry for each value that has a probability."""
        return Marginals(kind, len(self.kinds) > 1, variable, value, probability)

    def posterior(self, **fields: Any) -> Posterior:
        """Return the result. `counted` is the marginals, and a function that plots to a path."""
        return Posterior(problem=self._problem, **fields)


def sample_model(
    domain: Domain, model: Model, data: Any, settings: dict[str, Any], plan: SamplingPlan
) -> Posterior:
    proposers = [each.name for each in exact_proposers(domain, model.proposers, plan.proposers)]
    given = domain_settings(domain, model.settings, settings)
    data = read_data(domain, data, given)
    with progress("Building the chains"):
        first = Sampling(
            lambda: Problem(model, data, **settings), proposers, plan, given["workers"]
        )
        for each in strategies(domain.name, samples=True):
            if draw := call_plugin(str(each), each.plan, first):
                break
        else:
            raise InputError("No installed strategy samples this. See `saltus plugins`.")
    posterior: Posterior = call_plugin(str(each), draw)
    return posterior
