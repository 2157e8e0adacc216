"""A domain with no gain table, whose move changes many variables: a tour, and 2-opt."""

import itertools
from typing import NamedTuple

import numpy as np
import pytest

import saltus
from saltus.search.annealing import Annealer


class Tour(NamedTuple):
    city: saltus.Variables
    distance: np.ndarray


@saltus.kernel
def reverse(world, tour, move):
    first, last = move.arguments[0], move.arguments[1]
    while first < last:
        tour.city[first], tour.city[last] = tour.city[last], tour.city[first]
        move.report(tour.city, first)
        move.report(tour.city, last)
        first, last = first + 1, last - 1


@saltus.kernel
def leg(tour, index, last, city, out):
    out.add(0, tour.distance[last, city])


@pytest.fixture(autouse=True)
def installed():
    domain = saltus.Domain(
        "tour",
        "",
        build=lambda world, table, _: Tour(saltus.Variables(world, "stop", len(table)), table),
        starts={"random": lambda tour, rng: tour.city.assign(rng.permutation(len(tour.city)))},
        proposers=["reverse"],
        templates=["legs"],
        weights={"legs": [-1.0]},
    )
    legs = saltus.chain_factors("legs", 1, leg, variables=lambda tour: tour.city)
    with saltus.using(domain, saltus.Proposer("reverse", ["stop", "stop"], reverse), legs):
        yield


def distances(count):
    points = np.random.default_rng(0).random((count, 2))
    return np.linalg.norm(points[:, None] - points, axis=2)


def test_it_finds_the_shortest_of_all_paths():
    table, orders = distances(7), np.array(list(itertools.permutations(range(7))))
    shortest = table[orders[:, :-1], orders[:, 1:]].sum(axis=1).min()
    assert saltus.run("tour", table).score == pytest.approx(-shortest)


def test_a_budget_is_not_cut_into_rounds_too_short_to_anneal(monkeypatch):
    lengths, cool = [], Annealer._round

    def noting(self, start, hot, end, **more):
        lengths.append(end - self.budget.spent())
        return cool(self, start, hot, end, **more)

    monkeypatch.setattr(Annealer, "_round", noting)
    saltus.run("tour", distances(100), work=1e7)
    assert max(lengths) > 0.7


def test_without_a_reader_or_a_writer_files_are_refused(tmp_path):
    with pytest.raises(saltus.InputError, match="reads no files"):
        saltus.run("tour", "cities.txt")
    with pytest.raises(saltus.InputError, match="writes no files"):
        saltus.run("tour", distances(4)).write(tmp_path / "tour.txt")
    assert list(tmp_path.iterdir()) == []
