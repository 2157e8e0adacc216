"""Options as plain data: which proposers to chain, through which mappings (Singh 2009, 3.5)."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import attrs

from saltus.errors import InputError
from saltus.moves.agenda import Agenda

MAX_CALLS = 256
MANNER = {"termination": 0.0, "pass_on": False, "best_prefix": False, "weight": 1.0}  # defaults


@attrs.frozen(init=False, repr=False)
class Option:
    """Proposers that run as one move: `Option("shatter", "any-two", "merge-entities")`.

    Proposers and mappings alternate, and a proposer may itself be an Option. `termination` is
    the chance of stopping before each step after the first. With `pass_on`, a step that has
    nothing to do hands its arguments to the next mapping, where otherwise the option would end.
    With `best_prefix`, the steps after the best-scoring one are undone. An Agenda in place of a
    mapping makes the next step a loop. `weight` multiplies its share of a budget.
    """

    steps: tuple["str | Option", ...]
    mappings: tuple[str | Agenda, ...]
    termination: float
    pass_on: bool
    best_prefix: bool
    weight: float

    def __init__(
        self,
        *chain: "str | Option | Agenda",
        termination: float = 0.0,
        pass_on: bool = False,
        best_prefix: bool = False,
        weight: float = 1.0,
    ) -> None:
        if len(chain) < 3 or len(chain) % 2 == 0:
            raise InputError("an option needs two or more proposers, with a mapping between each")
        if not 0 <= termination <= 1:
            raise InputError("an option's termination must be a probability, from 0 to 1")
        if not 1e-6 <= weight <= 1e6:
            raise InputError("an option's weight must be a number from 0.000001 to 1,000,000")
        mappings = tuple(each for each in chain[1::2] if isinstance(each, str | Agenda))
        if len(mappings) != len(chain) // 2:
            raise InputError("every second part of an option must be the name of a mapping")
        steps = tuple(each for each in chain[::2] if not isinstance(each, Agenda))
        if len(steps) != len(mappings) + 1:
            raise InputError("an agenda goes between two steps of an option")
        self.__attrs_init__(steps, mappings, termination, pass_on, best_prefix, weight)
        if len(self) > MAX_CALLS:
            raise InputError(f"an option may have at most {MAX_CALLS} primitive steps")

    def __len__(self) -> int:
        """Return the number of primitive steps."""
        return sum(len(step) if isinstance(step, Option) else 1 for step in self.steps)

    def __repr__(self) -> str:
        """Return the Python that makes it."""
        given = (f"{name}={value}" for name, value in manner_of(self).items())
        chain = map(repr, parts_of(self))
        return f"Option({', '.join([*chain, *given])})"

    def __str__(self) -> str:
        names = [f"[{step}]" if isinstance(step, Option) else step for step in self.steps]
        links = [f"<{each}>" if isinstance(each, Agenda) else f"({each})" for each in self.mappings]
        return " ".join(map(str, interleave(names, links)))


Step = str | Option


def manner_of(option: Option) -> dict[str, Any]:
    """Return the keywords in which an option differs from the default."""
    return {k: getattr(option, k) for k, usual in MANNER.items() if getattr(option, k) != usual}


def nested(option: Option) -> Iterator[Option]:
    """Yield an option and all those inside it."""
    yield option
    for step in option.steps:
        if isinstance(step, Option):
            yield from nested(step)


def has_agenda(step: Step) -> bool:
    options = nested(step) if isinstance(step, Option) else ()
    return any(isinstance(link, Agenda) for each in options for link in each.mappings)


def uses_neighbours(step: Step) -> bool:
    """Tell whether a step has an agenda that rates the factor neighbours."""
    links = (
        k for each in (nested(step) if isinstance(step, Option) else ()) for k in each.mappings
    )
    return any(isinstance(k, Agenda) and not k.over and k.kind != "repeat" for k in links)


def mappings_in(option: Option) -> set[str]:
    links = (link for each in nested(option) for link in each.mappings)
    names = (link if isinstance(link, str) else link.mapping for link in links)
    return {name for name in names if name}


def primitives(step: Step) -> list[str]:
    """Return the primitive proposers that a step runs, in order."""
    return [step] if isinstance(step, str) else [p for s in step.steps for p in primitives(s)]


def interleave(steps: Any, mappings: Any) -> list[Any]:
    return [steps[0], *(each for pair in zip(mappings, steps[1:], strict=True) for each in pair)]


def parts_of(option: Option) -> list[Any]:
    """Return the steps and the links between them, as they are given to make it."""
    return interleave(option.steps, option.mappings)


def shape(option: Option) -> tuple[Hashable, ...]:
    """Return what is left of an option without its numbers."""

    def bare(part: Any) -> Hashable:
        if isinstance(part, Agenda):
            return part.kind, bare(part.over)
        return shape(part) if isinstance(part, Option) else part

    return tuple(map(bare, parts_of(option)))


def _relinked(link: str | Agenda, mapping: Callable[[str], str]) -> str | Agenda:
    if isinstance(link, str):
        return mapping(link)
    return attrs.evolve(link, over=_relinked(link.over, mapping)) if link.over else link


def renamed(
    option: Option, proposer: Callable[[str], str], mapping: Callable[[str], str]
) -> Option:
    """Return an option of the same shape with other names."""
    steps = [
        proposer(step) if isinstance(step, str) else renamed(step, proposer, mapping)
        for step in option.steps
    ]
    links = [_relinked(each, mapping) for each in option.mappings]
    return Option(*interleave(steps, links), **manner_of(option))
