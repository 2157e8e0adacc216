"""The graph domain, against enumeration and networkx."""

import csv
import json
import random

import igraph
import networkx as nx
import numpy as np
import pytest

import saltus
import toys
from saltus import Agenda, Option
from saltus.search.budgeted import BudgetedSearch
from saltus.search.settings import search_settings
from saltus_devkit.checks.states import groupings
from saltus_graph import examples
from saltus_strategies.multilevel.annealing import Climber
from saltus_strategies.sweeping.walker import Plan

SETTLE = Agenda("settle")
OPTIONS = [
    Option("move", Agenda("follow"), "move"),
    Option("detach", Agenda("spread"), "detach", SETTLE, "move", SETTLE, "merge"),
    Option("shatter", Agenda("settle"), "move", "neighbour", "merge", pass_on=True),
]


def weighted(size, seed, low=0.1):
    rng, graph = np.random.default_rng(seed), nx.gnp_random_graph(size, 0.5, seed)
    graph.add_edge(0, 0)
    nx.set_edge_attributes(graph, {edge: rng.uniform(low, 1) for edge in graph.edges}, "weight")
    return graph


def sets(labels):
    return [set(np.flatnonzero(np.equal(labels, each)).tolist()) for each in set(labels)]


def inside(graph, labels):
    return sum(w for a, b, w in graph.edges(data="weight") if a != b and labels[a] == labels[b])


@pytest.mark.parametrize("resolution", [0.5, 1, 2])
def test_the_best_modularity_is_found_and_reported_as_networkx_has_it(resolution):
    graph = weighted(7, seed=int(4 * resolution))
    result = saltus.run("graph", graph, resolution=resolution)

    def modularity(communities):
        return nx.community.modularity(graph, communities, resolution=resolution)

    assert result.score == pytest.approx(modularity(result.answer))
    assert result.score == pytest.approx(max(modularity(sets(each)) for each in groupings(7)))


@pytest.mark.parametrize("seed", range(3))
def test_the_best_signed_clustering_is_found(seed):
    graph = weighted(8, seed, low=-1)
    best = max(inside(graph, each) for each in groupings(8))
    assert saltus.run("graph", graph, objective="signed").score == pytest.approx(best)


def test_the_karate_club_has_its_known_optimum_from_each_library():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"member {node}")
    matrix = nx.to_scipy_sparse_array(graph, weight=None)
    for data in (graph, igraph.Graph.Famous("Zachary"), matrix):
        result = saltus.run("graph", data, weight="none")
        assert result.score == pytest.approx(0.4197896)  # Brandes et al. 2008
        assert [len(each) for each in result.answer] == [12, 11, 6, 5]
    assert "member 33" in saltus.run("graph", graph, weight="none").answer[0]


@pytest.mark.parametrize("shape", ["coauthors", "signed_noise", "signed_likeness", "planted"])
def test_every_level_scores_a_change_as_the_whole_graph_does(shape):
    """The shapes have sparse, complete and dense tables."""
    network = examples.SHAPES[shape](120, np.random.default_rng(0))
    if shape == "planted":
        network = examples.planted(120, np.random.default_rng(0), degree=50)
    objective = "signed" if shape.startswith("signed") else "modularity"
    problem = saltus.Problem("graph", network, objective=objective)
    walker = Climber(BudgetedSearch(problem, search_settings({"options": OPTIONS})).search)
    first, levels, sizes = problem.score(), walker.levels, []
    for _ in range(3):
        walker.step(Plan(False, True, 0.0), 0.0)
        walker.grain = 2
        walker.step(Plan(False, True, 0.0), problem._scorer.typical / 5)
        sizes.append(walker.size)
        levels.coarsen()
    levels.refine(0)
    assert sizes[0] == 120 > sizes[1] >= sizes[2]
    assert first < problem.score() == pytest.approx(walker.loop.score)


def test_levels_merge_what_single_moves_cannot():
    """In a ring of 60 small cliques, modularity is best with two or three cliques together."""
    ring, given = nx.ring_of_cliques(60, 5), {"proposers": "move", "work": 3e5}
    cliques = nx.community.modularity(ring, sets(np.arange(300) // 5))
    assert saltus.run("graph", ring, **given).score > cliques + 0.015


def test_it_beats_leiden_iterated_until_nothing_changes():
    network = examples.coauthors(3000, np.random.default_rng(7))
    graph = igraph.Graph(3000, network.pairs.tolist())
    random.seed(0)
    leiden = max(graph.community_leiden("modularity", n_iterations=-1).quality for _ in range(3))
    assert saltus.run("graph", network, work=1e7).score > leiden


def test_the_easy_templates_give_a_partition_its_table_and_levels():
    """An outsider's domain: a bonus for each edge inside, and a cost that grows with size."""

    def build(world, edges, settings):
        return saltus.Partition(world, "item", "group", edges.max() + 1), edges

    def move(world, data, move):
        data[0].move(move.arguments[0], move.arguments[1])

    def together(data, edge, left, right, out):
        out.add(0, left == right)

    parts = [
        toys.domain(
            build=build,
            starts={"alone": lambda data, rng: data[0].assign(np.arange(len(data[0].items)))},
            proposers=["move"],
            templates=["edges", "sizes"],
            weights={"edges": [1], "sizes": [-0.3]},
            levels=True,
        ),
        saltus.Proposer("move", ["item", "group"], move, role="move", domain="row"),
        saltus.pairwise_factors(
            "edges", 1, together, variables=lambda d: d[0].items, edges=lambda d: d[1]
        ),
        saltus.unary_factors(
            "sizes", 1, lambda d, g, n, out: out.add(0, n**1.5), variables=lambda d: d[0].groups
        ),
    ]
    edges = np.array(nx.gnp_random_graph(8, 0.4, 3).edges)

    def score(labels):
        labels = np.array(labels)
        together = labels[edges[:, 0]] == labels[edges[:, 1]]
        return together.sum() - 0.3 * (np.bincount(labels) ** 1.5).sum()

    with saltus.using(*parts):
        problem = saltus.Problem("row", edges)
        assert problem.search(work=1).strategy == "levels"
        assert problem.search(work=3e5).score == pytest.approx(max(map(score, groupings(8))))


@pytest.mark.parametrize(
    ("graph", "communities", "score"),
    [
        (nx.empty_graph(3), [{0}, {1}, {2}], 0),
        (nx.empty_graph(1), [{0}], 0),
        (nx.Graph([(0, 0)]), [{0}], 0),
        (nx.Graph({0: [1], 2: [3], 4: []}), [{0, 1}, {2, 3}, {4}], 0.5),
        (nx.MultiDiGraph([(0, 1), (1, 0), (1, 2), (2, 3), (2, 3)]), [{0, 1}, {2, 3}], 0.32),
    ],
)
def test_odd_graphs_get_sensible_answers(graph, communities, score):
    result = saltus.run("graph", graph)
    assert (result.answer, result.score) == (communities, pytest.approx(score))


def test_the_command_writes_each_node_and_prints_the_score_and_sizes(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "source,target,weight", "a,b,2", "b,c,1", "a,c,1", "c,007,-3", "007,e,1"
    (tmp_path / "g.csv").write_text("\n".join(rows))
    status, out, _ = cli("graph run g.csv --objective signed --seconds 0.1 -o o.csv --stats s")
    assert status == 0 and out.startswith("Score 5,") and "Sizes: 3, 2." in out
    assert json.loads((tmp_path / "s").read_text())["score"] == 5
    written = dict(csv.reader((tmp_path / "o.csv").read_text().splitlines()))
    assert written == {"variable": "value", "a": "0", "b": "0", "c": "0", "007": "1", "e": "1"}
    assert cli("graph run g.csv --weight none --objective signed -o o.csv")[1].startswith(
        "Score 5,"
    )
    assert cli("graph run g.csv --weight weight --objective signed -o o.csv")[0] == 0
    for flags, message in (
        ("", "g.csv, line 5"),
        ("--objective sined", "Unknown objective"),
        ("--resolution nan", "resolution must be"),
        ("--objective signed --resolution 2", "has no resolution"),
    ):
        status, _, error = cli(f"graph run g.csv -o other.csv {flags}")
        assert status == 2 and message in error and not (tmp_path / "other.csv").exists()


@pytest.mark.parametrize("seed", range(4))
def test_a_directed_graph_gets_the_best_directed_modularity(seed):
    rng = np.random.default_rng(seed)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(7))
    graph.add_weighted_edges_from(
        (*rng.integers(7, size=2).tolist(), rng.random()) for _ in range(11)
    )

    def modularity(communities):
        return nx.community.modularity(graph, communities, resolution=1.3)

    best = max(
        modularity([set(np.flatnonzero(np.equal(labels, each))) for each in set(labels)])
        for labels in groupings(7)
    )
    result = saltus.run("graph", graph, resolution=1.3)
    assert result.score == pytest.approx(best) == pytest.approx(modularity(result.answer))


def test_directed_modularity_holds_on_coarse_levels_and_can_be_declined():
    graph = nx.scale_free_graph(400, seed=1)
    directed = saltus.run("graph", graph, work=3e6)
    assert directed.score == pytest.approx(nx.community.modularity(graph, directed.answer))
    plain = saltus.run("graph", graph, work=3e6, direction="undirected")
    assert directed.score > nx.community.modularity(graph, plain.answer)
    undirected = nx.MultiGraph(list(graph.edges()))
    assert plain.score == pytest.approx(nx.community.modularity(undirected, plain.answer))


@pytest.mark.parametrize("objective", ["signed", "modularity"])
@pytest.mark.parametrize("budget", [{"work": 1}, {"work": 1e5}, {"samples": 50}])
def test_every_community_is_connected_whatever_the_budget(objective, budget):
    graph, rng = nx.gnm_random_graph(200, 240, seed=0), np.random.default_rng(0)
    for edge in graph.edges if objective == "signed" else ():
        graph.edges[edge]["weight"] = rng.choice([-1, 1])
    result = saltus.run("graph", graph, objective=objective, start="random", **budget)
    assert all(nx.is_connected(graph.subgraph(each)) for each in result.answer)
    inside = sum(graph.subgraph(each).size("weight") for each in result.answer)
    expected = inside if objective == "signed" else nx.community.modularity(graph, result.answer)
    assert result.score == pytest.approx(expected)


def test_a_frame_whose_rows_are_named_as_its_columns_is_a_matrix():
    graph = nx.les_miserables_graph()
    result = saltus.run("graph", nx.to_pandas_adjacency(graph).iloc[::-1], work=1e5)
    assert result.score == pytest.approx(nx.community.modularity(graph, result.answer))


def test_a_search_goes_on_from_an_earlier_output_of_a_smaller_graph(tmp_path):
    edges = [("a", "b"), ("b", "c"), ("a", "c"), ("c", "d"), ("d", "e"), ("e", "f"), ("d", "f")]
    saltus.run("graph", edges).write(earlier := tmp_path / "earlier.csv")
    result = saltus.run("graph", [*edges, ("f", "g")], start=earlier, work=0)
    assert result.answer == [set("abc"), set("def"), {"g"}]
    with pytest.raises(saltus.InputError, match="names no node"):
        saltus.run("graph", [(1, 2)], start=earlier)
