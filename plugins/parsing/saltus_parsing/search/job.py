"""What a compiled search is asked to do, and where it answers."""

from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array
from saltus_parsing.grammar.evidence import Evidence


class Job(NamedTuple):
    todo: Array  # the sentences to parse
    nodes: Array  # their trees: sentence s begins at 2 * first[s] - s
    score: Array  # the search's own objective; -inf if it found no tree
    pops: Array  # which each attempt adds to
    halt: Array  # bool[1], set from another thread to stop


def new_job(evidence: Evidence, halt: Array) -> Job:
    count = len(evidence.first) - 1
    nodes, pops = np.zeros(2 * evidence.first[-1] - count, np.int64), np.zeros(count, np.int64)
    return Job(np.arange(count), nodes, np.full(count, -np.inf), pops, halt)
