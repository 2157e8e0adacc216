"""Location-routing and sites, against enumeration and plain recomputation."""

import itertools
import json
import math
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest

import saltus
from saltus_formats import Locations, Sites, Stops, read_locations, read_routes
from saltus_routing.location import examples

NETWORK = Path(__file__).parents[3] / "docs/examples/network.csv"
DOMAIN = "location-routing"


def route_cost(stops, site, route):
    cost, time = stops.vehicle_cost, 0.0 if stops.windows is None else stops.windows[site, 0]
    for here, there in itertools.pairwise([site, *route, site]):
        cost += float(stops.travel(here, there))
        if stops.windows is not None:
            time = max(time + float(stops.travel_time(here, there)), stops.windows[there, 0])
            cost += math.inf if time > stops.windows[there, 1] + 1e-6 else 0
    return math.inf if load(stops, route) > (stops.capacity or math.inf) + 1e-9 else cost


def load(stops, places):
    return 0 if stops.demand is None else sum(stops.demand[place] for place in places)


def site_cost(problem, site, places):
    is_over = load(problem.stops, places) > problem.sites.capacity[site] + 1e-9
    return math.inf if is_over else problem.sites.opening_cost[site] * bool(places)


def left_out_cost(stops, places):
    return sum(math.inf if stops.prizes is None else stops.prizes[place] for place in places)


def cost_of(problem, answer):
    stops, cost = problem.stops, 0.0
    missing = list(range(stops.depots, len(stops)))
    for name, named in answer.items():
        site = stops.names.index(name)
        routes = [[stops.names.index(stop, stops.depots) for stop in each] for each in named]
        served = list(itertools.chain(*routes))
        cost += site_cost(problem, site, served) + sum(route_cost(stops, site, r) for r in routes)
        for place in served:
            missing.remove(place)
    return cost + left_out_cost(stops, missing)


def least_cost(problem):
    """The best routes for each site and set of stops, and then the best way to share them out."""
    stops = problem.stops
    everyone, sites = range(stops.depots, len(stops)), range(stops.depots)
    sets = [s for n in range(len(everyone) + 1) for s in itertools.combinations(everyone, n)]
    best = {(site, ()): 0.0 for site in sites}
    for site, own in itertools.product(sites, sets[1:]):
        one = min(route_cost(stops, site, order) for order in itertools.permutations(own))
        parts = [part for part in sets[1:] if set(part) < set(own)]
        rests = [tuple(sorted(set(own) - set(part))) for part in parts]
        best[site, own] = min(
            [one, *(best[site, a] + best[site, b] for a, b in zip(parts, rests, strict=True))]
        )

    def total(choice):
        shares = [tuple(itertools.compress(everyone, np.equal(choice, e))) for e in (*sites, -1)]
        served = sum(best[e, shares[e]] + site_cost(problem, e, shares[e]) for e in sites)
        return served + left_out_cost(stops, shares[-1])

    return min(map(total, itertools.product((*sites, -1), repeat=len(everyone))))


def tiny(rng, sites=3, **changes):
    made = examples.network(5, rng, sites=sites, length=2.5, tightness=0.9)
    return Locations(made.sites, attrs.evolve(made.stops, **changes))


def without_demands(rng):
    made = tiny(rng, demand=None, capacity=None)
    return Locations(Sites(opening_cost=made.sites.opening_cost / 4), made.stops)


def fractions(rng):
    made = tiny(rng, demand=[0, 0, 0, 0.1, 0.2, 0, 0.3, 0], capacity=0.3)
    return Locations(attrs.evolve(made.sites, capacity=0.3), made.stops)


def windows(rng):
    stops = tiny(rng).stops
    nearest = stops.travel(np.arange(3)[:, None], np.arange(8)).min(axis=0)
    closes = np.r_[np.full(3, 4000), nearest[3:] + 300]
    timed = attrs.evolve(stops, windows=np.column_stack([0 * closes, closes]))
    return Locations(Sites(opening_cost=[300, 200, 400]), timed)


SHAPES = {
    "loads": tiny,
    "one site": lambda rng: tiny(rng, sites=1),
    "no demands": without_demands,
    "fractions and zeros": fractions,
    "windows": windows,
    "prizes": lambda rng: tiny(rng, prizes=[np.inf] * 5 + [50, 400, 3000]),
    "one way": lambda rng: tiny(rng, costs=rng.integers(300, 600, (8, 8)) * (1 - np.eye(8))),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_problem_is_solved_exactly(shape, seed):
    problem = SHAPES[shape](np.random.default_rng(seed))
    least = least_cost(problem)
    result = saltus.run(DOMAIN, problem, seed=seed, work=2e6, until=-least - 1e-6)
    assert -result.score == pytest.approx(cost_of(problem, result.answer))
    assert -result.score == pytest.approx(least)


@pytest.mark.parametrize("start", ["greedy", "random"])
@pytest.mark.parametrize("clusters", [0, 4])
def test_each_start_is_feasible_and_a_search_improves_on_it(start, clusters):
    problem = examples.network(150, np.random.default_rng(0), clusters=clusters, tightness=1)
    built = saltus.Problem(DOMAIN, problem)
    first, last = (built.search(start=start, work=work) for work in (0, 5e5))
    assert -first.score == pytest.approx(cost_of(problem, first.answer))
    assert -last.score == pytest.approx(cost_of(problem, last.answer))
    assert last.score > first.score


def test_the_start_serves_far_clusters_with_a_single_vehicle():
    points = np.r_[[[0, 1], [0, 9]], np.random.default_rng(0).random((200, 2))]
    points[2:, 0] += np.repeat([-90, -40, 40, 90], 50)
    problem = Locations(Sites(opening_cost=[1, 2]), Stops(points=points, depots=2))
    assert [len(each) for each in saltus.run(DOMAIN, problem, work=0).answer["1"]] == [200]


def test_a_site_that_is_open_but_unused_is_not_charged():
    problem = saltus.Problem(DOMAIN, tiny(np.random.default_rng(0)))
    first = problem.search(work=0)
    again = problem.search(work=0, start=first.values | {"site": np.ones(3, int)})
    assert first.values["site"].sum() < 3 and again.score == first.score


def test_a_broken_constraint_names_its_site():
    stops = Stops(names="ABxyz", points=np.eye(5, 2), demand=[0, 0, 6, 6, 0], capacity=20, depots=2)
    problem = saltus.Problem(DOMAIN, Locations(Sites(opening_cost=[1, 1], capacity=10), stops))
    joint = problem.instance
    joint.routing.lists.assign([[0, 1], [2]])
    joint.sites.is_open.assign([1, 0])
    assert problem.score() == -math.inf
    joint.sites.is_open.assign([1, 1])
    result = problem.search(work=0, start="current")
    assert result.broken_constraints == ["the site 'A' is 2 over its capacity"]
    joint.routing.lists.assign([[0], [2]])
    joint.sites.is_open.assign([1, 0])
    result = problem.search(samples=0, start="current", keep_best=False)
    assert "the site 'B' is closed, but has stops" in result.broken_constraints


def test_routing_alone_takes_several_depots():
    free = tiny(np.random.default_rng(0))
    free = Locations(Sites(opening_cost=np.zeros(3)), free.stops)
    assert -saltus.run("routing", free.stops, work=1e6).score == least_cost(free)


def test_too_many_possible_routes_are_refused():
    stops = Stops(points=np.zeros((1000, 2)), windows=np.tile([0, 9], (1000, 1)), depots=500)
    with pytest.raises(saltus.InputError, match="250,000 routes between them, and the limit"):
        saltus.Problem(DOMAIN, Locations(Sites(opening_cost=np.ones(500)), stops))


def test_the_command_writes_routes_and_a_map_and_goes_on_from_them(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = f"{DOMAIN} run --capacity 40 --vehicle-cost 5"
    status, out, err = cli(f"{line} --work 1e5 -o r.csv --plot r.svg --stats s.json", NETWORK)
    problem, answer = read_locations(NETWORK, capacity=40, vehicle_cost=5), {}
    for route in read_routes("r.csv", problem.stops):
        site, *visited = (problem.stops.names[place] for place in route)
        answer.setdefault(site, []).append(visited)
    cost = cost_of(problem, answer)
    assert status == 0 and cost == pytest.approx(-json.loads(Path("s.json").read_text())["score"])
    assert f"Cost: {cost:.6g} (opening " in out + err and f"({', '.join(answer)})" in out + err
    assert "<svg" in Path("r.svg").read_text()
    assert cli(f"{line} --start r.csv --work 1 -o again.csv", NETWORK)[0] == 0
    assert Path("again.csv").read_bytes() == Path("r.csv").read_bytes()


def test_loads_that_fit_no_sites_write_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "A,0,0,,1,10\nB,2,2,,1,10\na,1,0,6,,\nb,0,1,6,,\nc,1,1,6,,\n"
    Path("all.csv").write_text("name,x,y,demand,opening_cost,capacity\n" + rows)
    status, _, err = cli(f"{DOMAIN} run all.csv --capacity 20 --work 1e5 -o r.csv --plot r.png")
    assert status == 2 and "constraint" in err
    assert [each.name for each in tmp_path.iterdir()] == ["all.csv"]


@pytest.mark.parametrize("name", ["coord20-5-1", "coord100-10-1"])
def test_an_outside_scorer_agrees_on_prinss_instances(shared, tmp_path, name):
    instance = shared / f"data/search/lrp/{name}.dat.gz"
    result = saltus.run(DOMAIN, instance, work=2e5)
    result.write(tmp_path / "r.csv")
    command = [sys.executable, shared / "tools/score_routes.py", instance, tmp_path / "r.csv"]
    assert json.loads(subprocess.check_output(command))["objective"] == -result.score


@pytest.mark.parametrize("seed", range(3))
def test_sites_alone_cover_a_demand_at_the_least_cost(seed):
    cost, capacity = np.random.default_rng(seed).integers(10, 99, (2, 9))
    choices = np.array(list(itertools.product((0, 1), repeat=9)))
    result = saltus.run("sites", Sites(opening_cost=cost, capacity=capacity), demand=200, work=1e5)
    opened = [int(name) - 1 for name in result.answer]
    assert -result.score == cost[opened].sum() == (choices @ cost)[choices @ capacity >= 200].min()
    assert capacity[opened].sum() >= 200


def test_the_command_of_sites_says_which_are_open(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sites.csv").write_text("warehouse,rent,capacity\nA,10,6\nB,4,5\nC,5,5\n")
    status, out, err = cli("sites run sites.csv --demand 6 --work 1e5 -o open.csv")
    assert status == 0 and "Cost: 9. Open sites: 2 of 3 (B, C)." in out + err
    assert Path("open.csv").read_text().split() == ["site,open", "A,no", "B,yes", "C,yes"]
    for flags, cause in [("", "Give --demand"), ("--demand 17", "capacity of 16")]:
        status, _, err = cli(f"sites run sites.csv {flags} -o other.csv")
        assert status == 2 and cause in err


@pytest.mark.parametrize("seed", range(3))
def test_members_are_a_closed_sites_stops_or_those_nearer_to_an_opened_one(seed):
    network = examples.network(30, np.random.default_rng(seed), sites=5)
    option = saltus.Option("set", saltus.Agenda("spread", 4096, over="members"), "remove")
    problem = saltus.Problem(DOMAIN, network)
    chain, routes = problem.chain(proposers=(), options=[option]), problem.instance.routing
    own = np.array([routes.depot[routes.lists.list_of(item)] for item in range(30)])
    away = network.stops.travel(np.arange(5)[:, None], 5 + np.arange(30))
    was_open, largest = problem.variables["site"].values(), {}
    for _ in range(40):
        assert chain.propose()
        (site,) = np.flatnonzero(problem.variables["site"].values() != was_open)
        out = {item for item in range(30) if routes.lists.list_of(item) < 0}
        largest[site] = largest.get(site, set()) | out
        chain.reject()
    for site, out in largest.items():
        wanted = own == site if was_open[site] else away[site] < away[own, np.arange(30)]
        assert out == set(np.flatnonzero(wanted))
    assert len(largest) == 5
