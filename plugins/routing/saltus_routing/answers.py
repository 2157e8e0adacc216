"""The routes as they are handed out: by name, as a file, as a line of figures, and as a map."""

from pathlib import Path
from typing import Any

import numpy as np

import saltus
from saltus_formats import write_routes
from saltus_routing.objective import Routes

NAMED = 40  # stops at most, whose names a map shows


def visits(routes: Routes) -> list[list[int]]:
    """Return the places of each vehicle that is used, the depot first."""
    lists = zip(routes.depot.tolist(), routes.lists.members(), strict=True)
    used = [[depot, *(each + routes.stops.depots).tolist()] for depot, each in lists if len(each)]
    return sorted(used) or [[0]] * routes.stops.is_tour


def by_name(routes: Routes) -> list[list[Any]]:
    return [[routes.stops.names[place] for place in each] for each in visits(routes)]


def write(routes: Routes, path: Path) -> None:
    write_routes(path, routes.stops, visits(routes))
    if routes.plot:
        draw(routes, routes.plot, summary(routes))


def _left_out(routes: Routes) -> Any:
    served = [place for each in visits(routes) for place in each]
    return np.setdiff1d(np.arange(routes.stops.depots, len(routes.stops)), served)


def shown(cost: float) -> str:
    rounded = float(f"{cost:.6g}") if abs(cost) < 1e4 else round(cost, 2)
    return f"{rounded:,.10g}"


def unit_of_travel(routes: Routes) -> str:
    return " km" * (routes.stops.on_globe and routes.stops.costs is None)


def costs(routes: Routes) -> dict[str, float]:
    """Return the parts of the cost, by name."""
    stops, found, out = routes.stops, visits(routes), _left_out(routes)
    travel = sum(float(stops.travel(each, np.roll(each, -1)).sum()) for each in found)
    prizes = 0.0 if stops.prizes is None else np.nan_to_num(stops.prizes[out], posinf=0).sum()
    vehicles = stops.vehicle_cost * sum(len(each) > 1 for each in found)
    return {"vehicles": vehicles, "travel": travel, "prizes": float(prizes)}


def counts(routes: Routes) -> str:
    out = len(_left_out(routes))
    line = f"Routes: {len(visits(routes)):,}. Stops: {routes.lists.count - out:,}."
    return line + f" Left out: {out:,}." * bool(out)


def summary(routes: Routes) -> str:
    parts, unit = costs(routes), unit_of_travel(routes)
    cost, travel = shown(sum(parts.values())), shown(parts["travel"])
    line = f"Cost: {cost}{unit}."
    if cost != travel:
        line = f"Cost: {cost}, of which travel is {travel}{unit}."
    if routes.stops.is_tour:
        return f"{line} Stops: {len(routes.stops):,}."
    return f"{line} {counts(routes)}"


def draw(routes: Routes, path: Any, title: str) -> None:
    """Trips from and to a depot are faint, or they would hide the rest. An idle depot is hollow."""
    stops, extension = routes.stops, saltus.check_plot(path)
    from matplotlib.figure import Figure

    assert stops.points is not None
    x, y = stops.points.T[1::-1] if stops.on_globe else stops.points.T[:2]
    figure = Figure(figsize=(8, 8), layout="constrained")
    axes, size = figure.subplots(), min(4, 80 / len(stops) ** 0.5)
    for each in visits(routes):
        trip = [*each, each[0]]
        inner = trip if stops.is_tour else each[1:]
        (line,) = axes.plot(x[inner], y[inner], ".-", markersize=2 * size, lw=min(size, 1.2))
        axes.plot(x[trip], y[trip], lw=0.6, alpha=0.35, color=line.get_color())
    axes.plot(x[_left_out(routes)], y[_left_out(routes)], "x", color="grey")
    used = {each[0] for each in visits(routes)}
    for depot in range(0 if stops.is_tour else stops.depots):
        axes.plot(x[depot], y[depot], "ks", markersize=8, mfc="k" if depot in used else "none")
    named = len(stops) if len(stops) <= NAMED else stops.depots * (1 < stops.depots <= NAMED)
    for name, *point in zip(stops.names[:named], x, y, strict=False):
        style: dict[str, Any] = {"textcoords": "offset points", "size": 8, "parse_math": False}
        axes.annotate(f"{name!s:.24}", (point[0], point[1]), (4, 4), **style)
    axes.set_aspect(1 / max(np.cos(np.radians(y.mean())), 0.1) if stops.on_globe else 1)
    axes.set_title(title, size="medium", parse_math=False)
    if stops.on_globe:
        axes.set(xlabel="longitude", ylabel="latitude")
    with saltus.replacing(path) as draft:
        figure.savefig(draft, format=extension, dpi=110)
