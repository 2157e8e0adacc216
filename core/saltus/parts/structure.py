"""Structures: the shapes of state, each with the naive moves and the mappings that suit it."""

import functools
from collections.abc import Sequence
from typing import Any, ClassVar

import attrs

from saltus.parts.part import KernelPart, Part
from saltus.state.world import World


@attrs.frozen
class Structure(Part):
    """A domain that names it gets its `parts`: proposers and mappings.

    Their `data` is the first field of the domain's instance whose class is `holds`, or what their
    own `data` makes of that. `applies` gets the field too. Their arguments are called "item"
    and "group".
    """

    kind: ClassVar[str] = "structure"
    holds: type
    parts: Sequence[KernelPart]

    def _parts_for(self, domain: Any) -> list[KernelPart]:
        kinds, found = {"item": domain.structures[self.name], "group": domain.group}, []
        for part in self.parts:
            within = _Within(self.holds, part.data)
            changes: dict[str, Any] = {"domain": domain.name, "data": within}
            if hasattr(part, "arguments"):
                changes["arguments"] = [kinds.get(each) or each for each in part.arguments]
            if part.applies or len(domain.structures) > 1:
                changes["applies"] = functools.partial(within.applies, part.applies)
            found.append(attrs.evolve(part, **changes))
        return found


def is_of_structure(part: KernelPart) -> bool:
    return isinstance(part.data, _Within)


@attrs.frozen
class _Within:
    """Makes a part's data. Equal ones share theirs."""

    holds: type
    make: Any

    def _held(self, instance: Any) -> Any:
        fields = (instance, *(instance if isinstance(instance, tuple) else ()))
        return next((each for each in fields if isinstance(each, self.holds)), None)

    def applies(self, test: Any, instance: Any) -> bool:
        held = self._held(instance)
        return held is not None and (test is None or test(held))

    def __call__(self, world: World, instance: Any) -> Any:
        if (held := self._held(instance)) is None:
            raise TypeError(
                f"the instance must be a {self.holds.__name__}, or a tuple that has one"
            )
        return self.make(world, held) if self.make else held
