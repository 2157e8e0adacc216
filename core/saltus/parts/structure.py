"""Structures: the shapes of state, each with the naive moves and the mappings that suit it."""

from collections.abc import Sequence
from typing import Any, ClassVar

import attrs

from saltus.parts.part import KernelPart, Part
from saltus.state.world import World


@attrs.frozen
class Structure(Part):
    """A domain that names it gets its `parts`: proposers and mappings.

    Their `data` is the first field of the domain's instance whose class is `holds`, or what their
    own `data` makes of that. Their arguments are called "item" and "group".
    """

    kind: ClassVar[str] = "structure"
    holds: type
    parts: Sequence[KernelPart]

    def _parts_for(self, domain: Any) -> list[KernelPart]:
        kinds, found = {"item": domain.item, "group": domain.group}, []
        for part in self.parts:
            changes: dict[str, Any] = {
                "domain": domain.name,
                "data": _Within(self.holds, part.data),
            }
            if hasattr(part, "arguments"):
                changes["arguments"] = [kinds.get(each) or each for each in part.arguments]
            found.append(attrs.evolve(part, **changes))
        return found


@attrs.frozen
class _Within:
    """Makes a part's data. Equal ones share theirs."""

    holds: type
    make: Any

    def __call__(self, world: World, instance: Any) -> Any:
        for each in (instance, *(instance if isinstance(instance, tuple) else ())):
            if isinstance(each, self.holds):
                return self.make(world, each) if self.make else each
        raise TypeError(f"the instance must be a {self.holds.__name__}, or a tuple that has one")
