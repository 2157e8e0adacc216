"""Registers the graph domain and its parts."""

import math
import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import saltus
from saltus import Setting
from saltus_formats import Network, as_network, read_graph
from saltus_graph import communities, examples, objective, shipped
from saltus_graph.objective import Graph

OBJECTIVES = ("modularity", "signed")
SETTINGS = [
    Setting("objective", "modularity (the default) or signed.", "modularity"),
    Setting("resolution", "Of modularity: above 1, smaller communities. Default: 1.", 1.0),
    Setting("format", "The file's, such as edges, gset or metis. Default: what it looks like."),
    Setting("weight", "The column or attribute that holds the weights, or 'none'."),
    Setting("direction", "directed or undirected. Default: what the input says of its edges."),
]


def _is_signed(settings: Mapping[str, Any]) -> bool:
    """Check the settings, and tell the objective."""
    name, resolution = settings["objective"], settings["resolution"]
    if name not in OBJECTIVES:
        raise saltus.InputError(f"Unknown objective '{name}'. Choose modularity or signed.")
    if not (isinstance(resolution, numbers.Real) and 0 <= float(resolution) < math.inf):
        raise saltus.InputError(f"resolution must be a number from 0 up, not {resolution!r}.")
    if name == "signed" and resolution != 1:
        raise saltus.InputError("The signed objective has no resolution. Leave out one of the two.")
    return bool(name == "signed")


def _directed(settings: Mapping[str, Any]) -> bool | None:
    if (name := settings["direction"]) not in (None, "directed", "undirected"):
        raise saltus.InputError(f"Unknown direction '{name}'. Choose directed or undirected.")
    return None if name is None else bool(name == "directed")


def _read(path: Path, settings: Mapping[str, Any]) -> Network:
    given = {name: settings[name] for name in ("format", "weight")}
    return read_graph(path, signed=_is_signed(settings), directed=_directed(settings), **given)


def _build(world: saltus.World, data: Any, settings: Mapping[str, Any]) -> Graph:
    signed = _is_signed(settings)
    # A file's weights were chosen as it was read.
    weight = None if isinstance(data, Network) else settings["weight"]
    directed = None if isinstance(data, Network) and data.balance is None else _directed(settings)
    network = as_network(data, signed=signed, weight=weight, directed=directed)
    return objective.make_graph(world, network, signed, float(settings["resolution"]))


def _start_alone(graph: Graph, rng: np.random.Generator) -> None:
    graph.communities.assign(np.arange(len(graph.names)))


def _start_random(graph: Graph, rng: np.random.Generator) -> None:
    graph.communities.assign(rng.integers(len(graph.names) // 5 + 1, size=len(graph.names)))


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        "graph",
        "Cluster a graph, by modularity or by the signs of its edges.",
        settings=SETTINGS,
        read=_read,
        build=_build,
        write=communities.write,
        answer=communities.by_name,
        report=communities.sizes,
        starts={"singletons": _start_alone, "random": _start_random},
        read_state=communities.read,
        item="node",
        group="community",
        structure="partition",
        proposers=["move", "detach", "merge", "shatter"],
        options=shipped.OPTIONS,
        templates=["edges", "chance", "direction"],
        weights={"edges": [1.0], "chance": [1.0], "direction": [1.0]},
        polish=communities.split_disconnected,
        upgrade=objective.upgrade,
        levels=True,
        example=examples.example,
    )
    return [domain]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return objective.TEMPLATES
