"""The closed loop's candidates: a wider net than the paper's single-parent chains."""

from collections.abc import Sequence

from saltus.discovery.chains import Counts, Tally
from saltus.discovery.ranking import Candidate, rank
from saltus.model.option import Option, primitives

LINKS, CHAINS, EXTENSIONS = 32, 6, 12  # candidates of each sort, a round
MAX_STEPS = 8
MANNER = {"pass_on": True, "best_prefix": True}


def propose(links: Counts, chains: Counts, kept: Sequence[Option]) -> list[Candidate]:
    """Return the best links, the best chains, and the best ways to carry on from a kept option."""
    longer = {chain: tally for chain, tally in chains.items() if len(chain) > 3}
    pools = ((_extensions(links, kept), EXTENSIONS), (links, LINKS), (longer, CHAINS))
    candidates: dict[Option, Candidate] = {}
    for counts, wanted in pools:
        usable = [
            each
            for each in rank(counts, **MANNER)
            if each.option not in kept and len(each.option) <= MAX_STEPS
        ]
        candidates |= {each.option: each for each in usable[:wanted]}
    return list(candidates.values())


def _extensions(links: Counts, kept: Sequence[Option]) -> Counts:
    """Follow an option with whatever has followed its last step.

    A good option crowds the primitives out of the trajectories, and so hides these links.
    """
    counts: Counts = {}
    for option in kept:
        for (first, mapping, second), tally in links.items():
            if first == primitives(option)[-1]:
                counts[option, mapping, second] = tally
    return counts


def pooled(earlier: Counts, later: Counts) -> Counts:
    none = Tally(0, 0.0)
    return {
        key: Tally(old.occurrences + new.occurrences, old.weight + new.weight)
        for key in earlier | later
        for old, new in [(earlier.get(key, none), later.get(key, none))]
    }
