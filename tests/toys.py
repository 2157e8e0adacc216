"""A row of counters: the smallest domain that tests can bend to their needs."""

from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

import saltus


class Row(NamedTuple):
    cell: saltus.Variables
    worth: np.ndarray  # [cells, values], the score of each value
    truth: np.ndarray


def build(world, worth, settings):
    cell = saltus.Variables(world, "cell", len(worth), values=worth.shape[1])
    return Row(cell, worth, worth.argmax(axis=1))


@saltus.kernel
def increment(world, row, move):
    """Declines at the top value."""
    index = move.arguments[0]
    if row.cell[index] < row.worth.shape[1] - 1:
        row.cell[index] += 1
        move.log_q_ratio = 0.25
        move.report(row.cell, index)


@saltus.kernel
def redraw(world, row, move):
    row.cell[move.arguments[0]] = world.randint(row.worth.shape[1])
    move.report(row.cell, move.arguments[0])


@saltus.kernel
def worth(row, index, value, out):
    out.add(0, row.worth[index, value])


def cells(row):
    return row.cell


def domain(**changes):
    fields = {
        "read": lambda path, settings: np.loadtxt(path, ndmin=2),
        "build": build,
        "write": lambda row, path: np.savetxt(path, row.cell.values(), "%d"),
        "starts": {"zeros": lambda row, rng: row.cell.assign(0)},
        "example": lambda size, rng: (rng.normal(size=(size, 3)), {}),
        "item": "cell",
        "proposers": ["redraw"],
        "templates": ["worth"],
        "metric": "accuracy",
    }
    return saltus.Domain("row", "A row of counters.", **fields | changes)


@contextmanager
def installed(*more, **changes):
    with saltus.using(
        domain(**changes),
        saltus.Proposer("increment", ["cell"], increment, domain="row"),
        saltus.Proposer("redraw", ["cell"], redraw, role="relabel", exact=True, domain="row"),
        saltus.unary_factors("worth", 1, worth, variables=cells, domain="row"),
        saltus.accuracy_metric(variables=cells, truth=lambda row: row.truth, domain="row"),
        *more,
    ):
        yield


def problem(table, **weights):
    weights = {name: np.array(each, float) for name, each in (weights or {"worth": [1]}).items()}
    return saltus.Problem(saltus.Model("row", weights, ("redraw",)), np.array(table, float))
