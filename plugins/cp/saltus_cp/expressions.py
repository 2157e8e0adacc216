"""Declares an objective and constraints from arrays, with no kernel."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from saltus import Lists, Partition, Variables, World
from saltus_cp.algebra import functions
from saltus_cp.algebra.forms import Form
from saltus_cp.algebra.logic import Logic
from saltus_cp.algebra.program import Program
from saltus_cp.bound import BoundProgram
from saltus_cp.engine.evaluation import Evaluator
from saltus_cp.engine.places import Places
from saltus_cp.terms import Terms, checked_limits, forms_of

Source = Variables | Partition | Lists


class Expressions(BoundProgram):
    """The terms, costs and limits of one instance. Declare them all in the domain's `build`.

    `values` are the terms of `source`, as `read` gives them. If that is Variables, the proposers
    of the structure "expressions" change those.
    """

    def __init__(self, world: World, source: Source) -> None:
        super().__init__(world, Program())
        self._terms: dict[int, Terms] = {}
        self.values = self.read(source)

    def read(self, source: Source) -> Terms:
        """Return a term for each variable: its value, an item's group, or a place's successor.

        A place that is left out counts as its own successor.
        """
        variables = source if isinstance(source, Variables) else source.items
        if id(variables) not in self._terms:
            self._check_open()
            is_plain = isinstance(source, Variables)
            sizes = variables.choices()[0] if is_plain else [len(variables)] * len(variables)
            if len(sizes) < len(variables):
                raise ValueError("expressions need Variables that were given their `values`")
            leaves = [self._program.leaf(int(each)) for each in sizes]
            self._bind(variables, leaves, isinstance(source, Lists))
            self._terms[id(variables)] = Terms(
                self._program, list(map(self._program.value, leaves))
            )
        return self._terms[id(variables)]

    def places(self, lists: Lists) -> tuple[Terms, Terms]:
        """Return the number of each item's list, and its position there, from 0.

        One that is left out has the number of lists, and the number of items.
        """
        own = next((each for each in self._places if each.lists is lists), None)
        if own is None:
            self.read(lists)
            self._places.append(
                own := Places(self._world, lists, f"place{len(self._places) or ''}")
            )
        return self.read(own.number), self.read(own.position)

    def look_up(self, table: Terms | ArrayLike, *indices: Terms | ArrayLike) -> Terms:
        """Return `table[indices]`, with an index for each axis. Those broadcast together."""
        program = self._program
        entries = table._forms if isinstance(table, Terms) else np.asarray(table, float)
        if len(indices) != entries.ndim:
            raise ValueError(
                f"the table has {entries.ndim} axes, but there are {len(indices)} indices"
            )
        if entries.dtype != object and not np.isfinite(entries).all():
            raise ValueError("a table's entries must be finite: forbid a value with `limit`")
        given = list(map(forms_of, indices))
        for axis, (index, size) in enumerate(zip(given, entries.shape, strict=True)):
            for least, most, is_whole in map(program.range, index.flat):
                if least < 0 or most >= size or not is_whole:
                    raise ValueError(
                        f"an index may be from {least:g} to {most:g}, but axis {axis} of the table "
                        f"takes only whole numbers from 0 to {size - 1}"
                    )
        numbers = functions.Lookups(program, entries)

        def entry(*at: Form) -> Form:
            if entries.dtype != object:
                return numbers.at(at)
            return functions.element(
                program, list(entries.flat), functions.flat_index(at, entries.shape)
            )

        return Terms(program, np.frompyfunc(entry, len(given), 1)(*given))

    def minimise(self, terms: Terms) -> None:
        """Add the sum of some terms as the template's next feature. Its weight should be -1."""
        self._check_open()
        self._program.costs.append(Terms(self._program, forms_of(terms)).sum()._forms.item())
        self._program.range(self._program.costs[-1])  # which refuses one that could overflow

    def maximise(self, terms: Terms) -> None:
        """The same as minimising their negation, so the weight is -1 here too."""
        self.minimise(-terms)

    def limit(
        self,
        name: str | Sequence[Any],
        terms: Terms,
        least: ArrayLike = -math.inf,
        most: ArrayLike = math.inf,
    ) -> None:
        """Make a hard constraint of each term. `name` is one for all, or an array of them."""
        self._check_open()
        forms, low, high = np.broadcast_arrays(forms_of(terms), *checked_limits(least, most))
        for at, label in _labels(name, forms.shape):
            self._program.require(forms[at], low[at].item(), high[at].item(), label)

    def all_different(self, name: str | Sequence[Any], terms: Terms) -> None:
        """Let no two terms along the last axis be equal.

        Variables with as many values as there are of them become a permutation, which the
        structure's proposers keep.
        """
        self._check_open()
        for at, label in _labels(name, terms.shape[:-1]):
            forms, logic = terms._whole(terms._forms[at]), Logic(self._program)
            logic.require(logic.all_different(forms), label)
            self._keep_if_permutation(forms)

    def _keep_if_permutation(self, forms: list[Form]) -> None:
        program, (variables, _) = self._program, self._sources[0]
        own = zip(map(id, self.values._forms), self._leaves, strict=False)
        taken = {leaf for group in program.groups for leaf in group}
        free = {
            key: leaf for key, leaf in own if leaf not in taken and program.size(leaf) == len(forms)
        }
        leaves = {free.get(id(each), -1) for each in forms}
        if variables.is_free() and -1 not in leaves and len(leaves) == len(forms) > 1:
            program.groups.append([free[id(each)] for each in forms])

    def randomise(self, rng: np.random.Generator) -> None:
        """Give the Variables of `values` random values. It serves as a domain's start."""
        variables, _ = self._sources[0]
        variables.assign(self._program.random_setting(self._leaves[: len(variables)], rng))

    def evaluate(self, terms: Terms) -> NDArray[np.float64]:
        """Return the present values of some terms, for a domain's `answer`. Not for kernels."""
        for each in self._places:
            each.renumber()
        values = [variables.values() for variables, _ in self._sources]
        setting = np.concatenate([np.where(e < 0, np.arange(len(e)), e) for e in values])
        evaluator = Evaluator(self._program, self._leaves, list(terms._forms.flat))
        return evaluator(setting).reshape(terms.shape)

    def _check_open(self) -> None:
        if "_wiring" in vars(self):
            raise TypeError("the problem is built, so this is too late: declare it in `build`")


def _labels(name: str | Sequence[Any], shape: tuple[int, ...]) -> list[tuple[tuple[int, ...], Any]]:
    if isinstance(name, str):
        return [(at, f"{name}{list(at)}" if at else name) for at in np.ndindex(shape)]
    names = np.broadcast_to(np.asarray(name, object), shape)
    return [(at, names[at]) for at in np.ndindex(shape)]
