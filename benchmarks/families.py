"""The generated instances that options are discovered on, by family."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import saltus
from common import TOY_DISCOVERY, sized
from saltus_graph.examples import SHAPES as GRAPHS
from saltus_mrf.examples import SHAPES as FIELDS
from saltus_routing.examples import appointments, deliveries, tour
from saltus_routing.location.examples import network

MEDIUM, LARGE = sized(300, 30), sized(500, 30)  # stops


class Family(NamedTuple):
    domain: str
    instances: Callable[[np.random.Generator], list]
    work: float  # of each search in a race
    effort: float = 110  # more where the runs are short, and noisy
    settings: dict = {}  # noqa: RUF012, as nothing changes it


def assignment(agents: int, jobs: int, rng: np.random.Generator, kind: str):
    """Return a generalised assignment in which the cheap jobs are large (Yagiura et al. 2004)."""
    import cpmpy as cp

    if kind == "D":
        size = rng.integers(1, 101, (agents, jobs))
        cost = 111 - size + rng.integers(-10, 11, size.shape)
    else:
        size = (1 - 10 * np.log(1 - rng.random((agents, jobs)))).astype(int)
        cost = (1000 / size - 10 * rng.random(size.shape)).astype(int).clip(min=1)
    given = cp.boolvar(shape=size.shape)
    limits = (0.8 * size.sum(axis=1) / agents).astype(int).tolist()
    return cp.Model(
        [cp.sum(column) == 1 for column in given.T],
        [cp.sum(row * own) <= most for row, own, most in zip(given, size, limits, strict=True)],
        minimize=cp.sum(given * cost),
    )


def _shapes(makers: dict, **sizes: int) -> Callable[[np.random.Generator], list]:
    return lambda rng: [makers[name](size, rng) for name, size in sizes.items()]


def _networks(rng: np.random.Generator) -> list:
    """Some have dear sites that must be filled almost exactly, and some cheap, roomy ones."""
    shapes = [(9, 0, 6, 0.97, 3), (6, 4, 10, 0.8, 3), (9, 3, 5, 0.95, 3), (9, 3, 8, 0.75, 0.5)]
    return [network(80, rng, *each) for each in shapes]


def _kind(name: str) -> Callable[[np.random.Generator], list]:
    def instances(rng: np.random.Generator) -> list:
        import cp_kinds

        return [getattr(cp_kinds, name)(rng) for _ in range(2)]

    return instances


FAMILIES = {
    "tsp": Family(
        "routing", lambda rng: [tour(LARGE, rng, each) for each in (0, 10) * 4], 6e6, 240
    ),
    "cvrp": Family(
        "routing", lambda rng: [deliveries(MEDIUM, rng, 0, 6), deliveries(MEDIUM, rng, 6, 16)], 1e7
    ),
    "vrptw": Family(
        "routing",
        lambda rng: [appointments(LARGE, rng, 0, 10), appointments(LARGE, rng, 6, 30)],
        1e7,
    ),
    "lrp": Family("location-routing", _networks, 5e6, 180),
    "gap": Family(
        "cp", lambda rng: [assignment(10, 120, rng, "D"), assignment(10, 160, rng, "E")], 1.4e7
    ),
    "sites": Family("cp", _kind("sites"), 6e6),
    # Levels leave options little to add to modularity, so those for it are found without.
    "modularity": Family(
        "graph",
        _shapes(GRAPHS, roads=3000, coauthors=4000, hubs=4000, planted=2000),
        2e7,
        settings={"objective": "modularity", "levels": False},
    ),
    "multicut": Family(
        "graph",
        _shapes(GRAPHS, signed_trust=2000, signed_likeness=400, signed_noise=300),
        2e7,
        settings={"objective": "signed"},
    ),
    "maxcut": Family("mrf", _shapes(FIELDS, grid=6400, signed_torus=10000, sparse_cut=8000), 2e7),
    "uai": Family(
        "mrf",
        _shapes(FIELDS, pedigree=2000, diagnosis=4000, potts=3000, schedule=600),
        2e7,
    ),
}


def discovered(name: str, seed: int, **more) -> saltus.Discovery:
    """The seed draws both the instances and the races. No option is given to start from."""
    family = FAMILIES[name]
    first, *rest = family.instances(np.random.default_rng([seed, 1]))
    given = {"options": "none", "work": family.work, "effort": family.effort, "seed": seed}
    given |= family.settings | sized({}, TOY_DISCOVERY) | more
    return saltus.discover(family.domain, first, more=sized(rest, []), **given)
