"""Registers routing, sites and their composition. Their moves are those of the structures."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

import saltus
from saltus import Setting
from saltus_formats import Stops, as_stops, read_stops
from saltus_routing import answers, examples, objective, shipped, starts
from saltus_routing.demo import demo
from saltus_routing.location import bridge, composed, sites

OF_STOPS = [
    Setting("costs", "A table of travel costs, and perhaps times, in place of distances."),
    Setting("capacity", "What one vehicle carries.", convert=float),
    Setting("vehicles", "The most vehicles. Default: as many as are needed.", convert=int),
    Setting("vehicle_cost", "The cost of using a vehicle. Default: 0.", convert=float),
    Setting("speed", "Distance an hour, or for each unit of the windows.", convert=float),
    Setting("depot", "The name of the depot. Default: the marked row, or the first."),
]
PLOT = Setting("plot", "Draw the routes, as .png, .svg or .pdf.", writes=True, verbs=["run"])


class _Read(list[Stops]):
    """Stops that the settings have been applied to."""


def _given(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: settings[each.name] for each in OF_STOPS}


def _read(path: Path, settings: Mapping[str, Any]) -> _Read:
    return _Read([read_stops(path, **_given(settings))])


def _build(world: saltus.World, data: Any, settings: Mapping[str, Any]) -> objective.Routes:
    stops = data[0] if isinstance(data, _Read) else as_stops(data, **_given(settings))
    if plot := settings["plot"]:
        saltus.check_plot(plot)
        if stops.points is None:
            raise saltus.InputError("The stops have no coordinates to draw. Leave out --plot.")
    return objective.make_routes(world, stops, plot, settings.get("supply"))


def _warm_up(folder: Path) -> None:
    """The example is no tour, and its distances come from points."""
    rng = np.random.default_rng(0)
    points = examples.tour(80, rng)
    places = np.arange(len(points))
    table = points.travel(places[:, None], places)
    for stops in (points, Stops(costs=table), Stops(costs=table + np.tri(len(table), k=-1))):
        saltus.run("routing", stops, work=2e5)


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        "routing",
        "Find a short tour, or routes for vehicles with capacities and time windows.",
        settings=[*OF_STOPS, PLOT],
        read=_read,
        build=_build,
        write=answers.write,
        answer=answers.by_name,
        report=answers.summary,
        starts={"greedy": starts.greedy, "random": starts.at_random},
        read_state=starts.from_file,
        structure="lists",
        item="stop",
        proposers=["remove", "insert", "reverse"],
        options=shipped.OPTIONS,
        templates=list(objective.WEIGHTS),
        weights=objective.WEIGHTS,
        example=examples.example,
        warm_up=_warm_up,
    )
    return [domain, sites.DOMAIN, composed.location_routing(domain)]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return [*objective.COSTS, *objective.CONSTRAINTS, *sites.TEMPLATES, bridge.TEMPLATE]


@saltus.hookimpl
def saltus_commands() -> list[click.Command]:
    return [demo]
