"""Community detection for saltus: an edge list in, each node's community out."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus import Features, Move, World
from saltus_formats import read_text

DOMAIN = "communities"
Pairs = list[tuple[str, str]]
Data = tuple[Pairs, dict[str, str] | None]  # the edges, and each node's true community if known


def read_pairs(path: Path) -> Pairs:
    pairs = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        words = [] if line.lstrip().startswith("#") else line.replace(",", " ").split()
        if len(words) not in (0, 2):
            raise saltus.InputError(f"{path}, line {number}: expected two names, such as 'a b'.")
        pairs += [(words[0], words[1])] if words else []
    if not pairs:
        raise saltus.InputError(f"{path}: it is empty. Put two names on each line.")
    return pairs


def read(path: Path, settings: Any) -> Data:
    edges = read_pairs(path)
    truth = dict(read_pairs(Path(settings["truth"]))) if settings["truth"] else None
    if truth and (missing := {name for edge in edges for name in edge} - truth.keys()):
        raise saltus.InputError(f"{settings['truth']}: add a line for the node '{min(missing)}'.")
    return edges, truth


class Graph(NamedTuple):
    communities: saltus.Partition
    edges: NDArray[np.int64]  # [edges, 2], each once, and no loops
    names: list[str]
    truth: list[str]


def build(world: World, data: Data, settings: Any) -> Graph:
    pairs, truth = data
    index: dict[str, int] = {}
    ends = np.reshape([index.setdefault(n, len(index)) for pair in pairs for n in pair], (-1, 2))
    edges = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)
    communities = saltus.Partition(world, "node", "community", len(index))
    return Graph(communities, edges, list(index), [truth[n] for n in index] if truth else [])


def answer(graph: Graph) -> dict[str, int]:
    numbers = np.unique(graph.communities.items.values(), return_inverse=True)[1]
    return dict(zip(graph.names, numbers.tolist(), strict=True))


def write(graph: Graph, path: Path) -> None:
    path.write_text("".join(f"{name} {at}\n" for name, at in answer(graph).items()), "utf-8")


def start_alone(graph: Graph, rng: np.random.Generator) -> None:
    graph.communities.assign(np.arange(len(graph.names)))


def start_random(graph: Graph, rng: np.random.Generator) -> None:
    graph.communities.assign(rng.integers(len(graph.names) // 5 + 1, size=len(graph.names)))


@saltus.kernel
def inside(graph: Graph, edge: int, left: int, right: int, out: Features) -> None:
    """An edge within a community."""
    out.add(0, left == right)


@saltus.kernel
def expected(graph: Graph, degree: float, out: Features) -> None:
    """The edges that chance would put within a community of this total degree."""
    out.add(0, degree**2 / max(4 * len(graph.edges), 1))


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    edges = saltus.pairwise_factors(
        "edges",
        1,
        inside,
        variables=lambda graph: graph.communities.items,
        edges=lambda graph: graph.edges,
        domain=DOMAIN,
    )
    chance = saltus.total_factors(
        "chance",
        1,
        expected,
        partition=lambda graph: graph.communities,
        amount=lambda graph: np.bincount(graph.edges.ravel(), minlength=len(graph.names)),
        domain=DOMAIN,
    )
    return [edges, chance]


@saltus.kernel
def shift(world: World, graph: Graph, move: Move) -> None:
    """Put a node in a community."""
    node, community = move.arguments[0], move.arguments[1]
    move.report(graph.communities.groups, graph.communities.move(node, community))  # its old one
    move.report(graph.communities.items, node)


@saltus.kernel
def evict(world: World, graph: Graph, move: Move) -> None:
    """Put a node on its own."""
    node = move.arguments[0]
    move.report(graph.communities.groups, graph.communities.group_of(node))
    graph.communities.detach(node)
    move.report(graph.communities.items, node)


@saltus.kernel
def unite(world: World, graph: Graph, move: Move) -> None:
    """Join two communities."""
    united = graph.communities.merge(move.arguments[0], move.arguments[1])
    move.report(graph.communities.groups, united)


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    return [
        saltus.Proposer("shift", ["node", "community"], shift, role="move", domain=DOMAIN),
        saltus.Proposer("evict", ["node"], evict, role="detach", domain=DOMAIN),
        saltus.Proposer("unite", ["community", "community"], unite, role="merge", domain=DOMAIN),
    ]


def planted(size: int, rng: np.random.Generator) -> tuple[Data, dict[str, Any]]:
    """Make a path of nodes, with extra edges that mostly stay within blocks of 25."""
    block = np.arange(size) // 25
    chance = np.where(block[:, None] == block, 0.4, 3 / size)
    linked = np.triu(rng.random((size, size)) < chance, 1) | np.eye(size, k=1, dtype=bool)
    edges = [(f"n{a}", f"n{b}") for a, b in np.argwhere(linked)]
    return (edges, {f"n{node}": f"c{block[node]}" for node in range(size)}), {}


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        DOMAIN,
        "Find the communities in a graph.",
        read=read,
        build=build,
        answer=answer,
        write=write,
        starts={"singletons": start_alone, "random": start_random},
        example=planted,
        item="node",
        group="community",
        proposers=["shift", "evict", "unite"],
        templates=["edges", "chance"],
        weights={"edges": [1.0], "chance": [-1.0]},
        levels=True,
        # Only learning needs the rest.
        settings=[saltus.Setting("truth", "A file with a node and its community on each line.")],
        metric="pairwise-f1",
        training_metric="pairwise-accuracy",
    )
    return [domain]


@saltus.hookimpl
def saltus_metrics() -> list[saltus.Metric]:
    return saltus.partition_metrics(
        partition=lambda graph: graph.communities,
        truth=lambda graph: graph.truth or None,
        domain=DOMAIN,
    )
