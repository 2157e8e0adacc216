"""The strategy that applies to any problem: descend, fit the temperature, and cool."""

import math

import numpy as np

from saltus.moves.option import Option
from saltus.parts.strategy import Strategy
from saltus.search.penalties import LOOSENED, Penalties
from saltus.search.search import Search
from saltus.search.states import State
from saltus.search.temperature import temperature_for

STAGES, LEAST_STAGE = 1000, 1000.0  # that a round is cut into, and the work of one at least
PRIMITIVE = 0.1  # its prior in the mix, beside options
RECENT = 0.15  # weight of a stage's shares in what the descent has learned of the moves
MOSTLY = 0.8  # the options' share there, from which they have the heat to themselves
# Shares of the budget. A descent doubles while its second half makes STEEP of all its gain.
# Beyond DESCENDED work for each variable, heat would put the time to better use.
DESCENT, LONGEST_DESCENT, STEEP, DESCENDED = 0.01, 0.4, 0.15, 3000
LISTENING, TRIAL = 0.005, 0.02
HEARD = 100_000  # samples that a temperature is fitted to, at most
ACCEPTANCE = 0.3  # of the losses at a local optimum
BLIND = 6.0  # a blind move's typical change, over a temperature that can undo any order
# In samples for each variable. With fewer than ENOUGH, heat would undo more than there is time to
# mend. A trial needs TRIED to tell, and a round gains little from more than ROUND.
ENOUGH, TRIED, ROUND = 60, 100, 200_000
WARMER, MOST_TRIALS = 3.0, 5  # the factor from one trial to the next, and their number
LONGER = 2.0  # a long round does best so much hotter than a trial
RESUMED = 0.3  # of the temperature, from an earlier solution
MOLTEN, QUENCH = 0.07, 0.95  # share of the samples, and the factor by which such a stage cools
CLOSING = 0.98  # share of a round after which it is all but cold


class Annealer:
    def __init__(self, search: Search) -> None:
        graph, preparer = search._graph, search._preparer
        # A table holds one penalty for good, and this search moves them.
        if any(graph.is_hard(each) for each in graph.templates if each not in graph.untabled()):
            search._actions = preparer.scoring_by(None, [], True)
            graph.recount()
        if graph.world._lists:
            preparer.use_blocks(not (search._is_good_enough or search._on_better or search.ban))
            search.best = search.present()
        self.search, self.budget, self.loop = search, search.budget, search.loop(search.steps)
        self.is_option = np.array([isinstance(each, Option) for each in search.steps])
        self.priors = np.where(self.is_option | ~self.is_option.any(), 1.0, PRIMITIVE)
        self.penalties = Penalties(graph, self.loop)
        self._earned = self.priors / self.priors.sum()
        self._blind = (preparer.survey.widest if preparer.survey else 1.0) / BLIND
        self._gain: float | None = None  # the size of the descent's

    @property
    def _main(self) -> int:
        """The move that earned most of the work in the descent."""
        return int(self._earned.argmax())

    def run(self) -> None:
        search, budget = self.search, self.budget
        self._descend()
        if budget.spent() >= 1:
            return
        hot, samples = self._fit()
        if search.temperature is not None:
            hot = search.temperature
        elif search.is_resumed:
            hot *= RESUMED
        elif TRIAL * samples >= TRIED:
            if self.penalties.templates:  # the losses on offer depend on them, so fit those first
                self._round(search.best, hot, budget.spent() + TRIAL)
                hot = self._fit()[0]
            hot = LONGER * self._try_around(hot)
        hot *= search.heat if search.temperature is None else 1
        # A handful of variables is better served by many short rounds.
        for left in range(math.ceil(samples / min(ROUND, 2 * search.size**3)), 0, -1):
            if (now := budget.spent()) >= 1:
                break
            self._round(search.best, hot, now + (1 - now) / left)

    def _stage(self, temperature: float, share: float, is_hot: bool = False) -> None:
        """Sample for about this share of the budget.

        In the heat, a primitive that tidies up after an option seems to gain, and the option to
        lose. So there the primitives take part only if they did so in the descent.
        """
        loop, budget, search = self.loop, self.budget, self.search
        is_idle = is_hot and search.learned and self._earned[self.is_option].sum() > MOSTLY
        work = min(max(share * budget.likely_work(), LEAST_STAGE), budget.slice())
        loop.temperature = temperature
        loop.run(work, self.priors * self.is_option if is_idle else self.priors)
        if not loop.best_broken:
            search._trace_if_better(loop.best_score)
        search.look()

    def _keep(self) -> State:
        self.search.restore_noted()
        self.search.offer(state := self.search.present())
        return state

    def _descend(self) -> None:
        """Take only gains. Note their size, and which moves make them."""
        loop, spent, end = self.loop, self.budget.spent, DESCENT
        gained = squares = lately = 0.0
        loop.note()
        while (now := spent()) < LONGEST_DESCENT:
            if now >= end:
                is_long = self.search.world.work() > DESCENDED * self.search.size
                if is_long or (lately <= STEEP * gained and end > 2 * DESCENT):
                    break
                end, lately = 2 * end, 0.0
            was_broken, loop.movement, loop._squares = loop._broken, 0.0, 0.0
            self._stage(0.0, 1 / STAGES)
            self.penalties.harden()
            if loop.movement:
                self._earned += (loop.shares() - self._earned) * RECENT
            if not (was_broken or loop._broken):
                gained += loop.movement
                squares += loop._squares
                lately += loop.movement * (now > end / 2)
        self._gain = squares / gained if gained > self.search.scorer.tie else None
        self._keep()

    def _fit(self) -> tuple[float, float]:
        """Return a temperature, and the samples for each variable that the budget allows.

        No one scale suits all problems, so it is the geometric mean of three: the losses that
        the main move meets here, the gains of the descent, and a blind move's change.
        """
        search, world, tie = self.search, self.search.world, self.search.scorer.tie
        work, samples, done = self.budget.likely_work(), world._samples, world.work()
        listening = min(max(LISTENING * work, 3 * LEAST_STAGE), 4 * self.budget.slice())
        firsts, gains = self.loop.listen(self._main, HEARD, listening)
        allowed = work * (world._samples - samples) / (world.work() - done) / search.size
        if not self.is_option[self._main]:  # only a variable's least loss is of any account
            losses, gains = gains, np.full(firsts.max(initial=0) + 1, -math.inf)
            np.maximum.at(gains, firsts[losses < -tie], losses[losses < -tie])
            gains = gains[np.isfinite(gains)]
        scales = temperature_for(gains, ACCEPTANCE, tie), self._gain, self._blind
        hot = math.exp(np.log([each for each in scales if each]).mean())
        return hot * min(allowed / ENOUGH, 1), allowed

    def _try_around(self, hot: float) -> float:
        """Make short rounds, hotter or colder while that pays. Return the best temperature."""
        start, ranks, best, waiting = self.search.best, dict[int, tuple[int, float]](), 0, [0]
        while waiting and len(ranks) < MOST_TRIALS and (now := self.budget.spent()) < 1 - TRIAL:
            power = waiting[0]
            ranks[power] = self._round(start, hot * WARMER**power, now + TRIAL, is_trial=True).rank
            best = max(ranks, key=lambda each: (ranks[each], -abs(each)))
            waiting = [each for each in (best + 1, best - 1) if each not in ranks]
        return hot * WARMER**best

    def _is_molten(self, samples: int) -> bool:
        """Tell whether so many of a stage's samples changed the score that no order can form."""
        return self.loop.movement**2 > MOLTEN * samples * self.loop._squares

    def _round(self, start: State, hot: float, end: float, is_trial: bool = False) -> State:
        """Cool to 0, with half of the time in the two octaves below `hot`.

        A trial is judged by its own second half, and not by its start.
        """
        loop, began, done = self.loop, self.budget.spent(), 0.0
        self.search.restore(start)
        loop.forget()
        loop.keeping = not is_trial
        loop.note()
        stages = (end - began) * self.budget.likely_work() / LEAST_STAGE
        self.penalties.open_round(self.is_option[self._main], stages)
        is_capped = self.search.temperature is None and not self.is_option[self._main]
        is_capped &= stages >= LOOSENED
        while done < 1 and began < end:
            loop.keeping |= done > 0.5
            samples, loop.movement, loop._squares = self.search.world._samples, 0.0, 0.0
            self._stage(hot * (1 - done) ** 2, max(end - began, 0.25) / STAGES, done < CLOSING)
            before, done = done, min((self.budget.spent() - began) / (end - began), 1)
            self.penalties.adapt(before, done)
            if is_capped and self._is_molten(self.search.world._samples - samples):
                hot *= QUENCH
        return self._keep()


ANNEAL = Strategy("anneal", lambda search: Annealer(search).run, rank=0)
