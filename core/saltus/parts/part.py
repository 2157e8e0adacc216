"""What every part that a plugin gives has in common."""

import functools
import re
from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.compiler.routine import Routine, call_plugin
from saltus.state.world import World
from saltus.tracebacks import declaration

NAME = re.compile(r"[A-Za-z][\w-]*")


def check_name(_: Any, __: Any, name: str) -> None:
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise ValueError(f"'{name!s:.60}' is no name: use letters, digits, '-' and '_'")


@attrs.frozen
class Part:
    """A named part. With `domain` it serves that domain alone; without, every domain."""

    kind: ClassVar[str]
    name: str = attrs.field(validator=check_name)
    domain: str | None = attrs.field(
        default=None, kw_only=True, validator=attrs.validators.optional(check_name)
    )

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):  # attrs makes the class a second time, with its `__init__`
            cls.__init__ = declaration(cls.__init__)  # type: ignore[method-assign]

    @property
    def full_name(self) -> str:
        return f"{self.domain}.{self.name}" if self.domain else self.name

    def __str__(self) -> str:
        return f"{self.kind} '{self.full_name}'"


@attrs.frozen
class KernelPart(Part):
    """A part whose functions run in the loop, as `function(world, data, ...)`.

    Their `data` is the domain's instance, or what `data(world, instance)` makes of it. Where
    `applies(instance)` is false, a search leaves the part out, and any option that needs it.
    """

    data: Callable[[World, Any], Any] | None = attrs.field(default=None, kw_only=True)
    applies: Callable[[Any], bool] | None = attrs.field(default=None, kw_only=True)
    # If it is inherited: from whom.
    _origin: tuple[str, ...] = attrs.field(default=(), kw_only=True, alias="_origin")


def field_name(domain: str) -> str:
    """Return the field of a composed instance that holds a domain's own."""
    return domain.replace("-", "_")


class Binder:
    """Binds parts to one world and instance, making each part's data once."""

    def __init__(self, world: World, instance: Any) -> None:
        self.world, self.instance = world, instance
        self._data: dict[object, Any] = {}

    def _instance_of(self, part: KernelPart) -> Any:
        return functools.reduce(getattr, map(field_name, part._origin), self.instance)

    def applies(self, part: KernelPart) -> bool:
        return not part.applies or call_plugin(str(part), part.applies, self._instance_of(part))

    def data(self, part: KernelPart) -> Any:
        instance = self._instance_of(part)
        if part.data is None:
            return instance
        if (key := (part._origin, part.data)) not in self._data:
            self._data[key] = call_plugin(str(part), part.data, self.world, instance)
        return self._data[key]

    def bind(self, part: KernelPart, function: Callable[..., Any], *more: Any) -> Routine:
        return Routine(function, self.world, self.data(part), *more, blame=str(part))
