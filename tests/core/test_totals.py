"""`total_factors`, against sums worked out from the labels."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pytest

import saltus
from saltus_devkit import assert_conforms

SIZES, CAPACITY = np.array([7, 5, 4, 4, 3, 1, 0]), 8


class Bins(NamedTuple):
    bins: saltus.Partition
    sizes: np.ndarray


@saltus.kernel
def swap(world, data, move):
    first, second = move.arguments[0], move.arguments[1]
    data.bins.move(second, data.bins.move(first, data.bins.group_of(second)))
    move.report(data.bins.items, first)
    move.report(data.bins.items, second)


@saltus.kernel
def put(world, data, move):
    move.report(data.bins.groups, data.bins.move(move.arguments[0], move.arguments[1]))
    move.report(data.bins.items, move.arguments[0])


def packing(data, load, out):
    out.add(0, 1.0)
    out.add(1, max(load - CAPACITY, 0))


def parabola(data, load, out):
    out.add(0, 1.0)
    out.add(1, (load - CAPACITY) ** 2)


def installed(features, weights, amount=lambda data: data.sizes):
    domain = saltus.Domain(
        "bins",
        "",
        build=lambda world, sizes, _: Bins(
            saltus.Partition(world, "item", "bin", len(sizes)), sizes
        ),
        starts={"alone": lambda data, rng: data.bins.assign(np.arange(len(data.sizes)))},
        item="item",
        group="bin",
        proposers=["put", "swap"],
        templates=["load"],
        weights={"load": weights},
        example=lambda size, rng: (rng.integers(-2, 9, size), {}),
    )
    places = {"partition": lambda data: data.bins, "amount": amount, "domain": "bins"}
    return saltus.using(
        domain,
        saltus.Proposer("put", ["item", "bin"], put, role="move", domain="bins"),
        saltus.Proposer("swap", ["item", "item"], swap, domain="bins"),
        saltus.total_factors("load", 2, features, **places),
    )


def loads(labels):
    return np.bincount(labels, SIZES)[np.unique(labels)]


@pytest.mark.parametrize("features", [packing, parabola])
def test_the_changes_and_the_gains_agree_with_the_whole(features):
    with installed(features, [-1.0, -1.0]):
        assert_conforms("load")


@pytest.mark.parametrize(("features", "offers"), [(packing, False), (parabola, True)])
def test_only_a_quadratic_is_offered_as_gains(features, offers):
    with installed(features, [-1.0, -1.0]):
        (part,) = (each.part for each in saltus.installed() if each.name == "load")
        problem = saltus.Problem("bins", SIZES)
        data = part.data(saltus.World(), problem.instance)
        assert (part.gains(data, np.array([-1.0, -1.0])) is not None) == offers


def test_a_capacity_is_kept_with_the_fewest_bins():
    with installed(packing, [-1.0, -math.inf]):
        result = saltus.run("bins", SIZES, work=20_000)
    assert result.score == -3 and list(loads(result.values["item"])) == [CAPACITY] * 3


def test_a_quadratic_reaches_the_best_of_all_groupings():
    every = (loads(np.array(each)) for each in itertools.product(range(4), repeat=len(SIZES)))
    best = max(-30 * len(each) - ((each - CAPACITY) ** 2).sum() for each in every)
    with installed(parabola, [-30.0, -1.0]):
        assert saltus.run("bins", SIZES).score == best


def test_amounts_of_the_wrong_length_are_refused():
    with (
        installed(packing, [-1.0, -1.0], lambda data: [1, 2]),
        pytest.raises(saltus.PluginError, match="each of the 7 items"),
    ):
        saltus.run("bins", SIZES)
