"""Discovery on the score: audition trees, race them, mutate the best, and go round again."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.discovery import mutation, policies
from saltus.discovery.auditions import Auditions, Hearing, bridges, most_gaining
from saltus.discovery.entries import Entry, controls
from saltus.discovery.grammar import Grammar
from saltus.discovery.ranking import Candidate
from saltus.discovery.tournament import Heat, Tournament
from saltus.moves.option import Option, primitives
from saltus.parts.learner import Learner

# A heat's share of the budget, its cases, and the entries that go through.
OPENING, MIDDLE, CLOSING = (1 / 32, 2, 6), (1 / 8, 4, 2), (1 / 2, 4, 1)
NEWCOMERS, MUTANTS, AUDITIONED = 20, 3, 50  # trees in a round
TUNINGS, CONTROLS = 6, 2  # entries in a round
HEATS = (1 / 4, 1 / 2, 2.0, 4.0)  # that the naive moves are tried at
# In standard errors: the lead that any change needs, and the price of each step, up to a limit.
LEAD, PARSIMONY, DEAREST = 0.5, 0.7, 1.5
PATIENCE = 3  # rounds without a change
RECORDING = 1 / 2  # share of the budget, for the searches that a policy is learned from


class Evolution:
    """`plain` is the naive moves at their best, and `best` the entry to beat.

    `kind_of` names the variables that a proposer starts on.
    """

    def __init__(
        self,
        tournament: Tournament,
        auditions: Auditions,
        grammar: Grammar,
        kind_of: Callable[[str], Any],
        learner: Learner | None,
        on_better: Callable[[], object],
    ) -> None:
        self.tournament, self.auditions, self.grammar = tournament, auditions, grammar
        self.kind_of, self.learner, self.on_better = kind_of, learner, on_better
        self.rng, self.round = tournament.rng, 0
        self.plain = self.best = Entry()
        self.candidates: dict[Option, Candidate] = {}
        self._leaders: list[Option] = []  # of the latest round, though they were not kept
        self._waiting: list[Entry] = []  # that led there, and get another chance
        self._tried: set[Entry] = set()
        self._heard: dict[Any, Hearing] = {}  # where the naive moves lead
        self._sought: set[Any] = set()  # the kinds that the kept options began on, at each search
        self._fitted: set[Any] = set()

    def run(self, given: Sequence[Candidate], rounds: float, effort: float) -> None:
        """`given` candidates race in the first round. No round begins once `effort` is spent."""
        self._race([], controls(self.best, self.grammar.proposers, HEATS))
        self.plain, idle = self.best, 0
        self.candidates = {each.option: attrs.evolve(each, verdict="not tried") for each in given}
        while self.round < rounds and idle < PATIENCE:
            if self.round and self.tournament.spent >= effort:
                break
            self.round, before = self.round + 1, self.best
            fresh, costly = self._newcomers()
            fresh += [each.option for each in given] * (self.round == 1)
            promoted = [*map(self._with, costly), *self._variants()]
            self._race(list(map(self._with, fresh)), promoted)
            idle = idle + 1 + (not self.best.options) if self.best == before else 0

    def _with(self, option: Option) -> Entry:
        """An option takes the place of one of its shape."""
        alike = (e for e in self.best.options if mutation.shape(e) == mutation.shape(option))
        return self.best.swapping(next(alike, None), option)

    def _newcomers(self) -> tuple[list[Option], list[Option]]:
        """Return trees to add, and those among them that are too slow for a short run."""
        kept = self.best.options
        if not self._heard:
            self._heard = self.auditions.everything(self.grammar, self.best)
        trees = [each for each in self._heard if isinstance(each, Option)]
        starts = frozenset(self.kind_of(primitives(each)[0]) for each in kept)
        is_new, self._sought = starts not in self._sought, self._sought | {starts}
        if not kept:
            fresh = [each for each in trees if each not in self.candidates]
            return most_gaining(fresh, self._heard, NEWCOMERS), []
        apart = [each for each in self.grammar.proposers if self.kind_of(each) not in starts]
        menders = [each for each in kept if not mutation.repeats(each)][:2]
        spanning = [each for first in apart for each in bridges(first, menders, self._heard)]
        # What still gains where the kept options lead may add something to them.
        trees = most_gaining(trees, self._heard, AUDITIONED * is_new)
        heard = self.auditions.hear(trees, self.best) if trees else {}
        return most_gaining(trees, heard, MUTANTS), spanning

    def _variants(self) -> list[Entry]:
        """Return the best entry with one thing changed."""
        best, kept = self.best, self.best.options
        if not kept:
            return [*self._waiting, *map(self._with, self._mutants(self._leaders))]
        tuned = [
            best.swapping(old, new)
            for old in kept
            for new in (*mutation.tunings(old), *policies.reordered(old))
        ]
        cheap = controls(best, self.grammar.proposers, HEATS[1:3])
        if len(kept) > 1:
            tuned += [best.swapping(old, new) for old in kept for new in mutation.reweighted(old)]
            cheap += [best.swapping(old, None) for old in kept]
        mutated = [best.swapping(old, new) for new, old in self._mutants(kept).items()]
        simpler = [best.swapping(old, new) for old in kept for new in mutation.simpler(old)]
        # Most steps are plainly needed, which the shortest runs show.
        simpler = self._some(simpler, len(simpler))
        self._tried.update(simpler)
        simpler = self._heat(simpler, *OPENING[:2], 2)[1] if len(simpler) > 2 else simpler
        found = [*self._waiting, *self._learned(), *mutated, *simpler]
        return found + self._some(tuned, TUNINGS) + self._some(cheap, CONTROLS)

    def _some(self, entries: Sequence[Any], count: int) -> list[Any]:
        fresh = [each for each in entries if each not in self._tried]
        return [fresh[at] for at in self.rng.permutation(len(fresh))[:count]]

    def _mutants(self, parents: Sequence[Option]) -> dict[Option, Option]:
        """Return the mutants that do best in an audition, each with its parent."""
        leaves = self.best.options
        parent = {
            new: old
            for old in parents
            for new in mutation.mutants(old, self.grammar, [e for e in leaves if e != old])
            if new not in self.candidates
        }
        chosen = self._some(list(parent), AUDITIONED)
        heard = self.auditions.hear(chosen, self.best) if chosen else {}
        best = most_gaining(chosen, heard, MUTANTS - 1)
        # An audition is a cold moment, and misses what pays only in the heat.
        return {each: parent[each] for each in best + chosen[:1]}

    def _learned(self) -> list[Entry]:
        """Fit a policy to each kept option, once for each shape."""
        found = []
        for option in filter(policies.last_loop, self.best.options if self.learner else ()):
            if self.learner and (shape := mutation.shape(option)) not in self._fitted:
                self._fitted.add(shape)
                jobs = [(self.best, option, *self.tournament.case(RECORDING)) for _ in range(2)]
                records = self.tournament.run(policies.record, jobs, RECORDING)
                fitted = policies.fit_policy(option, records, self.learner, self.round)
                found += [self.best.swapping(option, each) for each in fitted]
        return found

    def _race(self, fresh: list[Entry], promoted: list[Entry]) -> None:
        """Successive halving. The `promoted` skip its shortest runs."""
        if len(fresh) > OPENING[2]:
            fresh = self._heat(fresh, *OPENING)[1]
        entries = [each for each in dict.fromkeys(fresh + promoted) if each != self.best]
        if not entries:
            return
        self._tried.update(entries)
        # The choice of a first option matters most, so it has a finalist more.
        places = MIDDLE[2] + (bool(self.round) and not self.best.options)
        finalists = self._heat(entries, *MIDDLE[:2], places)[1]
        finalists += self._joined(finalists)
        heat, (winner,) = self._heat(finalists, *CLOSING)
        merits = self._merits(heat)
        ahead = sorted((e for e in finalists if merits[e] > 0), key=lambda e: -merits[e])
        self._leaders = [option for each in ahead or [winner] for option in self._new(each)]
        self._waiting = ahead[:1] if self.round else []
        if merits[winner] > LEAD:
            earlier, self.best = self.best, winner
            self._note_change(earlier)
            self._waiting = [e for each in ahead[1:] if (e := _merged(earlier, winner, each))]
            self.on_better()

    def _merits(self, heat: Heat) -> dict[Entry, float]:
        """Return each entry's lead over the best, in standard errors, less the price of its size.

        Without that price, steps that do nothing would win by chance, and pile up.
        """
        (means, error), size = heat.standings(), mutation.complexity(self.best)
        merits = {}
        for entry, mean in means.items():
            price = min(PARSIMONY * (mutation.complexity(entry) - size), DEAREST)
            merits[entry] = (mean - means[self.best]) / max(error, 1e-9) - max(price, -DEAREST)
        return merits

    def _joined(self, finalists: Sequence[Entry]) -> list[Entry]:
        """Return the entry that has the changes of the two best, if those do not clash."""
        both = _merged(self.best, *finalists[:2]) if len(finalists) > 1 else None
        return [both] if both and len(both.options) <= len(self.best.options) else []

    def _heat(
        self, entries: list[Entry], share: float, cases: int, places: int
    ) -> tuple[Heat, list[Entry]]:
        heat = self.tournament.heat([self.best, *entries], share, cases)
        for entry in entries:
            gain = float(np.mean(heat.spreads[entry] - heat.spreads[self.best]))
            verdict = "no gain" if gain <= 0 else "unproven" if places == 1 else "outrun"
            for option in self._new(entry):
                known = self.candidates.get(option, Candidate(option, 0, 0.0))
                self.candidates[option] = attrs.evolve(
                    known, gain=gain, round=self.round, verdict=verdict
                )
        merits = self._merits(heat)
        ranked = sorted(merits, key=lambda each: (-merits[each], mutation.complexity(each)))
        return heat, [each for each in ranked if each != self.best][:places]

    def _new(self, entry: Entry) -> list[Option]:
        return [each for each in entry.options if each not in self.best.options]

    def _note_change(self, earlier: Entry) -> None:
        is_fewer = len(self.best.options) < len(earlier.options)
        self.note(self._new(earlier), "retracted" if is_fewer else "built on")
        self.note(self.best.options, "kept")

    def note(self, options: Sequence[Option], verdict: str) -> None:
        for each in options:
            known = self.candidates.get(each, Candidate(each, 0, 0.0, round=self.round))
            self.candidates[each] = attrs.evolve(known, kept=verdict == "kept", verdict=verdict)


def _merged(base: Entry, one: Entry, other: Entry) -> Entry | None:
    """Return `one`, with what `other` has changed in `base`. None if that adds nothing."""
    merged = mutation.merged(base, one, other)
    return merged if merged not in (base, one, other) else None
