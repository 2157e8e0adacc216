"""An outside domain whose only move sets one variable, where the variables are bound in threes.

It sets the library's options and those that `discover` keeps beside an annealer that knows the
triples, on other instances. Usage: bound_spins.py [spins] [colours]
"""

import math
import sys
import time
from typing import NamedTuple

import numba
import numpy as np

import saltus
from common import TOY_DISCOVERY, print_header, print_row, raced, sized

TRIPLES, SECONDS, BOND = sized(700, 5), sized(1.0, 0.005), 20.0
VALUES = {"spins": 2, "colours": 4}


class Glass(NamedTuple):
    spin: saltus.Variables
    edges: np.ndarray
    coupling: np.ndarray
    values: int


def glass(seed: int, values: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Each three in a row are bound by couplings twenty times as strong as the random ones."""
    rng, size = np.random.default_rng(seed), 3 * TRIPLES
    bonds = np.arange(size).reshape(-1, 3)[:, [0, 1, 1, 2, 0, 2]].reshape(-1, 2)
    others = rng.integers(size, size=(2 * size, 2))
    others = others[others[:, 0] // 3 != others[:, 1] // 3]
    return np.r_[bonds, others], np.r_[np.full(size, BOND), rng.normal(size=len(others))], values


@saltus.kernel
def change(world, glass, move):
    glass.spin[move.arguments[0]] = move.other_value(glass.spin, move.arguments[0])
    move.report(glass.spin, move.arguments[0])


@saltus.kernel
def agreement(glass, edge, left, right, out):
    out.add(0, glass.coupling[edge] if left == right else 0.0)


def build(world, data, settings):
    return Glass(saltus.Variables(world, "spin", 3 * TRIPLES, values=data[2]), *data)


PARTS = [
    saltus.Domain(
        "glass",
        "A Potts glass.",
        build=build,
        starts={"random": lambda g, rng: g.spin.assign(rng.integers(g.values, size=len(g.spin)))},
        proposers=["change"],
        templates=["agreement"],
        weights={"agreement": [1.0]},
    ),
    saltus.Proposer("change", ["spin"], change, role="relabel", domain="glass"),
    saltus.pairwise_factors(
        "agreement",
        1,
        agreement,
        variables=lambda glass: glass.spin,
        edges=lambda glass: glass.edges,
        strength=lambda glass: abs(glass.coupling),
        domain="glass",
    ),
]


@numba.njit
def anneal(start, other, coupling, values, sweeps, hot, seed):
    """Metropolis sweeps over whole triples, cooling evenly."""
    np.random.seed(seed)
    state = np.random.randint(0, values, TRIPLES)
    for sweep in range(sweeps):
        heat = hot * (1 - sweep / sweeps)
        for at in range(TRIPLES):
            new, gain = (state[at] + np.random.randint(1, values)) % values, 0.0
            for edge in range(start[at], start[at + 1]):
                theirs = state[other[edge]]
                gain += coupling[edge] * (int(theirs == new) - int(theirs == state[at]))
            if gain >= 0 or np.random.random() < math.exp(gain / heat):
                state[at] = new
    return state


def knowing(data, seeds=range(3)) -> float:
    """Return its mean score in the same time, less the bonds, at the best of three temperatures."""
    edges, coupling = data[0][3 * TRIPLES :] // 3, data[1][3 * TRIPLES :]
    order = np.argsort(edges.T.ravel(), kind="stable")
    start = np.r_[0, np.bincount(edges.ravel(), minlength=TRIPLES).cumsum()]
    graph = start, edges.T[::-1].ravel()[order], np.tile(coupling, 2)[order], data[2]
    anneal(*graph, 1, 1.0, 0)
    began = time.process_time()
    anneal(*graph, 1000, 1.0, 0)
    sweeps = int(1000 * SECONDS / (time.process_time() - began))

    def score(hot, seed):
        state = anneal(*graph, sweeps, hot, seed)
        return coupling[state[edges[:, 0]] == state[edges[:, 1]]].sum()

    return max(np.mean([score(hot, seed) for seed in seeds]) for hot in (0.7, 1.2, 2.0))


def main(name: str) -> None:
    began = time.process_time()
    budget = sized({"work": 2e7}, TOY_DISCOVERY)
    found = saltus.discover("glass", glass(0, VALUES[name]), options="none", workers=1, **budget)
    print(f"\nDiscovery took {time.process_time() - began:.0f} CPU s, and gave {found.settings}.")
    unseen = [glass(seed, VALUES[name]) for seed in (1, 2)]
    entrants = {"No option": found.naive, "The library": {}, "Discovered": found.settings}
    races, theirs = raced("glass", unseen, entrants, seconds=SECONDS), list(map(knowing, unseen))
    print_header(name, f"Mean score at {SECONDS:g} s, less the bonds", "Over the annealer's")
    for entrant, scores in races.items():
        own = scores.mean() - 3 * TRIPLES * BOND
        print_row(entrant, f"{own:,.1f}", f"{own / np.mean(theirs):.3f}")


if __name__ == "__main__":
    with saltus.using(*PARTS):
        for each in sys.argv[1:] or VALUES:
            main(each)
