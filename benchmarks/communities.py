"""The tutorial's plugin beside networkx's Louvain, on planted-partition graphs.

Usage: python benchmarks/communities.py
"""

import time
from pathlib import Path

import networkx as nx
import numpy as np

import saltus
from common import pair_scores, plugin_in, print_header, print_row, sized

# Communities, their size, and a node's mean edges inside and outside its own.
SHAPES = ((20, 25, 10, 3), (20, 25, 8, 8), (200, 25, 10, 3), (10, 200, 10, 3))
GRAPHS = sized(SHAPES, [(2, 6, 4, 1)])
SEEDS = range(1, sized(11, 2))
SEARCH = 1 / 3  # of Louvain's time. The rest is left for building the problem.


def planted(groups: int, size: int, inside: int, outside: int, seed: int) -> nx.Graph:
    chances = inside / (size - 1), outside / (size * (groups - 1))
    graph = nx.planted_partition_graph(groups, size, *chances, seed=seed)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    return graph


def compare(graph: nx.Graph, learned: saltus.Model) -> list[float]:
    """The times are from a graph in memory to its communities."""
    began = time.perf_counter()
    theirs = nx.community.louvain_communities(graph, seed=0)
    their_seconds, began = time.perf_counter() - began, time.perf_counter()
    data, budget = (list(graph.edges), None), SEARCH * their_seconds
    ours = saltus.run("communities", data, seconds=budget).answer
    share = (time.perf_counter() - began) / their_seconds
    scores = [
        nx.community.modularity(graph, each) for each in (nx.utils.groups(ours).values(), theirs)
    ]
    louvain = {node: at for at, nodes in enumerate(theirs) for node in nodes}
    answers = ours, saltus.run(learned, data, seconds=budget).answer, louvain
    truth = np.array([graph.nodes[node]["block"] for node in graph])
    f1 = [pair_scores(np.array([each[node] for node in graph]), truth)[2] for each in answers]
    return [*scores, share, *f1]


def main() -> None:
    train = planted(*GRAPHS[0], seed=0)
    labelled = list(train.edges), dict(train.nodes(data="block"))
    learned = saltus.train("communities", labelled, samples=sized(None, 300))
    compare(train, learned)  # loads the kernels
    measures = "Modularity", "Louvain's", "Time / Louvain's", "F1", "Learned F1", "Louvain's F1"
    print_header("Communities x size", "Edges in, out", *measures, "Behind")
    for shape in GRAPHS:
        runs = np.array([compare(planted(*shape, seed=seed), learned) for seed in SEEDS])
        label = f"{shape[0]} x {shape[1]}", f"{shape[2]}, {shape[3]}"
        behind = (runs[:, 0] < runs[:, 1] - 1e-12).sum()
        print_row(*label, *(f"{each:.4f}" for each in runs.mean(axis=0)), behind)


if __name__ == "__main__":
    with plugin_in(Path(__file__).resolve().parents[1] / "docs/tutorial", "saltus_communities"):
        main()
