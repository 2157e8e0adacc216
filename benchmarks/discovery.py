"""What discovery finds from generated instances, measured on the public ones.

Usage: discovery.py [tsp] [cvrp] [vrptw] [gap] [lrp] [sites] [library] [policies]
Set SALTUS_FOUND to a folder, so that the parts share their runs of discovery.
"""

import contextlib
import sys

import numpy as np

import saltus
from common import print_header, print_row, sized, two_processes
from families import FAMILIES
from find_options import found_for
from gaps import SECONDS, gaps, instances, problem_of
from hand_options import BY_HAND, KICK, RUIN, SPAN
from saltus.discovery import policies
from saltus.discovery.bench import Bench
from saltus.discovery.entries import Entry
from saltus.hooks.registry import find
from saltus.moves.option import shape

SEEDS = range(sized(5, 1))  # of discovery
LENDERS = sized(list(FAMILIES), ["tsp", "cvrp"])
PUBLIC = [name for name in LENDERS if name != "sites"]
SECOND = sized(1, 0.005)


def percent(values: np.ndarray) -> str:
    return f"{values.mean():.3%}"


def against_hand(family: str) -> None:
    """The naive moves get the better of their defaults and what discovery advises for them."""
    found = found_for([(family, seed) for seed in SEEDS])
    entrants = {"Naive": {"options": ()}, "By hand": {"options": BY_HAND[family]}}
    entrants |= {"Naive, as advised": found[0]["naive"]}
    entrants |= {seed: {"options": each["path"]} for seed, each in enumerate(found)}
    own = gaps(family, entrants)
    naive = min(own["Naive"].mean(), own["Naive, as advised"].mean())
    print_header(family, "Mean gap", "Over the naive", "Over that by hand", "CPU s of discovery")
    for name, each in own.items():
        ratios = (f"{each.mean() / other:.2f}" for other in (naive, own["By hand"].mean()))
        cost = f"{found[name]['cpu']:.0f}" if name in SEEDS else ""
        print_row(f"Seed {name}" if name in SEEDS else name, percent(each), *ratios, cost)


def _sites_first(name: str, best: float) -> float:
    """Choose the sites as if each stop's share of a full vehicle went out and back by itself."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    problem = problem_of("lrp", name)
    stops, sites = problem.instance.routing.stops, problem.instance.sites.sites
    count, demand = len(sites), stops.demand[len(sites) :]
    away = stops.travel(np.arange(count)[:, None], np.arange(count, len(stops)))
    cost = np.r_[sites.opening_cost, (2 * away * demand / stops.capacity).ravel()]
    served = np.c_[np.zeros((len(demand), count)), np.tile(np.eye(len(demand)), count)]
    loads = np.c_[-np.diag(sites.capacity), np.kron(np.eye(count), demand)]
    limits = [LinearConstraint(served, 1, 1), LinearConstraint(loads, ub=0)]
    is_whole = np.arange(len(cost)) < count
    chosen = milp(cost, constraints=limits, integrality=is_whole, bounds=Bounds(0, 1)).x[:count]
    problem.search(work=1)
    problem.variables["site"].assign(chosen.round())
    problem.instance.routing.lists.assign([])
    moves = {"proposers": "remove,insert,reverse", "options": [RUIN]}
    start = problem.search(work=2e5, start="current", temperature=0.0, **moves)
    hot = np.median(problem.instance.routing.lists.distances.nearest(3)[1][:, 2])
    found = problem.search(seconds=SECONDS, seed=1, start=start, temperature=hot, **moves)
    return -found.score / best - 1


def sites() -> None:
    """Each domain's options alone are routing's, and the library's for a relabelling move."""
    routing, lent = (saltus.shipped_model(each).options for each in ("routing", "mrf"))
    entrants = {
        "Each domain's options alone": {"options": [*routing, *lent]},
        "A spanning option by hand": {"options": [RUIN, *SPAN]},
        "As shipped": {},
    }
    rows = [(row["instance"], float(row["best_known"])) for row in instances("lrp")]
    with two_processes() as pool:
        first = np.array(list(pool.map(_sites_first, *zip(*rows, strict=True))))
    print_header("Location-routing", "Mean gap", "Worst")
    for name, each in ({"Sites first, routes after": first} | gaps("lrp", entrants)).items():
        print_row(name, percent(each), f"{each.max():.2%}")


def library() -> None:
    """Leave each family's own options out, and rebuild those of all the others by role."""
    paths = dict(zip(LENDERS, found_for([(name, 0) for name in LENDERS]), strict=True))
    print_header("Left out", "No option", "The others'", "Its own", "Share of the gain")
    for family in PUBLIC:
        domain, others = FAMILIES[family].domain, {}
        for name in (each for each in LENDERS if each not in (family, "lrp")):
            with contextlib.suppress(saltus.InputError):
                for each in saltus.load_options(paths[name]["path"], domain):
                    others.setdefault(shape(each), each)
        own = saltus.load_options(paths[family]["path"], domain)
        entrants = {"none": (), "others": sorted(others.values(), key=str), "own": own}
        found = gaps(family, {k: {"options": v} for k, v in entrants.items()}, seconds=SECOND)
        none, lent, best = (each.mean() for each in found.values())
        share = f"{(none - lent) / (none - best):.2f}" if own else ""
        print_row(family, *map(percent, found.values()), share)


def learned_policies() -> None:
    """Fit a stop on generated instances, and find how much less time reaches the plain score."""
    shares, learner = (0.5, 0.7, 1.0), find(saltus.Learner, "direct-search")
    print_header("Family", "Plain, 2 s", *(f"Learned, {2 * each:g} s" for each in shares))
    for family, option in (("cvrp", RUIN), ("vrptw", RUIN), ("tsp", KICK))[: sized(3, 1)]:
        data = FAMILIES[family].instances(np.random.default_rng(0))[:2]
        bench = Bench(saltus.shipped_model("routing"), data, {}, {}, ["insert", "reverse"])
        cases = [(at, at, {"work": sized(5e6, 2e4)}) for at in range(2)]
        records = [policies.record(bench, [False], Entry((option,)), option, *e) for e in cases]
        learned = policies.fit_policy(option, records, learner, 0)[-1]
        found = [gaps(family, {"": {"options": [option]}}, 2 * SECOND)]
        found += [gaps(family, {"": {"options": [learned]}}, 2 * SECOND * each) for each in shares]
        print_row(family, *(percent(each[""]) for each in found))


if __name__ == "__main__":
    special = {"sites": sites, "library": library, "policies": learned_policies}
    for name in sys.argv[1:] or (*BY_HAND, *special):
        special[name]() if name in special else against_hand(name)
