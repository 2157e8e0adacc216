"""Anneals with the search's own proposers and options, while the constraints' weights adapt."""

import math
from typing import NamedTuple

from saltus import Option, Search, State
from saltus_cp.engine.engine import Engine

# Over a round the temperature falls by the first factor evenly, and by the second near its end.
COOLED, QUENCHED = 0.35, 0.1
CLOSING = 0.03  # share of a round at its end, by the middle of which it is 0
HARD = 100.0  # the weight of a row meanwhile, in typical changes of the cost
MOLTEN, HURRIED = 0.2, 0.93  # mean change of a move, in temperatures; such a stage cools so much
MARGIN = 10.0  # temperatures by which the ceilings lie below their peak
WINDOW = 8.0  # temperatures that a live choice's regret may be
STAGES, LEAST_STAGE = 400, 1000.0  # that a round is cut into, and the work of one at least
PERIODS = 3000  # changes to the weights in a round
TIGHT, TIGHTENED = 0.7, 0.8  # rows that are broken on average, from this share of a round on
TRIAL, MOST_TRIALS, WARMER = 0.025, 5, 3.0  # a share of the budget, and the step between trials
LONGER = 1.7  # a long round does best so much hotter than a trial
LOOSER, NEAR = 4.0, 0.02  # the looseness of a further trial, if within this share of a rival
ROUND = 150  # moves for each pair of variables, beyond which more rounds beat a longer one
REHEATS = (1.0, 3.0, 0.5, 9.0)  # in successive rounds. Only a much hotter one leaves a deep basin.
OFFERING = 0.02  # share of the budget between two offers of a round's best state
# Priors in the mix, which then learns. An option has 1.
PRIMITIVE, MINOR = 0.3, dict.fromkeys(("jump", "swap", "shift", "mirror"), 0.03)

Rank = tuple[int, float]  # of a state: the greater is the better
NO_RANK = -(2**62), -math.inf


def is_near(rank: Rank, rival: Rank) -> bool:
    return rank >= (rival[0], rival[1] - NEAR * abs(rival[1]))


class Plan(NamedTuple):
    """At first, `looseness` times the root of the number of rows may be broken."""

    hot: float
    looseness: float = 1.0


class Annealer:
    """`ranks` has the result of each trial, and `rank` the best of any round."""

    def __init__(self, search: Search, engine: Engine) -> None:
        self.search, self.engine, self.loop = search, engine, search.loop(search.steps)
        self.priors = [
            1.0 if isinstance(e, Option) else MINOR.get(e, PRIMITIVE) for e in search.steps
        ]
        self.rows = engine.graph.wiring.first_ceiling - engine.graph.wiring.first_row
        self.plan, self.is_priced, self.is_weighed = Plan(1.0), False, True
        self._work_of_move = 20.0  # until a round has measured it
        self.ranks: dict[Plan, Rank] = {}
        self.rank, self._rounds = NO_RANK, 0

    def try_plans(self, start: State, rival: Rank) -> None:
        """Make short rounds, hotter or colder while that pays, and then looser or tighter.

        The last two are left out unless a round comes near the rank of a `rival`.
        """
        first, tried, waiting = self.plan, dict[int, Rank](), [0]
        while waiting and len(tried) < MOST_TRIALS:
            tried[waiting[0]] = self._try(
                start, first._replace(hot=first.hot * WARMER ** waiting[0])
            )
            best = max(tried, key=lambda each: (tried[each], -abs(each)))
            waiting = [each for each in (best + 1, best - 1) if each not in tried]
        self.plan = first = first._replace(hot=first.hot * WARMER**best)
        is_worth_it = self.rows and self.is_weighed and is_near(self.rank, rival)
        for looseness in (LOOSER, 0.0) if is_worth_it else ():
            if self._try(start, first._replace(looseness=looseness)) > self.ranks[first]:
                self.plan = first._replace(looseness=looseness)
                break

    def _try(self, start: State, plan: Plan) -> Rank:
        self.ranks[plan] = self._round(start, plan, self.search.budget.spent() + TRIAL, True)
        return self.ranks[plan]

    def spend(self, end: float) -> None:
        budget = self.search.budget
        while (now := budget.spent()) < end:
            longest = max(ROUND * self.search.size**2 * self._work_of_move, 100 * LEAST_STAGE)
            left = max(round((end - now) * budget.likely_work() / longest), 1)
            times = REHEATS[self._rounds % len(REHEATS)] * (LONGER if self.ranks else 1)
            times *= self.search.heat if self.search.temperature is None else 1
            plan = self.plan._replace(hot=self.plan.hot * times)
            self._round(self.search.best, plan, now + (end - now) / left)
            self._rounds += left > 1

    def _round(self, start: State, plan: Plan, end: float, is_trial: bool = False) -> Rank:
        search, weights, world = self.search, self.engine.mirror.weights, self.search.world
        if (began := search.budget.spent()) >= min(end, 1):
            return NO_RANK
        search.restore(start)
        weights.start(plan.hot if self.is_weighed else 1.0)
        weights.is_active, work, moves = self.is_weighed, world.work(), world.moves()
        self._cool(plan, began, end, is_trial)
        self._work_of_move = (world.work() - work) / max(world.moves() - moves, 1)
        found = self._offer()
        self.engine.rest()
        # A state that breaks as many constraints, but further, may well score more.
        rank = (-found.broken, -math.inf) if found.broken else found.rank
        self.rank = max(self.rank, rank)
        return rank

    def _cool(self, plan: Plan, began: float, end: float, is_trial: bool) -> None:
        """A trial is judged by its own second half, and not by its start."""
        search, loop, offered, done = self.search, self.loop, began, 0.0
        loop.forget()
        loop.note()
        while done < 1:
            moves, loop.movement = search.world.moves(), 0.0
            self._stage(plan, done, (end - began) * search.budget.likely_work())
            if self._is_molten(search.world.moves() - moves):
                plan = plan._replace(hot=plan.hot * HURRIED)
            now = search.budget.spent()
            before, done = done, (now - began) / (end - began)
            is_halfway = is_trial and before < 0.5 <= done < 1
            is_urgent = search.best.broken or loop.best_score >= search.goal
            if is_halfway or (self._has_better() and (is_urgent or now > offered + OFFERING)):
                offered = now
                self._offer()
            if is_halfway:
                loop.forget()
                loop.note()
            if before < 1 - CLOSING <= done < 1 and not loop.best_broken and self.rows:
                self._close(plan)
            search.look()

    def _is_molten(self, moves: int) -> bool:
        """Tell whether the moves scramble the state. Constraints have weights to stop that."""
        is_free = not self.rows and self.search.temperature is None and self.loop.temperature > 0
        return is_free and self.loop.movement > MOLTEN * moves * self.loop.temperature

    def _close(self, plan: Plan) -> None:
        """Polish the best state. Until now the search has kept leaving the feasible ones."""
        self.search.restore_noted()
        self.engine.mirror.weights.start(HARD * (plan.hot + self.search.scorer.typical))

    def _stage(self, plan: Plan, done: float, work: float) -> None:
        weights, candidates = self.engine.mirror.weights, self.engine.candidates
        temperature = plan.hot * COOLED**done * QUENCHED ** (done**6)
        if self.is_priced and WINDOW * temperature < 0.85 * candidates.window:
            candidates.narrow(WINDOW * temperature)
        weights.period, weights.allowed = work / PERIODS, TIGHT * min((1 - done) / 0.1, 1)
        weights.allowed += plan.looseness * math.sqrt(self.rows) * max(1 - done / TIGHTENED, 0) ** 2
        weights.margin = MARGIN * temperature
        self.loop.temperature = temperature * min(max(2 * (1 - done) / CLOSING - 1, 0), 1)
        self.loop.run(min(max(work / STAGES, LEAST_STAGE), self.search.budget.slice()), self.priors)

    def _has_better(self) -> bool:
        best, tie = self.search.best, self.search.scorer.tie
        return not self.loop.best_broken and (
            best.broken > 0 or self.loop.best_score > best.score + tie
        )

    def _offer(self) -> State:
        """Offer the best state that the loop has noted, and go on from the present one."""
        search, present = self.search, self.search.present()
        search.restore_noted()
        search.offer(noted := search.present())
        search.restore(present)
        self.loop.best_score = noted.score  # without the rounding of many moves
        return noted
