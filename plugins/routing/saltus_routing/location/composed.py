"""The domain location-routing: routing and sites, joined by the bridge."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import saltus
from saltus_formats import Locations, as_locations, read_locations
from saltus_routing.location import answers, bridge, examples, shipped, sites, starts

Settings = Mapping[str, Any]
NAME = "location-routing"
SITES = saltus.Setting("sites", "A table of the sites, if the data have only the stops.")
VEHICLES = saltus.Setting("vehicles", "The most vehicles. It needs a single site.", convert=int)
OF_READER = ("sites", "costs", "capacity", "vehicles", "vehicle_cost", "speed")


class _Read(list[Locations]):
    """Locations that the settings have been applied to."""


def _given(settings: Settings) -> dict[str, Any]:
    return {name: settings.get(name) for name in OF_READER}


def _read(path: Path, settings: Settings) -> _Read:
    return _Read([read_locations(path, **_given(settings))])


def _split(data: Any, settings: Settings) -> dict[str, tuple[Any, Settings]]:
    found = data[0] if isinstance(data, _Read) else as_locations(data, **_given(settings))
    # The stops hold the settings by now, so routing must not apply them again.
    of_routing = dict.fromkeys(OF_READER) | {"supply": found.sites.capacity}
    # The routes make the demand on the sites, through the bridge.
    return {"routing": (found.stops, of_routing), "sites": (found.sites, {"demand": 0})}


def _warm_up(folder: Path) -> None:
    """The example has windows and prizes, which most problems lack."""
    saltus.run(NAME, examples.network(40, np.random.default_rng(0)), work=2e5)


def location_routing(routing: saltus.Domain) -> saltus.Domain:
    inherited = [each for each in routing.settings if each.name not in ("depot", "vehicles")]
    domain = saltus.compose(
        NAME,
        "Choose which depots to open, and the vehicles' routes from them.",
        [routing, sites.DOMAIN],
        split=_split,
        bridge=bridge.relate,
        templates=[bridge.TEMPLATE.name],
        bridge_weights={bridge.TEMPLATE.name: [-np.inf]},
        settings=[SITES, VEHICLES, *inherited],
        read=_read,
        write=answers.write,
        answer=answers.by_site,
        report=answers.summary,
        read_state=starts.from_file,
        polish=starts.open_those_in_use,
        example=examples.example,
        warm_up=_warm_up,
    )
    # The domains' own starts know nothing of each other, and so would break the bridge.
    joint_starts = {"greedy": starts.greedy, "random": starts.at_random}
    return attrs.evolve(domain, starts=joint_starts, options=[*domain.options, *shipped.OPTIONS])
