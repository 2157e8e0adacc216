"""The closed loop's candidates: a wider net than the paper's single-parent chains."""

from collections.abc import Sequence

from saltus.discovery.chains import ANY, Counts, Tally
from saltus.discovery.ranking import Candidate, rank
from saltus.moves.option import Option, primitives

LINKS, CHAINS, EXTENSIONS = 32, 6, 12  # candidates of each sort, a round
LOOPS, REPEATS = 20, 4
MAX_STEPS = 8
MANNER = {"pass_on": True, "best_prefix": True}


def propose(links: Counts, chains: Counts, kept: Sequence[Option]) -> list[Candidate]:
    """Return the best links, the best chains, and the best ways to carry on from a kept option."""
    longer = {chain: tally for chain, tally in chains.items() if len(chain) > 3}
    pools = ((_extensions(links, kept), EXTENSIONS), (links, LINKS), (longer, CHAINS))
    candidates: dict[Option, Candidate] = {}
    for counts, wanted in pools:
        candidates |= {each.option: each for each in _usable(counts, kept)[:wanted]}
    return list(candidates.values())


def propose_jointly(views: Sequence[Counts], kept: Sequence[Option]) -> list[Candidate]:
    """Share the places among the views of a composed domain: each domain's links, and all.

    One domain's moves may far outnumber another's, and would take every place.
    """
    candidates: dict[Option, Candidate] = {}
    for links in map(_distinct, views):
        pools = (_extensions(links, kept), EXTENSIONS), (links, LINKS // 2), (_loops(links), LOOPS)
        for counts, wanted in pools:
            fresh = [each for each in _usable(counts, kept) if each.option not in candidates]
            candidates |= {each.option: each for each in fresh[: 3 * wanted // (2 * len(views))]}
    return list(candidates.values())


def _loops(links: Counts) -> Counts:
    """Go on with a link's second step, where that step also follows itself by the same mapping.

    Among many proposers an option is seldom picked, so it must do much when it is.
    """
    return {
        (first, *(mapping, second) * REPEATS): tally
        for (first, mapping, second), tally in links.items()
        if (second, mapping, second) in links
    }


def _distinct(links: Counts) -> Counts:
    """Of mappings that explain just the same links between two steps, keep the first."""
    first = {(key[0], key[2], tally): key for key, tally in reversed(links.items()) if key[1]}
    return {key: links[key] for key in first.values()}


def _usable(counts: Counts, kept: Sequence[Option]) -> list[Candidate]:
    ranked = rank({key: tally for key, tally in counts.items() if ANY not in key}, **MANNER)
    return [each for each in ranked if each.option not in kept and len(each.option) <= MAX_STEPS]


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
