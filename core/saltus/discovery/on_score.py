"""Sets up discovery on the score, sees it through, and reports its best if it is cut short."""

import logging
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.discovery import verification
from saltus.discovery.auditions import Auditions
from saltus.discovery.bench import Bench, spreading
from saltus.discovery.budgets import (
    EFFORT,
    LEAST_WORK,
    default_budget,
    default_effort,
    given_budget,
    typical_work,
    work_in,
)
from saltus.discovery.casting import Casting
from saltus.discovery.closed_loop import recorded
from saltus.discovery.entries import Entry
from saltus.discovery.evolution import Evolution
from saltus.discovery.explanation import Effect, Explanation, clauses
from saltus.discovery.grammar import Grammar
from saltus.discovery.outcome import Discovery
from saltus.discovery.plan import Plan, usable_mappings
from saltus.discovery.ranking import Candidate
from saltus.discovery.scouting import Scout
from saltus.discovery.tournament import OutOfTimeError, Tournament
from saltus.errors import InputError
from saltus.hooks.registry import find
from saltus.moves.option import Option
from saltus.parts.learner import Learner
from saltus.progress import progress
from saltus.search.problem import Problem
from saltus.search.settings import search_settings
from saltus.search.trajectory import Trajectory

RECORDED, WARMTH = 60_000, 0.25  # samples that are mined, and their temperature in typical changes
MINED = 6  # chains that race
LEARNER = "direct-search"
CUT_SHORT = "Discovery was cut short. Its options led their races, but were not verified."


class OnScore:
    """`settings` are those of the searches. `own` are the domain's."""

    def __init__(
        self,
        problems: Sequence[Problem],
        instances: Sequence[Any],
        own: dict[str, Any],
        plan: Plan,
        settings: dict[str, Any],
    ) -> None:
        self.problems, self.plan, self.search = problems, plan, search_settings(settings)
        steps = [step for each in problems for step in each._steps(self.search, borrowing=True)]
        self.proposers = list(dict.fromkeys(each for each in steps if isinstance(each, str)))
        self.offered = list(dict.fromkeys(each for each in steps if isinstance(each, Option)))
        self.mappings = usable_mappings(plan.mappings, problems[0], paper=False)
        self.learner = find(Learner, plan.learner or LEARNER, problems[0].domain.name)
        if not self.learner.policy:
            raise InputError(f"{self.learner} fits no policy. Try --learner {LEARNER}.")
        shared = {k: v for k, v in settings.items() if k in ("start", "mix", "levels")}
        self.workers = own.get("workers") or os.cpu_count() or 1
        self.bench = Bench(problems[0].model, instances, own, shared, self.proposers)
        for at, problem in enumerate(problems):
            self.bench.idle[at].append(problem)
        self.trajectories: list[Trajectory] = []
        self.evolution: Evolution | None = None

    def run(self, given: list[Trajectory]) -> Discovery:
        plan = self.plan
        for problem in self.problems:  # A search measures the typical change in score.
            problem.search(**self.bench.shared, options=(), proposers=self.proposers, work=1)
        budgets = [
            given_budget(self.search) or default_budget(each, self.proposers)
            for each in self.problems
        ]
        effort = plan.effort or default_effort(self.search, budgets)
        with (
            spreading(self.bench, self.workers, plan.scheduler) as spread,
            progress("Discovering options", effort) as advance,
        ):
            tournament = Tournament(
                spread,
                budgets,
                [each.size for each in self.problems],
                np.random.default_rng(self.search.seed),
                plan.time_limit,
                lambda share: advance(share if tournament.spent < effort else 0),
            )
            tournament.thoroughness = effort / EFFORT
            try:
                self._measure_spreads(tournament)
                self.evolution = evolution = Evolution(self._scout(tournament), self._announce)
                candidates = self._mined(tournament, given)
                evolution.run(candidates, plan.rounds, effort * (1 - verification.RESERVE))
                return self._verified(tournament, evolution)
            except (KeyboardInterrupt, OutOfTimeError):
                logging.getLogger("saltus").warning(CUT_SHORT)
                best = self.evolution.best if self.evolution else Entry()
                return self._found(best if best.options else Entry())

    def _measure_spreads(self, tournament: Tournament) -> None:
        """Where every seed reaches the same score, a default budget is cut until they differ."""
        typical = [each._scorer.typical for each in self.problems]
        while True:
            spreads = zip(tournament.budgets, tournament.measure_spreads(typical), strict=True)
            easy = [e for e, spread in spreads if spread < 1e-9 and work_in(e) > LEAST_WORK]
            if given_budget(self.search) or not easy:
                return
            for each in easy:
                each["work"] /= 8

    def _scout(self, tournament: Tournament) -> Scout:
        auditions, actions = Auditions(tournament), self.problems[0]._actions
        everywhere = [e for e in self.proposers if all(p._applies(e) for p in self.problems)]
        names = [m.name for m in self.mappings if all(p._binder.applies(m) for p in self.problems)]
        # Naming the mappings confines discovery to them.
        looped = list(filter(actions.can_repeat, everywhere)) if self.plan.mappings is None else []
        blind = {each.name for each in self.mappings if each.stateless and not each.choices}
        listing = {each.name for each in self.mappings if each.choices}
        pairs = auditions.pairs(everywhere, names)
        grammar = Grammar(everywhere, pairs, looped, blind, listing, actions.fits)
        return Scout(auditions, grammar, self._kinds(everywhere), self.learner)

    def _kinds(self, proposers: Sequence[str]) -> dict[str, int]:
        """Number the kinds that the proposers start on, by size. Groups count as their items."""
        problem, starts = self.problems[0], {}
        for name in proposers:
            kinds = problem._actions.kinds(name)
            starts[name] = next((e._first if e._members < 0 else e._members for e in kinds), None)
        sizes = {each._first: len(each) for each in problem.variables.values()}
        order = sorted(sizes.keys() & starts.values(), key=lambda first: (-sizes[first], first))
        return {name: 0 if first is None else order.index(first) for name, first in starts.items()}

    def _mined(self, tournament: Tournament, given: list[Trajectory]) -> list[Candidate]:
        """Return the options on offer, and the paper's chains in a warm search's accepted moves."""
        plan, problem = self.plan, self.problems[0]
        samples = min(RECORDED, int(typical_work(tournament.budgets) / 10) + 1)
        steady = {k: v for k, v in self.bench.shared.items() if k != "levels"}
        steady |= {"options": (), "proposers": self.proposers, "samples": samples, "record": True}
        steady["temperature"] = WARMTH * tournament.typical[0]
        seeds = range(self.search.seed, self.search.seed + (plan.runs or 1))
        self.trajectories = given or recorded(problem.search(**steady, seed=e) for e in seeds)
        casting = Casting(problem, self.search, self.mappings, plan)
        casting.add(problem, self.trajectories)
        mined = [each for each in casting.chains([]) if each.savings >= (plan.threshold or 0)]
        offered = dict.fromkeys([*self.offered, *casting.library])
        return [*(Candidate(each, 0, 0.0) for each in offered), *mined[:MINED]]

    def _announce(self) -> None:
        if self.plan.on_better and self.evolution and self.evolution.best.options:
            self.plan.on_better(self._found(self.evolution.best))

    def _verified(self, tournament: Tournament, evolution: Evolution) -> Discovery:
        """Options must beat the naive moves at their best, and a mere control the defaults."""
        effects = verification.pruned(evolution) if evolution.best.options else {}
        best, plain = evolution.best, evolution.plain
        if best.options:
            is_clear, heat = verification.confirm(tournament, best, plain)
            gain = float(np.mean(heat.spreads[best] - heat.spreads[plain]))
            if is_clear:
                whole = verification.effect(heat, best, plain)
                effects.setdefault((best.options[0], 0), whole)
                return self._found(best, effects, gain=gain, lead=whole)
            evolution.note(best.options, "unproven" if gain > 0 else "ends worse")
        if plain != Entry():
            is_clear, heat = verification.confirm(tournament, plain, Entry())
            if is_clear:
                return self._found(plain, gain=0.0, lead=verification.effect(heat, plain, Entry()))
        return self._found(Entry(), gain=0.0)

    def _found(
        self, entry: Entry, effects: dict[tuple[Option, int], Effect] | None = None, **more: Any
    ) -> Discovery:
        problem, effects = self.problems[0], effects or {}

        def explained(option: Option) -> Explanation:
            steps = enumerate(clauses(option, problem._actions))
            measured = ((text, effects.get((option, at)) if at else None) for at, text in steps)
            return Explanation(option, tuple(measured), effects.get((option, 0)))

        candidates = list(self.evolution.candidates.values()) if self.evolution else []
        candidates.sort(key=lambda e: (not e.kept, math.inf if e.gain is None else -e.gain))
        plain = self.evolution.plain if self.evolution else Entry()
        return Discovery(
            problem.domain.name,
            candidates,
            entry.options,
            self.trajectories,
            settings=entry.settings(self.proposers),
            naive=plain.settings(self.proposers),
            left_out=entry.left_out,
            explanations=tuple(map(explained, entry.options)),
            **more,
        )
