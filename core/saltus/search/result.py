"""What a search reports."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

import attrs

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError
from saltus.files.drafts import replacing
from saltus.files.plots import plot_scores
from saltus.files.reading import FilePath
from saltus.files.transaction import transaction
from saltus.moves.option import Option
from saltus.search.trajectory import Trajectory
from saltus.summaries import html_table

NAMED = 3  # broken constraints that a message lists
LONGEST = 80  # characters of each


def _shortened(text: str) -> str:
    """Keep both ends, since a comparison has its limit last."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 30]} ... {text[-25:]}"


@attrs.frozen(eq=False, kw_only=True)
class Result:
    """Totals of one search, and the state that it ended in.

    A sample is one proposal, scored or declined; a call is one run of a primitive proposer.
    `gain` is the best state's score less the start's. `values` holds that state by kind.
    `trace` has one array a column and one row an accepted move; `step` indexes `steps`.
    `options` are those among the steps, the library's included.
    `counts` holds the totals of a search of the domain's own. Under a budget, `strategy` names
    the one that spent it, and `paths` says for each template how it scored a move, and why.
    No feasible state scores more than `bound`, which is infinite unless the search proved less.
    """

    samples: int = 0
    calls: int = 0
    accepted: int = 0
    seconds: float
    gain: float = 0.0
    work: float = 0.0
    reached: bool = False  # it got to `until`
    bound: float = math.inf
    strategy: str = ""
    paths: dict[str, str] = attrs.field(factory=dict, repr=False)
    counts: dict[str, int] = attrs.field(factory=dict)
    metrics: dict[str, float] = attrs.field(factory=dict)
    values: dict[str, Array] = attrs.field(repr=False)
    steps: tuple[str, ...] = attrs.field(default=(), repr=False)
    options: tuple[Option, ...] = attrs.field(default=(), repr=False)
    trace: dict[str, Array] = attrs.field(factory=dict, repr=False)
    trajectory: Trajectory | None = attrs.field(default=None, repr=False)
    _problem: Any = attrs.field(repr=False)
    _state: Array = attrs.field(repr=False)

    @functools.cached_property
    def _whole(self) -> tuple[float, int]:
        with self._in_place():
            whole: tuple[float, int] = self._problem._graph.whole()
        return whole

    @contextlib.contextmanager
    def _in_place(self) -> Iterator[None]:
        world = self._problem.world
        present = world._snapshot()
        world._restore(self._state)
        try:
            yield
        finally:
            world._restore(present)

    @property
    def score(self) -> float:
        """The state's whole weighted sum: minus infinity if a hard constraint is broken."""
        return -math.inf if self.broken else self._whole[0]

    @property
    def broken(self) -> int:
        """How many hard constraints the state breaks."""
        return self._whole[1]

    @property
    def broken_constraints(self) -> list[Any]:
        """Those constraints in the user's terms or, failing that, the names of their templates."""
        with self._in_place():
            found: list[Any] = self._problem._graph.broken_constraints()
        return found

    @property
    def _breaches(self) -> str:
        """Say what is broken, to end a sentence."""
        named = [_shortened(str(each)) for each in self.broken_constraints[: NAMED + 1]]
        listed = "; ".join([*named[:NAMED], *["..."] * (len(named) > NAMED)])
        return f"{self.broken:,} of the hard constraints ({listed})"

    @property
    def answer(self) -> Any:
        """The state in the domain's own terms or, if it has none, the `values`.

        A state that breaks a hard constraint is no answer, and raises an InputError.
        """
        self._check_feasible("`values` holds that state")
        domain = self._problem.domain
        if domain.answer is None:
            return self.values
        with self._in_place():
            return call_plugin(str(domain), domain.answer, self._problem.instance)

    @property
    def _is_infeasible(self) -> bool:
        return bool(self._problem._may_break() and self.broken)

    def _check_feasible(self, way_out: str) -> None:
        if self._is_infeasible:
            advice = "There may be none, or the search may need a larger budget (--seconds)."
            advice = "There is none." if self.bound == -math.inf else advice
            raise InputError(
                f"No possible state was found: the best one breaks {self._breaches}. "
                f"{advice} {way_out}."
            )

    def plot(self, path: FilePath | None = None) -> Any:
        """Return a matplotlib figure of the trace, and save it if a path is given."""
        if not len(self.trace.get("score", ())):
            raise InputError("There is no trace to plot. Search with trace=True.")
        seconds, curve = self.trace["seconds"], {"": self.trace["score"][None]}
        return plot_scores(seconds, curve, "score, less the start's", path)

    @property
    def _effort(self) -> dict[str, int]:
        """The counts of a domain's own search, or else the sampler's."""
        return self.counts or {n: getattr(self, n) for n in ("samples", "calls", "accepted")}

    def _repr_html_(self) -> str:
        totals = {"score": self.score, "seconds": self.seconds} | self.metrics
        totals |= self._effort | ({"broken": self.broken} if self.broken else {})
        return html_table(f"A result of {self._problem.domain.name}", totals.items())

    def write(self, path: FilePath, *, replace: bool = False, anyway: bool = False) -> None:
        """Write the state as the domain's output file.

        `replace` lets it take the place of a database's table. A state that breaks a hard
        constraint is refused without `anyway`.
        """
        if not anyway:
            self._check_feasible("Nothing was written: --anyway writes that state")
        problem = self._problem
        problem.world._restore(self._state)
        with transaction(replace=replace) as outputs, replacing(path) as draft:
            outputs._reads |= problem._reads
            call_plugin(str(problem.domain), problem.domain.write, problem.instance, draft)
