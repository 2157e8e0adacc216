"""The routing domain, against enumeration and plain recomputation."""

import itertools
import json
import math
from pathlib import Path

import attrs
import numpy as np
import pytest

import saltus
from saltus_formats import Stops, read_routes, read_stops
from saltus_routing import examples

STOPS = Path(__file__).parents[3] / "docs/examples/stops.csv"
FLEET = "--capacity 40 --speed 30"


def route_cost(stops, route):
    """Return the cost of one vehicle's visits, the depot left out, or infinity."""
    cost, time = stops.vehicle_cost, 0.0 if stops.windows is None else stops.windows[0, 0]
    for here, there in itertools.pairwise([0, *route, 0]):
        cost += float(stops.travel(here, there))
        if stops.windows is not None:
            time += stops.service[here] + float(stops.travel_time(here, there))
            time = max(time, stops.windows[there, 0])
            cost += math.inf if time > stops.windows[there, 1] + 1e-6 else 0
    is_over = stops.demand is not None and stops.demand[list(route)].sum() > stops.capacity
    return math.inf if is_over else cost


def least_cost(stops):
    """The best order of each set of stops, and then the best way to cover all with such sets."""
    everyone = range(1, len(stops))
    sets = [frozenset(s) for n in everyone for s in itertools.combinations(everyone, n)]
    alone = {s: min(route_cost(stops, each) for each in itertools.permutations(s)) for s in sets}
    best = {frozenset(): 0.0}
    for _ in range(1 if stops.is_tour else stops.vehicles or len(stops)):
        for (served, cost), more in itertools.product(list(best.items()), sets):
            if not served & more:
                best[served | more] = min(best.get(served | more, math.inf), cost + alone[more])
    prizes = np.full(len(stops), math.inf) if stops.prizes is None else stops.prizes
    return min(cost + prizes[list({*everyone} - s)].sum() for s, cost in best.items())


def places(stops, result):
    return [[list(stops.names).index(name) for name in route[1:]] for route in result.answer]


SHAPES = {
    "tour": lambda rng: examples.tour(7, rng),
    "one way": lambda rng: Stops(costs=rng.integers(1, 99, (7, 7)) * (1 - np.eye(7))),
    "loads": lambda rng: examples.deliveries(7, rng, length=2.5),
    "windows": lambda rng: examples.appointments(7, rng, length=2),
    "prizes": lambda rng: examples.example(11, rng)[0],
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_problem_is_solved_exactly(shape, seed):
    stops = SHAPES[shape](np.random.default_rng(seed))
    assert -saltus.run("routing", stops, seed=seed).score == pytest.approx(least_cost(stops))


@pytest.mark.parametrize("make", [examples.tour, examples.deliveries, examples.appointments])
def test_the_score_is_the_cost_of_the_answer_and_options_beat_the_naive_moves(make):
    stops = make(200, np.random.default_rng(0))
    problem = saltus.Problem("routing", stops)
    result = problem.search(work=2e6)
    routes = places(stops, result)
    assert sorted(itertools.chain(*routes)) == list(range(1, 200))
    assert sum(route_cost(stops, each) for each in routes) == pytest.approx(-result.score)
    assert result.score > problem.search(work=2e6, options="none").score


@pytest.mark.parametrize("count", [1, 2, 3, 60])
def test_stops_at_one_point_cost_nothing(count):
    result = saltus.run("routing", np.zeros((count, 2)))
    assert result.score == 0 and len(result.answer[0]) == count


def test_the_units_of_the_loads_change_nothing():
    stops = examples.deliveries(40, np.random.default_rng(0), length=5)
    scaled = attrs.evolve(stops, demand=stops.demand * 2**20, capacity=stops.capacity * 2**20)
    scores = [saltus.run("routing", each, options="none").score for each in (stops, scaled)]
    assert scores[0] == scores[1]


def test_a_search_stops_at_until_and_goes_on_from_a_result():
    problem = saltus.Problem("routing", examples.tour(300, np.random.default_rng(0)))
    good = problem.search(work=3e6)
    early = problem.search(work=3e6, until=1.05 * good.score)
    assert early.reached and early.score >= 1.05 * good.score and early.work < good.work / 5
    assert problem.search(work=0, start=good).score == good.score
    assert problem.search(work=1e5, start=good, seed=1).score >= good.score


def test_the_command_writes_routes_a_map_and_the_paths(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stops.csv").write_bytes(STOPS.read_bytes())
    status, out, err = cli(f"routing run stops.csv {FLEET} -o r.csv --plot r.svg --stats s.json")
    stops, stats = read_stops(STOPS, capacity=40, speed=30), json.loads(Path("s.json").read_text())
    cost = sum(route_cost(stops, each[1:]) for each in read_routes("r.csv", stops))
    assert status == 0 and f"Cost: {int(cost)}" in out + err
    assert cost == pytest.approx(-stats["score"]) and "<svg" in Path("r.svg").read_text()
    assert stats["paths"]["lateness"].startswith("before the move")
    assert cli(f"routing run stops.csv {FLEET} --start r.csv --work 1 -o again.csv")[0] == 0
    assert Path("again.csv").read_bytes() == Path("r.csv").read_bytes()


def test_loads_that_fit_no_fleet_write_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stops.csv").write_text("name,x,y,demand\ndepot,0,0,0\na,1,0,6\nb,0,1,6\nc,1,1,6\n")
    status, _, err = cli("routing run stops.csv --capacity 10 --vehicles 2 -o r.csv --plot r.png")
    assert status == 2 and "constraint" in err
    assert [each.name for each in tmp_path.iterdir()] == ["stops.csv"]
