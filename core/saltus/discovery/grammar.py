"""The option trees that can be built from a problem's proposers and mappings."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import attrs

from saltus.moves.agenda import Agenda
from saltus.moves.option import Option, Step, manner_of, parts_of

# The numbers that a loop starts with. Mutation tunes them.
FEW, MANY, MOST = 4, 16, 256
BREADTH = (4, 2)
TRIES = 128  # of a repeat


class Pair(NamedTuple):
    """A mapping that finds arguments for the second proposer, once the first has run."""

    first: str
    mapping: str
    second: str


def chain(*parts: Step | Agenda) -> Option:
    return Option(*parts, pass_on=True)


def extended(option: Option, link: str | Agenda, step: Step) -> Option:
    return Option(*parts_of(option), link, step, **manner_of(option))


@attrs.frozen
class Grammar:
    """`pairs` have been seen to work. A loop over the factor neighbours can take the `looped`.

    The `blind` mappings only draw among what has changed, so a loop over them leads nowhere.
    Only the `listing` ones have more than a few choices.
    """

    proposers: Sequence[str]
    pairs: Sequence[Pair]
    looped: Sequence[str]
    blind: Collection[str]
    listing: Collection[str]
    fits: Callable[[Option], bool]  # its loops can take its steps

    def after(self, first: str) -> list[tuple[str | None, str]]:
        """Return the mappings and the proposers that can follow a proposer."""
        fed = [(each.mapping, each.second) for each in self.pairs if each.first == first]
        return [*fed, *((None, each) for each in self.looped)]

    def kicks(self, mapping: str | None) -> list[Agenda]:
        """Return the loops that change more, whatever it scores."""
        reaches = (FEW, MANY, MOST) if mapping is None or mapping in self.listing else (FEW,)
        return [Agenda("spread", e, over=mapping) for e in reaches if mapping not in self.blind]

    def mends(self, mapping: str | None) -> list[Agenda]:
        """Return the loops that win back a loss, around all that has changed."""
        if mapping is None:
            return [Agenda("settle", MOST), Agenda("follow", FEW), Agenda("follow", 3 * MANY)]
        chains = Agenda("follow", 2 * FEW, over=mapping, breadth=BREADTH)
        loops = [Agenda("settle", 1, over=mapping), Agenda("settle", MOST, over=chains)]
        return [] if mapping in self.blind else loops

    def links(self, mapping: str | None) -> list[str | Agenda]:
        """Return every way to lead from one step to the next, by a mapping or by the factors."""
        if mapping is None:
            return [*self.kicks(None)[:2], *self.mends(None)]
        reaches = () if mapping in self.blind else (FEW, MANY)
        follows = (Agenda("follow", reach, over=mapping) for reach in reaches)
        return [mapping, Agenda("best", over=mapping), *follows, *self.mends(mapping)]

    def chains(self, first: str, ways: Callable[[Any], Sequence[str | Agenda]]) -> list[Option]:
        """Return the trees of two steps that begin with a proposer, and go on in these ways."""
        found = (chain(first, link, step) for by, step in self.after(first) for link in ways(by))
        return list(filter(self.fits, found))
