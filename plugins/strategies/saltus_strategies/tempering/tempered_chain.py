"""One chain from start to finish: annealing, fitting its ladder, and drawing."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from saltus import Routine, Sampling
from saltus_strategies.tempering.ladder import Ladder, barriers_from_scores
from saltus_strategies.tempering.record import Record
from saltus_strategies.tempering.replicas import Replicas, advance

SLICE_SECONDS = 0.005
# Shares of the warm-up: the end of annealing, and of each round that refits the ladder.
ANNEALED, ROUNDS = 0.3, (0.31, 0.33, 0.36, 0.41, 0.49, 0.63, 0.9)
STAGES, HOTTEST_STAGE = 32, 0.1  # of annealing; and beta times the penalty in the first
SHORTEST_ROUND = 8  # scans
FEWEST_SCANS, FEWEST_SAMPLES = 500, 100_000  # a smaller budget gets the warm-up of the lesser
# The most rungs that a chain gives itself: in all, for its memory, and for its budget.
MOST_RUNGS, REPLICA_CELLS = 64, 2**24
SCANS_PER_RUNG, ALWAYS_AFFORDED = 32, 16
LEAST_HEATING = 2.0  # a ladder that cannot multiply the temperature by this is not worth its cost
# The penalty rises until rung 0 is feasible in this share of the scans.
FEASIBLE, LAST_TRIES = 0.7, 8
SEARCHED = 0.4  # if it never is, a search gets this share of the seconds, or its usual work
ROUND_TRIPS = 4  # that show a ladder to work
PATIENCE = 20  # times the scans that the draws would take if every state were feasible


class TemperedChain:
    """The constructor binds and compiles, so that `run` only samples."""

    def __init__(self, sampling: Sampling, seed: int) -> None:
        self.sampling, self.seed, self.kinds = sampling, seed, sampling.kinds
        self.replicas = Replicas(sampling)
        self._advance = sampling.guarded(Routine(advance, self.replicas))

    def start(self, plan: Any) -> None:
        """Make the first state, and set the penalty above what one move can gain."""
        self.go_on(plan)
        self._ladder: Ladder | None = None
        largest = self.sampling.start(plan.start, self.seed)
        penalty = 2 * largest + plan.temperature * math.log(self.sampling.size + 1)
        self.replicas.arrange(np.array([1 / plan.temperature]), penalty)

    def go_on(self, plan: Any) -> None:
        """Have the next `run` start from the present states. All the draws so far were warm-up."""
        replicas = self.replicas
        self.plan, self.record = plan, Record(self.kinds, plan.draws_only)
        self._first_scan, replicas.thin = replicas.scans, 0
        replicas.rows = len(replicas.batch_scores)

    @property
    def crosses_ladder(self) -> bool:
        """Tell whether states have often come all the way down from infinite temperature."""
        return bool(self.replicas.beta[-1] == 0 and self.replicas.round_trips >= ROUND_TRIPS)

    def run(self, seconds: float | None, halt: Any, bar: Callable[[float], None]) -> None:
        """Use up this chain's `seconds` or, without them, make the plan's draws."""
        self._seconds, self._halt, self._bar, self._shown = seconds, halt, bar, 0.0
        plan, self._sizes = self.plan, self.sampling.slices(SLICE_SECONDS)
        fewest = min(FEWEST_SCANS, FEWEST_SAMPLES // self.sampling.size)
        self._scans = max((plan.draws or 0) * plan.thin, fewest) / (1 - plan.warmup)
        self._began = self.sampling.clock()
        self._warm_up()
        self._draw()

    def _warm_up(self) -> None:
        plan, replicas = self.plan, self.replicas
        if (ladder := self._ladder) is None:
            start = self.sampling.present()
            ladder = self._ladder = self._anneal()
            if plan.start:
                self.sampling.restore(start, replicas.penalty)
        most = plan.rungs or self._affordable_rungs()
        if not plan.rungs and ladder.spaced(most)[-1] * LEAST_HEATING > replicas.beta[0]:
            most = 1

        def arrange(penalty: float) -> None:
            betas = ladder.spaced(plan.rungs or min(ladder.rungs_wanted(), most))
            replicas.arrange(betas, penalty)

        arrange(replicas.penalty)
        share = 1.0
        for end in ROUNDS:
            self._run_until(end * plan.warmup)
            if (scans := replicas.observed) < (SHORTEST_ROUND if most > 1 else 1):
                continue
            rejection = np.array(replicas.rejection_sum)[:-1] / scans
            ladder.measure(np.array(replicas.beta), rejection, np.array(replicas.score_sum) / scans)
            share = replicas.feasible / scans
            arrange(replicas.penalty * (1 if share >= FEASIBLE else 2 if share else 4))
        if not share and not self._halt[0]:
            self._search_for_feasible()
        self._run_until(self._spent() + (1 - ROUNDS[-1]) * plan.warmup)

    def _search_for_feasible(self) -> None:
        """Put a searched state on rung 0. Search is better at meeting constraints than sampling."""
        replicas = self.replicas
        self.sampling.search(self._seconds and SEARCHED * self._seconds, self._halt)
        replicas.arrange(np.array(replicas.beta), replicas.penalty)

    def _anneal(self) -> Ladder:
        """Cool one replica from infinite temperature.

        Chains then start far apart, as R-hat needs, and the scores on the way give a first ladder.
        """
        replicas, scores = self.replicas, []
        hottest = HOTTEST_STAGE / max(replicas.penalty, self.plan.temperature)
        betas = np.r_[0, np.geomspace(hottest, replicas.beta[0], STAGES - 1)]
        for stage, beta in enumerate(betas, 1):
            replicas.beta[0] = beta
            replicas.reset_totals()
            self._run_until(stage / STAGES * ANNEALED * self.plan.warmup)
            scores.append((replicas.score_sum[0] + replicas.score[0]) / (replicas.observed + 1))
        return Ladder(betas[::-1], barriers_from_scores(betas, np.array(scores))[::-1])

    def _affordable_rungs(self) -> int:
        """A state needs many scans to cross a long ladder, and each rung makes a scan dearer."""
        replicas = self.replicas
        if self._seconds is None:
            by_budget = max(self._scans / SCANS_PER_RUNG, ALWAYS_AFFORDED)
        else:
            sweeps = replicas.samples / sum(replicas.tries) / self._spent()
            by_budget = math.sqrt(sweeps / SCANS_PER_RUNG)
        return max(int(min(MOST_RUNGS, REPLICA_CELLS / replicas.cells, by_budget)), 1)

    def _draw(self) -> None:
        plan, replicas = self.plan, self.replicas
        replicas.reset_totals()
        replicas.thin, replicas.wait = plan.thin, 0
        self._run_scans(replicas.scans + 1)  # however short the time
        # Until the first draw it is still warm-up, so the penalty may go on rising.
        for end in np.linspace(plan.warmup, 1, LAST_TRIES + 1)[1:]:
            self._run_until(end)
            if not (self.record.count or self._halt[0]):
                replicas.arrange(np.array(replicas.beta), 2 * replicas.penalty)
        if plan.draws and self.record.count:
            self._run_scans(replicas.scans + PATIENCE * plan.draws * plan.thin)

    def _run_until(self, share: float) -> None:
        """Run until so much of the budget is spent."""
        if self._seconds is None:
            self._run_scans(self._first_scan + math.ceil(share * self._scans))
        else:
            self._run_scans(2**62, share)

    def _run_scans(self, last: int, share: float = math.inf) -> None:
        replicas, wanted = self.replicas, self.plan.draws or 2**62
        replicas.last_scan = min(last, 2**62)
        while replicas.scans < last and self.record.count < wanted and not self._halt[0]:
            if (spent := self._spent()) >= share:
                break
            self._bar(min(spent, 1) - self._shown)
            self._shown = min(spent, 1)
            replicas.rows = min(replicas.rows, wanted - self.record.count)
            self._run_slice()

    def _run_slice(self) -> None:
        replicas = self.replicas
        if replicas.samples >= replicas.pause:
            replicas.pause = replicas.samples + next(self._sizes)
        self._advance.run()
        if replicas.filled:
            self.record.add(*replicas.take())

    def _spent(self) -> float:
        if self._seconds is None:
            return float((self.replicas.scans - self._first_scan) / self._scans)
        return (self.sampling.clock() - self._began) / self._seconds
