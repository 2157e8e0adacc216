"""The reward of a search: accuracy less lambda times pops (Jiang et al., and Reward Shaping)."""

from collections.abc import Sequence

import numpy as np

import saltus
from saltus import InputError, kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.search.job import Job
from saltus_parsing.treebank.scoring import Gold, claim, compare_all, gold_of
from saltus_parsing.treebank.tree import Tree


def check_accuracy(name: str) -> None:
    if name not in ("f1", "recall"):
        raise InputError(f"A parser cannot learn from {name}. Use --metric f1 or recall.")


@kernel
def _credit(gold: Gold, sentence: int, taken: Array, out: Array) -> None:
    gold.used[gold.first[sentence] : gold.first[sentence + 1]] = False
    for step in range(len(taken)):
        if taken[step, 2] >= 0:
            out[step] = claim(gold, sentence, taken[step, 0], taken[step, 1], taken[step, 2])[0]


class Rewards:
    """A sentence's accuracy counts by its number of brackets, as it does in a corpus's score."""

    def __init__(self, trees: Sequence[Tree], symbols: Symbols, accuracy: str, cost: float) -> None:
        self.gold, self.accuracy, self.cost = gold_of(trees, symbols), accuracy, cost
        self.wanted = np.diff(self.gold.first)
        self.unit = 1 / max(self.wanted.mean(), 1e-9)  # what a bracket is worth

    def accuracies(self, job: Job) -> Array:
        """Return the accuracy on each sentence of a job, which is 0 without a tree."""
        found = job.score[job.todo] > -np.inf
        counts, scores = np.zeros((found.sum(), 2), np.int64), np.zeros(len(found))
        saltus.execute(compare_all, self.gold, job.nodes, job.todo[found], counts)
        (right, claimed), wanted = counts.T, self.wanted[job.todo[found]]
        share = 2 * wanted / np.maximum(wanted + claimed, 1) if self.accuracy == "f1" else 1
        scores[found] = self.unit * right * share
        return scores

    def of(self, job: Job, times: float = 1) -> Array:
        rewards: Array = self.accuracies(job) - times * self.cost * job.pops[job.todo]
        return rewards

    def shaped(self, sentence: int, taken: Array, accuracy: float) -> Array:
        """Pay for a true bracket when it is first popped, and settle up at the last step.

        That takes back the pay for brackets that the final tree lacks.
        """
        paid = np.zeros(len(taken))
        saltus.execute(_credit, self.gold, sentence, taken, paid)
        paid *= self.unit
        paid[-1] += accuracy - paid.sum()
        return paid - self.cost
