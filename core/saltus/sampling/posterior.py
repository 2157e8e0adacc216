"""What `sample` reports."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs

from saltus.arguments import check_path
from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError, PluginError
from saltus.files.drafts import replacing
from saltus.files.reading import FilePath
from saltus.files.transaction import transaction
from saltus.parts.table_writer import TableWriter
from saltus.sampling.marginals import Marginals, check_marginals, columns_of
from saltus.search.problem import Problem

Plot = Callable[[FilePath], object]


@attrs.frozen(eq=False, kw_only=True)
class Posterior:
    """Draws from a model's distribution, their marginals, and how far to trust them.

    `draws` has an array [chain, draw, variable] for each kind, and `scores` is [chain, draw].
    Both are thinned to fit in memory, while the marginals count every draw. `rhat` and `ess`
    have a figure for each variable, by kind. `warnings` is empty if the chains passed the checks,
    and `trusted` is false if they disagree or have missed states that matter.
    """

    stats: dict[str, Any]
    warnings: tuple[str, ...] = ()
    trusted: bool = True
    draws: dict[str, Array] = attrs.field(repr=False)
    scores: Array = attrs.field(repr=False)
    rhat: dict[str, Array] = attrs.field(factory=dict, repr=False)
    ess: dict[str, Array] = attrs.field(factory=dict, repr=False)
    _counted: tuple[Sequence[Marginals], Plot] | None = attrs.field(default=None, repr=False)
    _problem: Problem = attrs.field(repr=False)

    def _counts(self) -> tuple[Sequence[Marginals], Plot]:
        if self._counted is None:
            raise InputError("With draws_only nothing is counted or traced. Sample without it.")
        return self._counted

    @property
    def _by_kind(self) -> Sequence[Marginals]:
        return self._counts()[0]

    @functools.cached_property
    def marginals(self) -> dict[Any, dict[Any, float]]:
        """Probabilities by the names of variable and value. An item's values are later items."""
        found: dict[Any, dict[Any, float]] = {}
        for each in self._by_kind:
            found |= {each.name(index): {} for index in range(len(each.kind.variables))}
            for name, value, probability in each.rows():
                found[name][value] = probability
        return found

    @functools.cached_property
    def probabilities(self) -> dict[str, Any]:
        """An array [variable, value] for each kind whose values are declared."""
        declared = (each for each in self._by_kind if each.kind.sizes is not None)
        return {each.kind.name: each.array() for each in declared}

    def write(self, path: FilePath, *, replace: bool = False, anyway: bool = False) -> None:
        """Write the marginals: as a table, or in the domain's format for this extension.

        `replace` lets them take the place of a database's table. Unless they are `trusted`, they
        are refused without `anyway`.
        """
        check_path(path)
        if not (self.trusted or anyway):
            raise InputError(f"{self.warnings[0]} Nothing was written: --anyway writes them.")
        domain = self._problem.domain
        with transaction(replace=replace) as outputs, replacing(path) as draft:
            outputs._reads |= self._problem._reads
            writer = check_marginals(domain, Path(path))
            if isinstance(writer, TableWriter):
                call_plugin(str(writer), writer.write, draft, columns_of(self._by_kind))
                return
            kind = domain.item or self._by_kind[0].kind.name
            if kind not in self.probabilities:
                raise PluginError(f"{domain} writes marginals, so '{kind}' must declare `values`.")
            call_plugin(
                str(domain), writer, self._problem.instance, self.probabilities[kind], draft
            )

    def plot(self, path: FilePath) -> None:
        """Draw the traces of the score and of the variables that mixed worst."""
        self._counts()[1](path)
