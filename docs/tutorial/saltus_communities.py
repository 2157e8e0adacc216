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
Data = tuple[Pairs, dict[str, str] | None]  # the edges, and each node's true community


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
    edges: NDArray[np.int64]  # [edges, 2]
    overlap: NDArray[np.float64]  # [edges], the share of their neighbours that its ends have both
    density: float
    names: list[str]
    truth: list[str] | None


def build(world: World, data: Data, settings: Any) -> Graph:
    pairs, truth = data
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    index = {name: at for at, name in enumerate(names)}
    edges = sorted({tuple(sorted((index[a], index[b]))) for a, b in pairs if a != b})
    near: list[set[int]] = [set() for _ in names]
    for a, b in edges:
        near[a].add(b)
        near[b].add(a)
    return Graph(
        saltus.Partition(world, "node", "community", len(names)),
        np.array(edges, np.int64).reshape(-1, 2),
        np.array([len(near[a] & near[b]) / len(near[a] | near[b]) for a, b in edges]),
        2 * len(edges) / len(names) ** 2,
        names,
        [truth[name] for name in names] if truth else None,
    )


def write(graph: Graph, path: Path) -> None:
    numbers = np.unique(graph.communities.items.values(), return_inverse=True)[1]
    lines = (f"{name} {number}\n" for name, number in zip(graph.names, numbers, strict=True))
    path.write_text("".join(lines), "utf-8")


def start_alone(graph: Graph, rng: np.random.Generator) -> None:
    graph.communities.assign(np.arange(len(graph.names)))


def start_random(graph: Graph, rng: np.random.Generator) -> None:
    graph.communities.assign(rng.integers(len(graph.names) // 5 + 1, size=len(graph.names)))


@saltus.kernel
def edge_features(graph: Graph, edge: int, left: int, right: int, out: Features) -> None:
    """An edge inside a community counts for it."""
    if left == right:
        out.add(0, 1.0)


@saltus.kernel
def size_features(graph: Graph, community: int, size: int, out: Features) -> None:
    """The edges that chance alone would put inside it count against it."""
    out.add(0, graph.density * size * (size - 1) / 2)


@saltus.kernel
def cleave(world: World, graph: Graph, move: Move) -> None:
    """Grow a new community inside an old one, by closest neighbours, to a random size."""
    communities, old = graph.communities, move.arguments[0]
    members = communities.members(old)
    grown, size = [members[world.randint(len(members))]], world.randint(len(members) // 2 + 1)
    new = communities.detach(grown[0])
    for at in range(size):
        for other in communities.items.neighbours(grown[min(at, len(grown) - 1)])[:4]:
            if communities.group_of(other) == old and communities.size(old) > 1:
                communities.move(other, new)
                grown.append(other)
    move.report(communities.groups, old)
    move.report(communities.groups, new)


@saltus.kernel
def evict(world: World, graph: Graph, move: Move) -> None:
    """Put one node on its own."""
    communities, node = graph.communities, move.arguments[0]
    move.report(communities.items, node)
    move.report(communities.groups, communities.group_of(node))
    communities.detach(node)


@saltus.kernel
def unite(world: World, graph: Graph, move: Move) -> None:
    """Join two communities."""
    united = graph.communities.merge(move.arguments[0], move.arguments[1])
    move.report(graph.communities.groups, united)


@saltus.kernel
def recruit(world: World, graph: Graph, move: Move) -> None:
    """Bring a node's closest neighbour in another community over to its own."""
    communities, node, source = graph.communities, move.arguments[0], move.arguments[1]
    for other in communities.items.neighbours(node):
        if communities.group_of(other) == source:
            communities.move(other, communities.group_of(node))
            move.report(communities.groups, source)
            move.report(communities.items, other)
            return


def planted(size: int, rng: np.random.Generator) -> tuple[Data, dict[str, Any]]:
    """Make a ring of nodes, with extra edges that mostly stay within blocks of 25."""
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
        settings=[saltus.Setting("truth", "A file with a node and its community on each line.")],
        read=read,
        build=build,
        write=write,
        starts={"singletons": start_alone, "random": start_random},
        example=planted,
        item="node",
        group="community",
        proposers=["cleave", "evict", "unite", "recruit"],
        templates=["edges", "sizes"],
        metric="pairwise-f1",
        training_metric="pairwise-accuracy",
    )
    return [domain]


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    return [
        saltus.Proposer("cleave", ["community"], cleave, role="split", domain=DOMAIN),
        saltus.Proposer("evict", ["node"], evict, role="detach", domain=DOMAIN),
        saltus.Proposer("unite", ["community", "community"], unite, role="merge", domain=DOMAIN),
        saltus.Proposer("recruit", ["node", "community"], recruit, role="pull", domain=DOMAIN),
    ]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    edges = saltus.pairwise_factors(
        "edges",
        1,
        edge_features,
        variables=lambda graph: graph.communities.items,
        edges=lambda graph: graph.edges,
        strength=lambda graph: graph.overlap,
        domain=DOMAIN,
    )
    sizes = saltus.unary_factors(
        "sizes", 1, size_features, variables=lambda graph: graph.communities.groups, domain=DOMAIN
    )
    return [edges, sizes]


@saltus.hookimpl
def saltus_metrics() -> list[saltus.Metric]:
    return saltus.partition_metrics(
        partition=lambda graph: graph.communities, truth=lambda graph: graph.truth, domain=DOMAIN
    )
