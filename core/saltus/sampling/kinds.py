"""The kinds of variable that are drawn, and what the domain calls them and their values."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import PluginError
from saltus.parts.domain import Domain
from saltus.parts.part import field_name
from saltus.search.problem import Problem
from saltus.state.variables import Variables
from saltus.state.world import World

MOST_DECLARED = 2**26  # values of a kind in all; beyond it, only those drawn are listed


@attrs.frozen(eq=False)
class Kind:
    """The value of an item of a partition is another item of its group."""

    variables: Variables
    is_partition: bool
    names: Sequence[Any]
    value_names: Sequence[Sequence[Any]] | None

    @property
    def name(self) -> str:
        return self.variables._kind

    @functools.cached_property
    def sizes(self) -> Array | None:
        """How many values each variable has, if that is declared."""
        if self.value_names is not None:
            sizes = np.fromiter(map(len, self.value_names), np.int64)
        elif self.variables._declared:
            sizes = np.array(self.variables._sizes, np.int64)
        else:
            return None
        return sizes if sizes.sum() <= MOST_DECLARED or self.value_names is not None else None

    def called(self, index: int) -> str:
        """Name a variable in a message."""
        return f"{self.name} {self.names[index]!s:.60}"


def kinds_of(problem: Problem) -> list[Kind]:
    """Return every kind but the groups, which follow from their items."""
    named = dict(_names(problem.domain, problem.instance, problem.world, ()))
    items, kinds = [each.items for each in problem.partitions], []
    for name, variables in problem.variables.items():
        if variables._members < 0 and len(variables):
            own, values = named.get(name, (None, None))
            is_partition = any(variables is each for each in items)
            own = range(len(variables)) if own is None else own
            kinds.append(Kind(variables, is_partition, own, None if is_partition else values))
    return kinds


def _names(
    domain: Domain, instance: Any, world: World, scope: tuple[str, ...]
) -> Iterator[tuple[str, Any]]:
    """Yield the names by kind. A composed domain's own come last, and so prevail."""
    for each in domain._joins:
        own = getattr(instance, field_name(each.name))
        yield from _names(each, own, world, (*scope, each.name))
    given = call_plugin(str(domain), domain.names, instance) if domain.names else {}
    for kind, names in given.items():
        variables = world._kind(kind, scope)
        is_pair = variables is not None and isinstance(names, tuple) and len(names) == 2
        if not is_pair or any(len(n) != len(variables) for n in names if n is not None):
            raise PluginError(
                f"{domain} gave wrong names for '{kind}'. Give a kind of its variables a pair: "
                "a name for each variable, and a list of the values' names for each, or None."
            )
        yield variables._kind, names
