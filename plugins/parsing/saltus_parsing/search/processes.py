"""The two learned searches as decision processes, which any policy learner can fit."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

import saltus
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.derivation import new_derivation
from saltus_parsing.grammar.evidence import Evidence
from saltus_parsing.grammar.nodes import encode
from saltus_parsing.search.agenda import new_agenda
from saltus_parsing.search.batches import libraries
from saltus_parsing.search.exploration import Walk, explore
from saltus_parsing.search.job import Job, new_job
from saltus_parsing.search.oracle import oracle_items
from saltus_parsing.search.priorities import FEATURES, INSIDE, weights_of
from saltus_parsing.search.rewards import Rewards
from saltus_parsing.search.starts import agenda_scale, beam_scale, first_policy
from saltus_parsing.search.strategies import (
    STRATEGIES,
    Parser,
    Policy,
    by_agenda,
    by_beam,
)
from saltus_parsing.treebank.tree import Tree

PLAYED_POPS, EXPLORED_POPS = 300, 100  # a word: a policy that needs more has failed
REACH = 8.0
PATIENCE = (0, 2, 4, 6, 8, 10, 11, 12, 13, 14, 15, 17, 20)  # nats of inside score
BEHIND = 0.01  # in reward: a smaller dip may be a plateau before the next better tree
EXACT_WORDS = 15  # the oracle's best parse of a longer sentence is found by coarse-to-fine
Learn = Callable[[saltus.DecisionProcess], Array]


class Cases:
    """Held-out trees, and the rewards of searches on them."""

    def __init__(
        self, parser: Parser, trees: Sequence[Tree], accuracy: str, cost: float, workers: int
    ) -> None:
        self.parser, self.trees, self.workers = parser, trees, workers
        self.rewards = Rewards(trees, parser.grammar.symbols, accuracy, cost)
        with libraries().limit(limits=1):
            self.evidence = parser.read([tree.words for tree in trees])
        self._oracle = functools.cache(self._find_oracle)
        self._derivation = new_derivation(
            parser.tables,
            self.evidence,
            parser.grammar.symbols,
            max(len(tree.words) for tree in trees),
        )

    def run(self, search: Callable[[Parser, Evidence, Job], None], cases: Sequence[int]) -> Job:
        job = new_job(self.evidence, np.zeros(1, bool))._replace(todo=np.array(cases, np.int64))

        def work(todo: Array) -> None:
            search(self.parser, self.evidence, job._replace(todo=todo))

        parts = [job.todo[at :: self.workers].copy() for at in range(self.workers)]
        list(saltus.in_parallel(work, parts, self.workers, job.halt))
        return job

    def by_name(self, search: str, cases: Sequence[int]) -> Job:
        strategy = STRATEGIES[search]
        return self.run(
            lambda p, evidence, job: strategy.run(p, evidence, job, strategy.beam), cases
        )

    def _find_oracle(self, case: int) -> Array:
        def best() -> Array | None:
            first, last = self.evidence.first[case : case + 2]
            job = self.by_name(
                "exhaustive" if last - first <= EXACT_WORDS else "coarse-to-fine", [case]
            )
            nodes: Array = job.nodes[2 * first - case : 2 * last - case - 1]
            return nodes if job.score[case] > -np.inf else None

        gold = encode(self.trees[case], self.parser.grammar.symbols)
        return oracle_items(self._derivation, case, gold, best)

    def walk(
        self, weights: Array, case: int, oracle: float, seed: int, reach: float = REACH
    ) -> tuple[saltus.Episode, Job, Walk]:
        """Sample an episode of the agenda. `weights` and the gradients cover all FEATURES."""
        words, parser = len(self.trees[case].words), self.parser
        priorities = parser.priorities._replace(weights=weights)
        agenda = new_agenda(parser.tables, priorities, self.evidence, words)
        steps = EXPLORED_POPS * words
        walk = Walk(
            self._oracle(case) if oracle else np.zeros((0, 4), np.int64),
            float(oracle),
            reach,
            np.zeros((steps, len(FEATURES))),
            np.zeros(steps),
            np.zeros((steps, 3), np.int64),
            np.zeros(128, np.int64),
        )
        job = new_job(self.evidence, np.zeros(1, bool))._replace(todo=np.array([case]))
        steps = int(saltus.execute(explore, saltus.World(seed), agenda, job, case, walk))
        job.pops[case] = steps
        accuracy = self.rewards.accuracies(job)[0]
        shaped = self.rewards.shaped(case, walk.taken[:steps], accuracy)
        reward = accuracy - self.rewards.cost * steps
        return saltus.Episode(reward, shaped, walk.gradients[:steps]), job, walk

    def _play_agenda(self, weights: Array, cases: Sequence[int]) -> Array:
        search = functools.partial(by_agenda, beam=np.inf, weights=weights, pops_a_word=PLAYED_POPS)
        return self.rewards.of(self.run(search, cases))

    def learn_stop(self, agenda: Array) -> Array:
        """Choose how long to go on after a whole tree is found, by lowering the goal's priority.

        The gain comes hundreds of pops later, where a gradient cannot see it. So this scans.
        """
        tried: list[tuple[float, int, Array]] = []
        for patience in PATIENCE:
            weights = agenda + weights_of({"stop": -patience * abs(agenda[INSIDE])})
            reward = self._play_agenda(weights, range(len(self.trees))).mean()
            tried.append((reward, -patience, weights))
            if reward < max(tried)[0] - BEHIND:
                break
        return max(tried)[2]

    def learn_agenda(self, features: str, learn: Learn) -> Array:
        start, scale = first_policy(features).agenda, agenda_scale(features)
        free = scale > 0

        def play(weights: Array, cases: Sequence[int]) -> Array:
            return self._play_agenda(_filled(start, free, weights), cases)

        def sample(weights: Array, case: int, oracle: float, seed: int) -> saltus.Episode:
            episode = self.walk(_filled(start, free, weights), case, oracle, seed)[0]
            return episode._replace(gradients=episode.gradients[:, free])

        process = saltus.DecisionProcess(
            weights=start[free], scale=scale[free], cases=len(self.trees), play=play, explore=sample
        )
        return _filled(start, free, learn(process))

    def learn_beam(self, features: str, agenda: Array, learn: Learn, times: float = 1) -> Array:
        """Fit the beam's thresholds and bonuses, for so many `times` the cost of a pop."""
        start, scale = first_policy(features).beam, beam_scale(features)

        def play(settings: Array, cases: Sequence[int]) -> Array:
            policy = Policy(agenda, _filled(start, scale > 0, settings))
            search = functools.partial(by_beam, beam=0.0, policy=policy)
            return self.rewards.of(self.run(search, cases), times)

        process = saltus.DecisionProcess(
            weights=start[scale > 0], scale=scale[scale > 0], cases=len(self.trees), play=play
        )
        return _filled(start, scale > 0, learn(process))


def _filled(start: Array, free: Array, weights: Array) -> Array:
    whole = start.copy()
    whole[free] = weights
    return whole
