"""Four naive proposers. They see the partition and nothing of the graph."""

import functools

import saltus
from saltus import Move, Partition, World, kernel
from saltus_graph.objective import Graph


@kernel
def move_node(world: World, communities: Partition, move: Move) -> None:
    node, community = move.arguments[0], move.arguments[1]
    move.report(communities.groups, communities.move(node, community))
    move.report(communities.items, node)


@kernel
def detach(world: World, communities: Partition, move: Move) -> None:
    move.report(communities.groups, communities.group_of(move.arguments[0]))
    communities.detach(move.arguments[0])
    move.report(communities.items, move.arguments[0])


@kernel
def merge(world: World, communities: Partition, move: Move) -> None:
    move.report(communities.groups, communities.merge(move.arguments[0], move.arguments[1]))


@kernel
def shatter(world: World, communities: Partition, move: Move) -> None:
    for node in communities.members(move.arguments[0]):
        communities.detach(node)
        move.report(communities.items, node)


def _communities(world: World, graph: Graph) -> Partition:
    return graph.communities


_Proposer = functools.partial(saltus.Proposer, domain="graph", data=_communities)
PROPOSERS = [
    _Proposer("move", ["node", "community"], move_node, role="move"),
    _Proposer("detach", ["node"], detach, role="detach"),
    _Proposer("merge", ["community", "community"], merge, role="merge"),
    _Proposer("shatter", ["community"], shatter, role="split"),
]
