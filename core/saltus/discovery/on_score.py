"""Sets up discovery on the score, sees it through, and reports its best if it is cut short."""

import logging
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.discovery import verification
from saltus.discovery.auditions import Auditions
from saltus.discovery.bench import Bench, Budget, spreading
from saltus.discovery.casting import Casting
from saltus.discovery.closed_loop import recorded
from saltus.discovery.entries import Entry
from saltus.discovery.evolution import Evolution
from saltus.discovery.explanation import Effect, Explanation, clauses
from saltus.discovery.grammar import Grammar
from saltus.discovery.outcome import Discovery
from saltus.discovery.plan import Plan, usable_mappings
from saltus.discovery.ranking import Candidate
from saltus.discovery.tournament import OutOfTimeError, Tournament
from saltus.errors import InputError
from saltus.hooks.registry import find
from saltus.moves.option import Option
from saltus.parts.learner import Learner
from saltus.progress import progress
from saltus.search.budgeted import default_work
from saltus.search.problem import Problem
from saltus.search.settings import search_settings
from saltus.search.trajectory import Trajectory

EFFORT = 110.0  # whole searches
PACE = 1.5e7  # work in a second, about, which sizes the auditions under a budget in seconds
PLAIN_PYTHON = 100  # times slower
EASIEST = 2e4  # where every seed reaches the same score, the work is cut, but no further
RECORDED, WARMTH = 60_000, 0.25  # samples that are mined, and their temperature in typical changes
MINED = 6  # chains that race
LEARNER = "direct-search"
CUT_SHORT = "Discovery was cut short. Its options led their races, but were not confirmed."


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
        plan, effort = self.plan, self.plan.effort or EFFORT
        with (
            spreading(self.bench, self.workers, plan.scheduler) as spread,
            progress("Discovering options", effort) as advance,
        ):
            rng, budgets = np.random.default_rng(self.search.seed), map(self._budget, self.problems)
            tournament = Tournament(
                spread,
                list(budgets),
                rng,
                plan.time_limit,
                lambda share: advance(share if tournament.spent < effort else 0),
            )
            try:
                evolution = self._prepared(tournament)
                candidates = self._mined(given)
                evolution.run(candidates, plan.rounds or math.inf, effort - verification.RESERVE)
                return self._verified(tournament, evolution)
            except (KeyboardInterrupt, OutOfTimeError):
                logging.getLogger("saltus").warning(CUT_SHORT)
                return self._found(self.evolution.best if self.evolution else Entry())

    def _budget(self, problem: Problem) -> Budget:
        """By default it is that of `run`."""
        given = {"seconds": self.search.seconds, "work": self.search.work}
        if budget := {name: float(each) for name, each in given.items() if each is not None}:
            return budget
        problem.search(**self.bench.shared, options=(), proposers=self.proposers, work=1)
        bound = [problem._actions.bind(each)._propose for each in self._applying(problem)]
        bound += [each.delta for each in problem._scorer._made]
        slowness = 1 if all(each.is_compiled for each in bound) else PLAIN_PYTHON
        return {"work": max(default_work(problem.size) / slowness, EASIEST)}

    def _applying(self, problem: Problem) -> list[str]:
        return [each for each in self.proposers if problem._applies(each)]

    def _prepared(self, tournament: Tournament) -> Evolution:
        for problem in self.problems:  # A search measures the typical change in score.
            problem.search(**self.bench.shared, options=(), proposers=self.proposers, work=1)
        typical = [each._scorer.typical for each in self.problems]
        is_given = self.search.seconds is not None or self.search.work is not None
        while True:
            spreads = tournament.measure_spreads(typical)
            found = zip(tournament.budgets, spreads / typical, strict=True)
            easy = [
                e for e, spread in found if not is_given and spread < 1e-9 and e["work"] > EASIEST
            ]
            if not easy:
                break
            for each in easy:
                each["work"] /= 8
        work = [
            min(e.get("work", math.inf), e.get("seconds", math.inf) * PACE)
            for e in tournament.budgets
        ]
        auditions, actions = (
            Auditions(tournament, float(np.median(work))),
            self.problems[0]._actions,
        )
        everywhere = [e for e in self.proposers if all(p._applies(e) for p in self.problems)]
        names = [m.name for m in self.mappings if all(p._binder.applies(m) for p in self.problems)]
        # Naming the mappings confines discovery to them.
        looped = list(filter(actions.can_repeat, everywhere)) if self.plan.mappings is None else []
        blind = {each.name for each in self.mappings if each.stateless and not each.choices}
        pairs = auditions.pairs(everywhere, names)
        grammar = Grammar(everywhere, pairs, looped, blind, actions.fits)
        self.evolution = Evolution(
            tournament, auditions, grammar, self._kind_of, self.learner, self._announce
        )
        return self.evolution

    def _kind_of(self, proposer: str) -> int:
        """Return the first cell of the items that a proposer starts on, or of their groups'."""
        kinds = self.problems[0]._actions.kinds(proposer)
        return next((e._first if e._members < 0 else e._members for e in kinds), -1)

    def _mined(self, given: list[Trajectory]) -> list[Candidate]:
        """Return the options on offer, and the paper's chains in a warm search's accepted moves."""
        plan, problem = self.plan, self.problems[0]
        assert self.evolution
        samples = min(RECORDED, int(self.evolution.auditions.whole / 10) + 1)
        steady = {k: v for k, v in self.bench.shared.items() if k != "levels"}
        steady |= {"options": (), "proposers": self.proposers, "samples": samples, "record": True}
        self.trajectories = given or recorded(
            problem.search(**steady, temperature=WARMTH * problem._scorer.typical, seed=seed)
            for seed in range(self.search.seed, self.search.seed + (plan.runs or 1))
        )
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
        best, plain = evolution.best, evolution.plain
        if best.options:
            is_clear, heat = verification.confirm(tournament, best, plain)
            gain = float(np.mean(heat.spreads[best] - heat.spreads[plain]))
            if is_clear:
                whole = verification.effect(heat, best, plain)
                effects = verification.ablate(tournament, best)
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
