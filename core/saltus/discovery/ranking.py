"""Scores candidate options by cognitive savings (Singh 2009, 3.4.4)."""

import attrs

from saltus.discovery.chains import Counts
from saltus.moves.option import MAX_CALLS, Option, primitives


@attrs.frozen
class Candidate:
    """An option that discovery considered.

    `savings` is its weighted count times its length. `effect` is the work to reach the target
    with it over the work without it, beside the options kept in that `round`; None if it was not
    measured, or its runs were given up. In a race on the score, `gain` is the score with it less
    the score without, in spreads over seeds. `verdict` says why it was kept or not.
    """

    option: Option
    count: int
    savings: float
    effect: float | None = None
    round: int = 1
    kept: bool = False
    verdict: str = ""
    gain: float | None = None


def rank(counts: Counts, **manner: bool) -> list[Candidate]:
    """Return candidates, the greatest savings first. `manner` goes to each Option."""
    candidates = []
    for chain, tally in counts.items():
        length = sum(len(primitives(step)) for step in chain[::2])
        if length <= MAX_CALLS:
            option = Option(*chain, **manner)
            candidates.append(Candidate(option, tally.occurrences, tally.weight * length))
    return sorted(candidates, key=lambda each: (-each.savings, str(each.option)))
