"""The domain sites: open the cheapest set of sites whose capacities cover a demand."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus import Features, World, kernel
from saltus_formats import Sites, Table, as_sites, write_table
from saltus_routing.answers import shown

Indices = NDArray[np.int64]
SLACK = 1e-9  # of a demand or a capacity, so that 0.1 and 0.2 match 0.3
LISTED = 12  # open sites at most, that a report names


class Choice(NamedTuple):
    is_open: saltus.Variables
    opening_cost: NDArray[np.float64]
    sites: Sites
    demand: float


def _build(world: World, data: Any, settings: Mapping[str, Any]) -> Choice:
    sites, demand = as_sites(data), settings["demand"]
    if demand is None:
        raise saltus.InputError("Give --demand, which is the total that the open sites must serve.")
    if not 0 <= demand < math.inf:
        raise saltus.InputError(f"The demand (--demand) is {demand}. Give a number of 0 or more.")
    sites.check_demand(demand)
    is_open = saltus.Variables(world, "site", len(sites), values=2)
    return Choice(is_open, sites.opening_cost, sites, float(demand))


@kernel
def _opening(choice: Choice, site: int, is_open: int, out: Features) -> None:
    out.add(0, is_open * choice.opening_cost[site])


class _Cover(NamedTuple):
    is_open: saltus.Variables
    capacity: NDArray[np.float64]
    demand: float
    missing: saltus.FloatCache  # one number: the demand less the open capacity


def _cover(world: World, choice: Choice) -> _Cover:
    capacity = np.minimum(choice.sites.capacity, choice.demand)
    demand = choice.demand * (1 - SLACK * (capacity % 1).any())
    return _Cover(choice.is_open, capacity, float(demand), saltus.FloatCache(world, 1))


@kernel
def _missing(cover: _Cover) -> float:
    missing = cover.demand
    for site in range(len(cover.is_open)):
        missing -= cover.is_open[site] * cover.capacity[site]
    return missing


@kernel
def _shortfall(world: World, cover: _Cover, out: Features) -> None:
    out.add(0, max(_missing(cover), 0.0))


@kernel
def _shortfall_delta(world: World, cover: _Cover, out: Features) -> None:
    before = cover.missing[0]
    for site in cover.is_open.changed():
        opened = cover.is_open[site] - cover.is_open.before(site)
        cover.missing[0] -= opened * cover.capacity[site]
    out.add(0, max(cover.missing[0], 0.0) - max(before, 0.0))


@kernel
def _reset(world: World, cover: _Cover) -> None:
    cover.missing[0] = _missing(cover)


def by_price(sites: Sites, demand: float) -> Indices:
    """Return the sites in order of their cost for each unit of the demand that they can serve."""
    return np.argsort(sites.opening_cost / np.minimum(sites.capacity, demand or 1), kind="stable")


def first_to_cover(sites: Sites, order: Indices, demand: float) -> int:
    """Return how many sites it takes, in this order, to cover a demand, or else count them all."""
    covered = np.r_[0, sites.capacity[order].cumsum()[:-1]]
    return int((covered < demand).sum())


def _open_in_order(choice: Choice, order: Indices) -> None:
    opened = order[: first_to_cover(choice.sites, order, choice.demand)]
    choice.is_open.assign(np.isin(np.arange(len(order)), opened))


def _open_names(choice: Choice) -> list[Any]:
    return list(itertools.compress(choice.sites.names, choice.is_open.values()))


def _write(choice: Choice, path: Path) -> None:
    answers = np.where(choice.is_open.values(), "yes", "no").tolist()
    write_table(path, Table(["site", "open"], list(zip(choice.sites.names, answers, strict=True))))


def cost_of(choice: Choice) -> float:
    return float(choice.opening_cost @ choice.is_open.values())


def listed(choice: Choice) -> str:
    """Say which sites are open, in a sentence."""
    names = [f"{name!s:.40}" for name in _open_names(choice)]
    which = ", ".join(names[:LISTED] + ["..."] * (len(names) > LISTED))
    count = f"Open sites: {len(names):,} of {len(choice.sites):,}"
    return f"{count} ({which})." if names else f"{count}."


def _example(size: int, rng: np.random.Generator) -> tuple[Sites, dict[str, Any]]:
    capacity = rng.integers(10, 100, size)
    cost = capacity + rng.integers(0, 50, size)
    return Sites(opening_cost=cost, capacity=capacity), {"demand": float(capacity.sum() // 3)}


TEMPLATES = [
    saltus.unary_factors("opening", 1, _opening, variables=lambda c: c.is_open, domain="sites"),
    saltus.FactorTemplate(
        "shortfall",
        1,
        _shortfall,
        _shortfall_delta,
        reset=_reset,
        data=_cover,
        applies=lambda choice: choice.demand > 0,
        domain="sites",
    ),
]
DOMAIN = saltus.Domain(
    "sites",
    "Open the cheapest set of sites whose capacities cover a demand.",
    settings=[saltus.Setting("demand", "The total that the open sites must serve.", convert=float)],
    read=lambda path, settings: as_sites(path),
    build=_build,
    write=_write,
    answer=_open_names,
    report=lambda choice: f"Cost: {shown(cost_of(choice))}. {listed(choice)}",
    starts={
        "greedy": lambda c, rng: _open_in_order(c, by_price(c.sites, c.demand)),
        "random": lambda c, rng: _open_in_order(c, rng.permutation(len(c.sites))),
    },
    structure="variables",
    item="site",
    proposers=["set", "swap"],
    templates=["opening", "shortfall"],
    weights={"opening": [-1.0], "shortfall": [-math.inf]},
    example=_example,
)
