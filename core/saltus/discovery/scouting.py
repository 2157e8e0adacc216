"""Proposes the entries of each round: new trees, mutants, other numbers, and learned policies."""

from collections.abc import Iterable, Mapping
from typing import Any

from saltus.discovery import mutation, policies
from saltus.discovery.auditions import Auditions, Hearing, most_gaining, most_recovering
from saltus.discovery.entries import Entry, controls
from saltus.discovery.grammar import MANY, TRIES, Grammar, extended
from saltus.moves.agenda import Agenda
from saltus.moves.option import Option, parts_of, primitives, shape
from saltus.parts.learner import Learner

# The entries of a round.
NEWCOMERS, RIVALS, MUTANTS, TUNINGS, CONTROLS = 12, 7, 2, 4, 2
AUDITIONED = 30  # mutants, from which those are chosen
HEATS = (1 / 2, 2.0)
BRIDGES, BRIDGE_WEIGHT = 3, 4.0  # Those gain seldom but much, which the mix alone underrates.
RECORDING = 1 / 2  # share of the budget, for the searches that a policy is learned from


class Scout:
    """`kinds` has the kind of variable that each proposer starts on. Kind 0 has the most."""

    def __init__(
        self, auditions: Auditions, grammar: Grammar, kinds: Mapping[str, int], learner: Learner
    ) -> None:
        self.auditions, self.grammar, self.kinds, self.learner = auditions, grammar, kinds, learner
        self.tournament = auditions.tournament
        self.tried: set[Entry] = set()
        self._heard: dict[Any, Hearing] = {}  # where the naive moves lead
        self._raced: set[Option] = set()
        self._rivals: set[Any] = set()  # the trees and shapes that have raced as rivals
        self._fitted: set[Any] = set()  # the shapes that have had a policy

    def kind_of(self, option: Option) -> int:
        return self.kinds.get(primitives(option)[0], 0)

    def _trees(self, kind: int) -> list[Option]:
        return [e for e in self._heard if isinstance(e, Option) and self.kind_of(e) == kind]

    def newcomers(self, best: Entry) -> list[Entry]:
        """Return first options, which start on the kind that has the most variables."""
        self._heard = self._heard or self.auditions.everything(self.grammar, best, self.kinds)
        fresh = [each for each in self._trees(0) if each not in self._raced]
        chosen = most_gaining(fresh, self._heard, NEWCOMERS)
        # Where every gain needs heat, the trees that lose least are the best guess.
        rest = (each for each in fresh if each not in chosen)
        chosen += most_recovering(rest, self._heard, max((NEWCOMERS - len(chosen)) // 2, 2))
        self._raced.update(chosen)
        return [best.swapping(None, each) for each in chosen]

    def bridges(self, best: Entry) -> list[Entry]:
        """Return options for the kinds that no kept option starts on, as where domains are joined.

        Setting one such variable may pay only beside swapping two, so an entry gives each of a
        kind's proposers the same ending.
        """
        entries, covered = [], set(map(self.kind_of, best.options))
        for kind in sorted(set(self.kinds.values()) - covered - {0}):
            trees, firsts = self._trees(kind), [k for k, v in self.kinds.items() if v == kind]
            # Such a start seldom gains at a glance. A mend that has won its race is a good bet.
            endings = {shape(each)[-2:] for each in best.options}
            proven = [each for each in trees if shape(each)[-2:] in endings]
            ranked = most_recovering(proven or trees, self._heard, BRIDGES)
            ranked += most_gaining(trees, self._heard, BRIDGES)
            teams = [
                [Option(e, *parts_of(tree)[1:], pass_on=True, weight=BRIDGE_WEIGHT) for e in firsts]
                for tree in ranked
            ]
            for mender in [each for each in best.options if not mutation.repeats(each)][:1]:
                repeat = Agenda("repeat", TRIES)
                teams += [[extended(e, repeat, mender) for e in team] for team in teams[:1]]
            entries += [best._replace(options=(*best.options, *team)) for team in teams]
        return entries

    def rivals(self, best: Entry) -> list[Entry]:
        """Return the first option with other kicks. Only a race can tell those apart."""
        old, trees = best.options[0], self._trees(self.kind_of(best.options[0]))
        endings = {shape(each)[-2:]: parts_of(each)[-2:] for each in best.options[::-1]}
        # An option with no kick may be outdone by one with a kick, and another loop of its mapping.
        if len(old) == 2 and (mapping := getattr(old.mappings[0], "mapping", None)):
            mends = (Option(old.steps[0], e, old.steps[1]) for e in self.grammar.mends(mapping))
            endings = {shape(each)[-2:]: parts_of(each)[-2:] for each in mends} | endings
        kicked = {}
        for tree in most_gaining(trees, self._heard, len(trees)):
            own, (*kick, _, _) = shape(tree), parts_of(tree)
            if len(tree) > 2 and own[-2:] in endings and own != shape(old):
                # An audition favours small kicks, so each starts at the middle size.
                kick[1] = min(self.grammar.kicks(kick[1].over), key=lambda e: abs(e.reach - MANY))
                kicked[own] = Option(*kick, *endings[own[-2:]], pass_on=True)
        fresh = [each for each in kicked if each not in self._rivals][:RIVALS]
        self._rivals.update(fresh)
        return [best.swapping(old, kicked[each]) for each in fresh]

    def relinked(self, best: Entry) -> list[Entry]:
        """Return the first option with other loops over its last mapping."""
        old = best.options[0]
        *kick, link, step = parts_of(old)
        ways_of = self.grammar.links if len(old) == 2 else self.grammar.mends
        ways = ways_of(link if isinstance(link, str) else link.mapping)
        others = filter(self.grammar.fits, (Option(*kick, e, step, pass_on=True) for e in ways))
        fresh = [e for e in others if e not in self._rivals and shape(e) != shape(old)]
        del fresh[RIVALS:]
        self._rivals.update(fresh)
        return [best.swapping(old, each) for each in fresh]

    def mutants(self, best: Entry) -> list[Entry]:
        """Return mutants that gain more than their parents, where the naive moves lead."""
        parent = {
            new: old
            for old in best.options
            for new in mutation.mutants(old, self.grammar, [e for e in best.options if e != old])
        }
        trees = self.some(each for each in parent if each not in self._raced)[:AUDITIONED]
        self._raced.update(trees)
        heard = self.auditions.hear([*best.options, *trees], best._replace(options=()))
        trees.sort(key=lambda each: -heard[each].gain / (heard[parent[each]].gain or 1e-300))
        return [best.swapping(parent[each], each) for each in trees[:MUTANTS]]

    def tunings(self, best: Entry) -> list[Entry]:
        """Return the best entry with one number changed, or with a proposer more or less."""
        kept = best.options
        ways = [mutation.tunings, policies.reordered, *[mutation.reweighted] * (len(kept) > 1)]
        tuned = (best.swapping(old, new) for old in kept for way in ways for new in way(old))
        cheap = controls(best, self.grammar.proposers, HEATS)
        return self.some(tuned)[:TUNINGS] + self.some(cheap)[:CONTROLS]

    def learned(self, best: Entry) -> list[Entry]:
        """Fit a policy to each kept option of the main kind, once for each shape."""
        found = []
        for option in filter(policies.last_loop, best.options):
            is_wanted = self.kind_of(option) == 0 or mutation.repeats(option)
            if is_wanted and shape(option) not in self._fitted:
                self._fitted.add(shape(option))
                jobs = [(best, option, *self.tournament.case(RECORDING)) for _ in range(2)]
                records = self.tournament.run(policies.record, jobs)
                fitted = policies.fit_policy(option, records, self.learner, len(self._fitted))
                found += [best.swapping(option, each) for each in fitted]
        return found

    def some(self, given: Iterable[Any]) -> list[Any]:
        """Return those that have not been tried, in a random order."""
        fresh = [each for each in given if each not in self.tried]
        return [fresh[at] for at in self.tournament.rng.permutation(len(fresh))]
