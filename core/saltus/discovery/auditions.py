"""Tries hundreds of trees for a moment each, to pick the few that are worth a race.

The first step of a good option often has to lose, so it is missing from the accepted moves that
mining reads. Here the halves are judged apart: which loop best wins back what each proposer
loses, and then which kick gains most with such a loop behind it.
"""

import collections
import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus.discovery.bench import Bench
from saltus.discovery.budgets import Budget, typical_work
from saltus.discovery.entries import Entry
from saltus.discovery.grammar import Grammar, Pair, chain, extended
from saltus.discovery.tournament import Tournament
from saltus.moves.option import Option, Step, primitives, shape

WARMING = 1 / 16  # share of a search that leads to the state where the trees are tried
GLANCE, MOST_WORK = 1 / 200, 1e5  # a tree's share of a search, and its work at most
LEAST_WORK, PROBE = 2000.0, 600.0  # its work at least, and that which shows if a mapping fits
SAMPLES = 20_000  # at most
# Binding a tree takes a while, so a small budget tries only a tree for each so much of its work.
WORK_A_TREE, FEWEST = 2000, 40
BATCH = 120  # trees in one task
STATES = 2  # that each tree is tried at
ALIKE = 5  # trees of one ending, before other endings have their turn
MENDS = 4  # that are tried behind each kick


class Hearing(NamedTuple):
    gain: float  # for its work. It sums the roots of the gains, so that no windfall decides.
    change: float  # the mean change in score of the samples that made one
    made: float  # the share of the samples that did
    calls: float  # of a sample


def hear(
    bench: Bench,
    halt: Any,
    steps: Sequence[Step],
    work: float,
    entry: Entry,
    instance: int,
    seed: int,
    budget: Budget,
) -> list[Hearing]:
    """Sample each step at one good state, and keep none of the changes."""
    heard = []
    with bench.warmed(halt, entry, instance, seed, budget) as search:
        world, typical = search.world, search.scorer.typical
        for step in itertools.takewhile(lambda _: not halt[0], steps):
            alone = search._chain([step])
            world._count_anew()
            changes = alone._listen(0, SAMPLES, work)[1] / typical
            changes = changes[np.isfinite(changes)]
            gain = np.sqrt(np.unique(changes[changes > search.scorer.tie / typical].round(9))).sum()
            mean = changes.mean() if len(changes) else 0.0
            shares = len(changes) / world.moves(), world._calls / world.moves()
            heard.append(Hearing(gain / world.work(), mean, *shares))
    return heard


class Auditions:
    """`whole` is the work of a whole search, and `work` that of one tree's hearing."""

    def __init__(self, tournament: Tournament) -> None:
        self.tournament, self.whole = tournament, typical_work(tournament.budgets)
        self.work = min(max(GLANCE * self.whole, LEAST_WORK), MOST_WORK)

    def affordable(self, trees: list[Option]) -> list[Option]:
        most = max(int(self.whole / WORK_A_TREE), FEWEST)
        return [trees[at] for at in sorted(self.tournament.rng.permutation(len(trees))[:most])]

    def hear(self, steps: Iterable[Any], entry: Entry, work: float = 0) -> dict[Any, Hearing]:
        """Return means over a few states that the entry leads to."""
        steps, work = list(dict.fromkeys(steps)), work or self.work
        cases = [self.tournament.case(WARMING) for _ in range(STATES)]
        batches = [steps[at : at + BATCH] for at in range(0, len(steps), BATCH)]
        jobs = [(batch, work, entry, *case) for case in cases for batch in batches]
        cost = min(len(steps) / max(len(batches), 1) * work / self.whole, 1)
        found = [each for batch in self.tournament.run(hear, jobs, cost) for each in batch]
        means = np.reshape(found, (STATES, len(steps), len(Hearing._fields))).mean(axis=0)
        return {step: Hearing(*each) for step, each in zip(steps, means, strict=True)}

    def pairs(self, proposers: Sequence[str], mappings: Sequence[str]) -> list[Pair]:
        """Return those in which the mapping finds arguments."""
        every = {chain(*e): Pair(*e) for e in itertools.product(proposers, mappings, proposers)}
        heard = self.hear(self.affordable(list(every)), Entry(), PROBE)
        return [every[option] for option, each in heard.items() if each.calls > 1]

    def everything(
        self, grammar: Grammar, entry: Entry, kinds: Mapping[str, int]
    ) -> dict[Step, Hearing]:
        """Try the proposers, every tree of two steps, and every kick with the best mends.

        A kick goes on as it began, or on another of the `kinds` of variable.
        """
        pairs = [e for first in grammar.proposers for e in grammar.chains(first, grammar.links)]
        heard, mends = self.hear([*grammar.proposers, *self.affordable(pairs)], entry), {}
        for each in grammar.proposers:
            own = [tree for tree in grammar.chains(each, grammar.mends) if tree in heard]
            best = most_gaining(own, heard, MENDS // 2)
            # A mend that puts all back makes no change, which is as good as any can do here.
            own.sort(key=lambda option: -heard[option].change * heard[option].made)
            mends[each] = list(dict.fromkeys(best + own))[:MENDS]
        longer = [
            extended(kick, mend.mappings[0], mend.steps[1])
            for first in grammar.proposers
            for kick in grammar.chains(first, grammar.kicks)
            for last in primitives(kick)[1:]
            if last == first or kinds[last] != kinds[first]
            for mend in mends[last]
        ]
        return heard | self.hear(self.affordable(longer), entry)


def most_gaining(options: Iterable[Option], heard: dict[Any, Hearing], count: int) -> list[Option]:
    """Return the best that gain at all. Those that end alike take turns with the rest."""
    ranked = sorted((e for e in options if heard[e].gain > 0), key=lambda e: -heard[e].gain)
    alike: collections.Counter[Hashable] = collections.Counter()
    turns = {}
    for option in ranked:
        ending, whole = shape(option)[-2:], ("whole", shape(option))
        turns[option] = alike[ending] // ALIKE + alike[whole] // 2
        alike.update([ending, whole])
    return sorted(ranked, key=turns.__getitem__)[:count]


def most_recovering(
    options: Iterable[Option], heard: dict[Any, Hearing], count: int
) -> list[Option]:
    """Return those that win back most of what their first step loses, one of each shape."""

    def recovery(option: Option) -> float:
        """A sample that changed nothing has won nothing back."""
        own = heard[option]
        return own.made * (own.change - heard[option.steps[0]].change)

    best = {shape(each)[1:]: each for each in sorted(options, key=recovery)}
    return sorted(best.values(), key=recovery, reverse=True)[:count]
