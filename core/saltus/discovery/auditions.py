"""Tries hundreds of trees for a moment each, to pick the few that are worth a race.

The first step of a good option often has to lose, so it is missing from the accepted moves that
mining reads. Here the halves are judged apart: which loop best wins back what each proposer
loses, and then which kick gains most with such a loop behind it.
"""

import collections
import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus.discovery.bench import Bench, Budget
from saltus.discovery.entries import Entry
from saltus.discovery.grammar import TRIES, Grammar, Pair, chain, extended
from saltus.discovery.mutation import shape
from saltus.discovery.tournament import Tournament
from saltus.moves.agenda import Agenda
from saltus.moves.option import Option, Step, parts_of, primitives

WARMING = 1 / 16  # share of a search that leads to the state where the trees are tried
GLANCE, MOST_WORK = 1 / 200, 1e5  # a tree's share of a search, and its work at most
LEAST_WORK, PROBE = 2000.0, 600.0  # its work at least, and that which shows if a mapping fits
SAMPLES = 20_000  # at most
BATCH = 120  # trees in one task
STATES = 2  # that each tree is tried at
MENDS = 2  # that are tried behind each kick
BRIDGES, BRIDGE_WEIGHT = 2, 16.0  # for each proposer, and their weight. They gain seldom, but much.


class Hearing(NamedTuple):
    gain: float  # the sum of the different gains, for each unit of work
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
            loop = search.loop([step])
            world._count_anew()
            changes = loop.listen(0, SAMPLES, work)[1] / typical
            changes = changes[np.isfinite(changes)]
            gain = np.unique(changes[changes > search.scorer.tie / typical].round(9)).sum()
            mean = changes.mean() if len(changes) else 0.0
            shares = len(changes) / world.moves(), world._calls / world.moves()
            heard.append(Hearing(gain / world.work(), mean, *shares))
    return heard


class Auditions:
    """`work` is that of a whole search."""

    def __init__(self, tournament: Tournament, work: float) -> None:
        self.tournament, self.whole = tournament, work
        self.work = min(max(GLANCE * work, LEAST_WORK), MOST_WORK)

    def hear(self, steps: Iterable[Any], entry: Entry, work: float = 0) -> dict[Any, Hearing]:
        """Return means over a few states that the entry leads to."""
        steps, work = list(dict.fromkeys(steps)), work or self.work
        cases = [self.tournament.case(WARMING) for _ in range(STATES)]
        batches = [steps[at : at + BATCH] for at in range(0, len(steps), BATCH)]
        jobs = [(batch, work, entry, *case) for case in cases for batch in batches]
        cost = WARMING + min(len(steps) / max(len(batches), 1) * work / self.whole, 1)
        found = [each for batch in self.tournament.run(hear, jobs, cost) for each in batch]
        means = np.reshape(found, (STATES, len(steps), len(Hearing._fields))).mean(axis=0)
        return {step: Hearing(*each) for step, each in zip(steps, means, strict=True)}

    def pairs(self, proposers: Sequence[str], mappings: Sequence[str]) -> list[Pair]:
        """Return those in which the mapping finds arguments."""
        every = {chain(*e): Pair(*e) for e in itertools.product(proposers, mappings, proposers)}
        heard = self.hear(every, Entry(), PROBE)
        return [pair for option, pair in every.items() if heard[option].calls > 1]

    def everything(self, grammar: Grammar, entry: Entry) -> dict[Step, Hearing]:
        """Try the proposers, every tree of two steps, and every kick with the best mends."""
        pairs = [e for first in grammar.proposers for e in grammar.chains(first, grammar.links)]
        heard, mends = self.hear([*grammar.proposers, *pairs], entry), {}
        for each in grammar.proposers:
            own = grammar.chains(each, grammar.mends)
            best = most_gaining(own, heard, 1)
            # A mend that puts all back makes no change, which is as good as any can do here.
            own.sort(key=lambda option: -heard[option].change * heard[option].made)
            mends[each] = list(dict.fromkeys(best + own))[:MENDS]
        longer = [
            extended(kick, mend.mappings[0], mend.steps[1])
            for first in grammar.proposers
            for kick in grammar.chains(first, grammar.kicks)
            for mend in mends[primitives(kick)[-1]]
        ]
        return heard | self.hear(longer, entry)


def most_gaining(options: Iterable[Option], heard: dict[Any, Hearing], count: int) -> list[Option]:
    """Return the best that gain at all. Those that end alike take turns with the rest."""
    ranked = sorted((e for e in options if heard[e].gain > 0), key=lambda e: -heard[e].gain)
    alike: collections.Counter[Hashable] = collections.Counter()
    turns = {}
    for option in ranked:
        alike[ending := shape(option)[-2:]] += 1
        alike[shape(option)] += 1
        turns[option] = alike[ending] // 6 + alike[shape(option)] // 3
    return sorted(ranked, key=turns.__getitem__)[:count]


def bridges(first: str, kept: Sequence[Option], heard: dict[Any, Hearing]) -> list[Option]:
    """Return options that start on another kind of variable, and mend by the `kept` ones.

    Such a start seldom gains before a long mend, so those that lose least are chosen.
    """
    alone = heard[first]

    def recovery(option: Option) -> float:
        """A sample that changed nothing has won nothing back."""
        own = heard[option]
        return own.made * (own.change - alone.change)

    own = (each for each in heard if isinstance(each, Option) and each.steps[0] == first)
    ranked = {shape(each): each for each in sorted(own, key=recovery)}
    starts = sorted(ranked.values(), key=recovery)[-BRIDGES:]
    repeat = Agenda("repeat", TRIES)
    return [
        Option(*parts_of(start), repeat, each, pass_on=True, weight=BRIDGE_WEIGHT)
        for start in starts
        for each in kept
    ]
