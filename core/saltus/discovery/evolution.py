"""Discovery on the score: race what the scout proposes, keep the winner, and go round again."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.discovery import mutation
from saltus.discovery.entries import Entry, controls
from saltus.discovery.ranking import Candidate
from saltus.discovery.scouting import Scout
from saltus.discovery.tournament import Heat
from saltus.moves.option import Option, shape

# A heat's share of the budget and its cases, and the entries that go through.
OPENING, MIDDLE, CLOSING = (1 / 32, 2), (1 / 8, 4), (1 / 2, 4)
GIVEN, FINALISTS, SIMPLER = 3, 2, 2
HEATS = (1 / 4, 1 / 2, 2.0, 4.0)  # that the naive moves are tried at
# In standard errors: the lead that any change needs, and the price of a step, within bounds.
LEAD, PARSIMONY, CHEAPEST, DEAREST = 0.5, 0.8, -0.75, 1.5
HINDSIGHT = 0.5  # weight of the heat before, in choosing among the finalists
PATIENCE = 4  # rounds without a change


def merits(heat: Heat, rival: Entry) -> dict[Entry, float]:
    """Return each entry's lead over a rival, in standard errors, less the price of its size.

    Without that price, steps that do nothing would win by chance, and pile up.
    """
    (means, error), size = heat.standings(), mutation.complexity(rival)
    found = {}
    for entry, mean in means.items():
        price = min(max(PARSIMONY * (mutation.complexity(entry) - size), CHEAPEST), DEAREST)
        found[entry] = (mean - means[rival]) / max(error, 1e-9) - price
    return found


class Evolution:
    """`plain` is the naive moves at their best, and `best` the entry to beat."""

    def __init__(self, scout: Scout, on_better: Callable[[], object]) -> None:
        self.scout, self.tournament, self.on_better = scout, scout.tournament, on_better
        self.plain = self.best = Entry()
        self.round, self.candidates = 0, dict[Option, Candidate]()
        self._waiting: list[Entry] = []  # that were ahead, and get another chance
        self._others: list[Option] = []  # that lost to the first option, and may add to it

    def run(self, given: Sequence[Candidate], rounds: int, effort: float) -> None:
        """`given` candidates race in the first round. No round begins once `effort` is spent."""
        scout = self.scout
        self._race(controls(self.best, scout.grammar.proposers, HEATS))
        self.plain, self._waiting, idle = self.best, [], 0
        self.candidates = {each.option: attrs.evolve(each, verdict="not tried") for each in given}
        while self.round < rounds and idle < PATIENCE:
            if self.round and self.tournament.spent >= effort:
                break
            self.round, before = self.round + 1, self.best
            if before.options:
                self._improve()
            else:
                self._begin([each.option for each in given] * (self.round == 1))
            idle = 0 if self.best != before else idle + (1 if before.options else PATIENCE // 2)

    def _begin(self, given: Sequence[Option]) -> None:
        """Find the first options. Those that a domain or the user offers also race as one set."""
        # Until the other kinds have options, their lucky moves would only blur this race.
        apart = (name for name, kind in self.scout.kinds.items() if kind)
        self.best = self.best._replace(left_out=self._in_order(*self.best.left_out, *apart))
        # The heat that suits single moves says nothing of an option's.
        best = self.best._replace(heat=1.0)
        singly = self._narrowed([best.swapping(None, each) for each in given], GIVEN)
        offered = tuple(each for each in given if not self.candidates[each].count)
        entries = [*self.scout.newcomers(best), *singly, *self._waiting]
        self._race(entries + [best._replace(options=offered)] * (len(offered) > 1))
        # One that ends as a kept option does would only repeat its work.
        by_ending = {shape(o)[-2:]: o for e in entries[::-1] for o in e.options}
        for each in self.best.options:
            by_ending.pop(shape(each)[-2:], None)
        self._others = list(by_ending.values())[::-1]
        if bridges := self.scout.bridges(self.best):
            self._race(bridges)

    def _in_order(self, *left_out: str) -> tuple[str, ...]:
        """Return proposers to leave out, or only those of other kinds if that would leave none."""
        kinds = self.scout.kinds
        if set(left_out) >= set(kinds):
            return tuple(name for name, kind in kinds.items() if kind)
        return tuple(name for name in kinds if name in left_out)

    def _improve(self) -> None:
        best, scout = self.best, self.scout
        main = (each for each in best.options if not scout.kind_of(each))
        simpler = scout.some(mutation.simplified(best, main))
        scout.tried.update(simpler)
        entries = [*self._waiting, *scout.rivals(best), *scout.relinked(best)]
        entries += [*scout.mutants(best), *scout.tunings(best)]
        # A policy suits one tree, so it waits until that has stood a round.
        entries += scout.learned(best) if self.round > 2 else []
        entries += [
            best.swapping(e, new) for new in self._others[:1] for e in (None, best.options[0])
        ]
        del self._others[:1]
        # Most steps are plainly needed, which the shortest runs show.
        self._race(entries + self._narrowed(simpler, SIMPLER) + scout.some(scout.bridges(best))[:2])

    def _narrowed(self, entries: list[Entry], places: int) -> list[Entry]:
        return list(self._heat(entries, *OPENING))[:places] if len(entries) > places else entries

    def _race(self, entries: Iterable[Entry]) -> None:
        """Successive halving. The last heat alone says whether the best entry is beaten."""
        best, self._waiting = self.best, []
        if not (entries := [each for each in dict.fromkeys(entries) if each != best]):
            return
        self.scout.tried.update(entries)
        middle = self._heat(entries, *MIDDLE)
        finalists = list(middle)[: FINALISTS + (bool(self.round) and not best.options)]
        if best.options and all(middle[each] <= self._needed(each, 0) for each in finalists):
            return
        if len(finalists) > 1 and (both := _merged(best, *finalists[:2])):
            finalists += [both] * (len(both.options) <= len(best.options))
        last = self._heat(finalists, *CLOSING, verdict="unproven")
        both_heats = {e: last[e] + HINDSIGHT * middle.get(e, middle[finalists[0]]) for e in last}
        winner, *others = sorted(last, key=lambda each: -both_heats[each])
        if last[winner] > self._needed(winner, LEAD):
            self.adopt(winner)
            ahead = (_merged(best, winner, each) for each in others if last[each] > 0)
            self._waiting = [e for e in ahead if e and len(e.options) <= len(winner.options)]
        elif both_heats[winner] > 0:
            self._waiting = [winner]

    def _needed(self, entry: Entry, usual: float) -> float:
        """For the first option on a kind, any lead will do. The verification has the last word."""
        kinds, known = (set(map(self.scout.kind_of, e.options)) for e in (entry, self.best))
        return -DEAREST + 1e-6 if kinds - known else usual

    def _heat(
        self, entries: Sequence[Entry], share: float, cases: int, verdict: str = "outrun"
    ) -> dict[Entry, float]:
        """Return the entries' merits, the highest first."""
        best = self.best
        heat = self.tournament.heat([best, *entries], share, cases)
        for entry in entries:
            gain = float(np.mean(heat.spreads[entry] - heat.spreads[best]))
            new = [each for each in entry.options if each not in best.options]
            self.note(new, verdict if gain > 0 else "no gain", gain=gain, round=self.round)
        found = merits(heat, best)
        ranked = sorted(found, key=lambda each: (-found[each], mutation.complexity(each)))
        return {each: found[each] for each in ranked if each != best}

    def adopt(self, entry: Entry) -> None:
        gone = [each for each in self.best.options if each not in entry.options]
        self.note(gone, "retracted" if len(entry.options) < len(self.best.options) else "built on")
        self.note(entry.options, "kept")
        self.best = entry
        self.on_better()

    def note(self, options: Sequence[Option], verdict: str, **figures: Any) -> None:
        for each in options:
            known = self.candidates.get(each, Candidate(each, 0, 0.0, round=self.round))
            is_kept = verdict == "kept"
            self.candidates[each] = attrs.evolve(known, kept=is_kept, verdict=verdict, **figures)


def _merged(base: Entry, one: Entry, other: Entry) -> Entry | None:
    """Return `one`, with what `other` has changed in `base`. None if that adds nothing."""
    if not len(base.options) == len(one.options) == len(other.options):
        return None
    merged: Entry = mutation.merged(base, one, other)
    return merged if merged not in (base, one, other) else None
