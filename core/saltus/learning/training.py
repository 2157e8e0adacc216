"""What a graph learner is given: a chain on labelled data, and ways to run it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.routine import Routine
from saltus.progress import Advance
from saltus.search.chain import Chain
from saltus.search.problem import Problem
from saltus.search.settings import SearchSettings
from saltus.search.slices import slice_sizes, undoing


@kernel
def _repeat(chain: Chain, step: Routine, pause: Any) -> None:
    while chain.samples < pause[0]:
        before = chain.samples
        step.run()
        if chain.samples == before:
            raise RuntimeError("a learner's step must call chain.propose()")


class Training:
    """The learner updates `chain.weights` in place, and spends `samples` samples in all.

    `size` counts the variables, and `starts` names the domain's starting states. `rate` is the
    domain's advice on the size of a step, as a share of the learner's usual one.
    """

    def __init__(
        self, problem: Problem, search: SearchSettings, samples: int, blame: str, advance: Advance
    ) -> None:
        self._problem, self._blame, self._advance = problem, blame, advance
        self._metric = problem._metric(search.metric)
        self._seeds = np.random.default_rng(search.seed)
        self.chain = problem._chain(problem._steps(search), search, self._metric, learning=True)
        self.samples, self.size = samples, problem.size
        self.starts, self.rate, self._start = tuple(problem.domain.starts), 1.0, search.start

    def restart(self, start: str | None = None) -> None:
        """Go to a starting state, by default the stage's, or else a random one.

        Tables that depend on the weights, such as the neighbours, are refreshed.
        """
        start = start or self._start or ("random" if "random" in self.starts else None)
        self._problem._graph.prepare()
        self._problem._start(start, int(self._seeds.integers(2**62)), self._metric)
        self.chain._remembered = -1

    def repeat(self, step: Callable[[Chain, Any], object], data: Any, samples: int) -> None:
        """Call `step(chain, data)` over and over, until the chain has made `samples` more."""
        chain, pause, sizes = self.chain, np.zeros(1, np.int64), slice_sizes()
        bound = Routine(step, chain, data, blame=self._blame)
        # A plain step is looped over in Python, which saves a round trip each call.
        loop = _repeat if is_kernel(step) else lambda *arguments: _repeat(*arguments)
        run, end = Routine(loop, chain, bound, pause, blame=self._blame), chain.samples + samples
        with undoing(self._problem._scorer):
            while (before := chain.samples) < end:
                pause[0] = min(before + next(sizes), end)
                run.run()
                self._advance(chain.samples - before)
