"""An outsider's domains with a known objective, and their scores worked out the plain way."""

import itertools
from contextlib import contextmanager
from typing import NamedTuple

import attrs
import numpy as np

import saltus


class Field(NamedTuple):
    spin: saltus.Variables
    edges: np.ndarray
    tables: np.ndarray  # [edges, values, values]
    triples: np.ndarray  # each scores 1 if its values add up to an even number


@saltus.kernel
def step(world, field, move):
    """With two values, a flip."""
    index, width = move.arguments[0], field.tables.shape[1]
    field.spin[index] = (field.spin[index] + 1 + world.randint(width - 1)) % width
    move.report(field.spin, index)


@saltus.kernel
def pair(field, edge, left, right, out):
    out.add(0, field.tables[edge, left, right])


@saltus.kernel
def clash(field, edge, left, right, out):
    out.add(0, left == right)


@saltus.kernel
def parity(field, factor, values, out):
    out.add(0, (values[0] + values[1] + values[2]) % 2 == 0)


def random_field(size, seed, width=2, triples=0):
    rng = np.random.default_rng(seed)
    edges = rng.integers(size, size=(2 * size, 2))  # with loops and repeats
    tables = rng.normal(size=(len(edges), width, width))
    return edges, tables, rng.integers(size, size=(triples, 3))


def bound_in_pairs(size, seed):
    """Spins 2i and 2i + 1 are bound so strongly that neither can flip alone."""
    rng = np.random.default_rng(seed)
    edges = np.r_[np.arange(size).reshape(-1, 2), rng.integers(size, size=(2 * size, 2))]
    coupling = np.r_[np.full(size // 2, 20.0), rng.normal(size=2 * size)]
    return edges, coupling[:, None, None] * (2 * np.eye(2) - 1), np.zeros((0, 3), int)


def score(data, values):
    edges, tables, triples = data
    pairs = sum(table[values[a], values[b]] for (a, b), table in zip(edges, tables, strict=True))
    return pairs + sum(sum(values[at] for at in triple) % 2 == 0 for triple in triples)


def states(data):
    return itertools.product(range(data[1].shape[1]), repeat=data[0].max() + 1)


@contextmanager
def installed(*more, declared=False, tabulated=True, **changes):
    def build(world, data, settings):
        values = data[1].shape[1] if declared else None
        return Field(saltus.Variables(world, "spin", data[0].max() + 1, values=values), *data)

    fields = {
        "read": lambda path, settings: random_field(*np.loadtxt(path, int)),
        "build": build,
        "write": lambda field, path: np.savetxt(path, field.spin.values(), "%d"),
        "starts": {"zeros": lambda field, rng: field.spin.assign(0)},
        "proposers": ["step"],
        "templates": ["pair", "parity"],
        "weights": {"pair": [1.0], "parity": [1.0], "clash": [-np.inf]},
        "example": lambda size, rng: (random_field(size, 0, triples=3), {}),
        "item": "spin",
    }
    on_edges = {"variables": lambda f: f.spin, "edges": lambda f: f.edges, "domain": "spins"}
    templates = [
        saltus.pairwise_factors("pair", 1, pair, **on_edges),
        saltus.pairwise_factors("clash", 1, clash, **on_edges),
        saltus.joint_factors(
            "parity", 1, parity, joins=lambda f: [(f.spin, c) for c in f.triples.T], domain="spins"
        ),
    ]
    with saltus.using(
        saltus.Domain("spins", "Spins.", **fields | changes),
        saltus.Proposer("step", ["spin"], step, role="relabel", domain="spins"),
        *(each if tabulated else attrs.evolve(each, gains=None) for each in templates),
        *more,
    ):
        yield
