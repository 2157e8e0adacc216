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
    used = [[0, *(items + 1).tolist()] for items in routes.lists.members() if len(items)]
    return sorted(used) or [[0]] * routes.stops.is_tour


def by_name(routes: Routes) -> list[list[Any]]:
    return [[routes.stops.names[place] for place in each] for each in visits(routes)]


def write(routes: Routes, path: Path) -> None:
    write_routes(path, routes.stops, visits(routes))
    if routes.plot:
        draw(routes, routes.plot)


def _left_out(routes: Routes) -> Any:
    served = [place for each in visits(routes) for place in each]
    return np.setdiff1d(np.arange(1, len(routes.stops)), served)


def _rounded(cost: float) -> float:
    return float(f"{cost:.6g}") if abs(cost) < 1e4 else round(cost, 2)


def summary(routes: Routes) -> str:
    stops, found, out = routes.stops, visits(routes), _left_out(routes)
    travel = sum(float(stops.travel(each, np.roll(each, -1)).sum()) for each in found)
    prizes = 0.0 if stops.prizes is None else np.nan_to_num(stops.prizes[out], posinf=0).sum()
    cost = travel + stops.vehicle_cost * sum(len(each) > 1 for each in found) + prizes
    cost, travel = _rounded(cost), _rounded(travel)
    unit = " km" * (stops.on_globe and stops.costs is None)
    line = f"Cost: {cost:,.10g}{unit}."
    if cost != travel:
        line = f"Cost: {cost:,.10g}, of which travel is {travel:,.10g}{unit}."
    if stops.is_tour:
        return f"{line} Stops: {len(stops):,}."
    line += f" Routes: {len(found):,}. Stops: {len(stops) - 1 - len(out):,}."
    return line + f" Left out: {len(out):,}." * bool(len(out))


def draw(routes: Routes, path: Any) -> None:
    """Trips from and to the depot are faint, or they would hide the rest."""
    stops, extension = routes.stops, saltus.check_plot(path)
    from matplotlib.figure import Figure

    assert stops.points is not None
    x, y = stops.points.T[1::-1] if stops.on_globe else stops.points.T[:2]
    figure = Figure(figsize=(8, 8), layout="constrained")
    axes, size = figure.subplots(), min(4, 80 / len(stops) ** 0.5)
    for each in visits(routes):
        trip, inner = [*each, 0], [*each, 0] if stops.is_tour else each[1:]
        (line,) = axes.plot(x[inner], y[inner], ".-", markersize=2 * size, lw=min(size, 1.2))
        axes.plot(x[trip], y[trip], lw=0.6, alpha=0.35, color=line.get_color())
    axes.plot(x[_left_out(routes)], y[_left_out(routes)], "x", color="grey")
    if not stops.is_tour:
        axes.plot(x[0], y[0], "ks", markersize=8)
    for name, *point in zip(stops.names, x, y, strict=True) if len(stops) <= NAMED else ():
        style: dict[str, Any] = {"textcoords": "offset points", "size": 8, "parse_math": False}
        axes.annotate(f"{name!s:.24}", (point[0], point[1]), (4, 4), **style)
    axes.set_aspect(1 / max(np.cos(np.radians(y.mean())), 0.1) if stops.on_globe else 1)
    axes.set_title(summary(routes), size="medium")
    if stops.on_globe:
        axes.set(xlabel="longitude", ylabel="latitude")
    with saltus.replacing(path) as draft:
        figure.savefig(draft, format=extension, dpi=110)
