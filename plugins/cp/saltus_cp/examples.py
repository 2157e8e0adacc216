"""Generated problems that need no CPMpy, for checks and for compiling ahead."""

import math
from typing import Any

import numpy as np

from saltus_cp.algebra import functions
from saltus_cp.algebra.forms import total
from saltus_cp.algebra.program import Program
from saltus_cp.formulation import Formulation

AGENTS = 3


def example(size: int, rng: np.random.Generator) -> tuple[Formulation, dict[str, Any]]:
    """Give jobs to agents within their capacities, put some in an order, and visit a few sites."""
    return generated(size // 2, max(size // 3, 2), max(size // 3, 3), rng), {}


def generated(jobs: int, ordered: int, stops: int, rng: np.random.Generator) -> Formulation:
    program = Program()
    assigned = [program.leaf(AGENTS) for _ in range(jobs)]
    order = [program.leaf(ordered) for _ in range(ordered)]
    circuit = [program.leaf(stops) for _ in range(stops)]
    program.groups += [order] * bool(order)
    amounts = rng.integers(1, 20, (jobs, AGENTS))
    loads = functions.totals(
        program, list(map(program.value, assigned)), [dict(enumerate(e)) for e in amounts.tolist()]
    )
    for agent, load in loads.items():
        program.require(
            load, -math.inf, int(1.4 * amounts[:, agent].sum() / AGENTS), f"agent {agent}"
        )
    leaves = [*assigned, *order, *circuit]
    tables = [rng.integers(1, 50, program.size(leaf)).astype(float) for leaf in (*assigned, *order)]
    one_way = rng.integers(1, 25, (stops, stops)).astype(float)
    tables += list(one_way + one_way.T)
    program.costs = [total(map(functions.of_leaf, [program] * len(leaves), leaves, tables))]
    variables = {f"x{at}": program.value(leaf) for at, leaf in enumerate(leaves)}
    return Formulation(program, [*assigned, *order], circuit, variables, 1)
