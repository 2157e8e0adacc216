"""What a race on the score compares: some options, a temperature, and the moves left out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from saltus.moves.option import Option


class Entry(NamedTuple):
    options: tuple[Option, ...] = ()
    heat: float = 1.0  # times the temperature that a strategy fits
    left_out: tuple[str, ...] = ()  # proposers that run only inside options

    def settings(self, proposers: Sequence[str]) -> dict[str, Any]:
        """Return the settings of a search that would otherwise have these proposers."""
        kept = [each for each in proposers if each not in self.left_out]
        return {"options": self.options, "heat": self.heat, "proposers": kept}

    def swapping(self, old: Option | None, new: Option | None) -> "Entry":
        """Put one option in the place of another. None for either adds or drops."""
        options = [new if each == old else each for each in self.options] + [new] * (old is None)
        return self._replace(options=tuple(dict.fromkeys(e for e in options if e is not None)))


def controls(entry: Entry, proposers: Sequence[str], heats: Sequence[float]) -> list[Entry]:
    """Return the cheap changes, which a useless option could pass for: heat, or a move less."""
    kept = [each for each in proposers if each not in entry.left_out]
    subsets = [[each] for each in kept] + [[e for e in kept if e != other] for other in kept]
    left_out = (tuple(e for e in proposers if e not in each) for each in subsets if each)
    changed = [entry._replace(heat=entry.heat * each) for each in heats]
    changed += [entry._replace(left_out=each) for each in (*left_out, ())]
    return [each for each in dict.fromkeys(changed) if each != entry]
