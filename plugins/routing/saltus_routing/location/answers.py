"""The open sites and their routes as they are handed out: by name, as a file, and as a report."""

import textwrap
from pathlib import Path
from typing import Any

from saltus_formats import write_routes
from saltus_routing import answers
from saltus_routing.location.sites import cost_of, listed

WIDTH = 90  # characters in a line of a map's title


def by_site(joint: Any) -> dict[Any, list[list[Any]]]:
    """Return the routes of each site that is in use, as the names of their stops."""
    found: dict[Any, list[list[Any]]] = {}
    for site, *stops in answers.by_name(joint.routing):
        if stops:
            found.setdefault(site, []).append(stops)
    return found


def write(joint: Any, path: Path) -> None:
    routes = joint.routing
    write_routes(path, routes.stops, answers.visits(routes))
    if routes.plot:
        title = "\n".join(textwrap.fill(line, WIDTH) for line in _lines(joint))
        answers.draw(routes, routes.plot, title)


def summary(joint: Any) -> str:
    return " ".join(_lines(joint))


def _lines(joint: Any) -> tuple[str, str]:
    routes, sites = joint.routing, joint.sites
    parts = {"opening": cost_of(sites), **answers.costs(routes)}
    texts = {name: f"{name} {answers.shown(cost)}" for name, cost in parts.items()}
    texts["travel"] += answers.unit_of_travel(routes)
    if not parts["prizes"]:
        del texts["prizes"]
    cost = f"Cost: {answers.shown(sum(parts.values()))} ({', '.join(texts.values())})."
    return cost, f"{listed(sites)} {answers.counts(routes)}"
