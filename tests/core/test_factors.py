import numpy as np
import pytest

import saltus
import toys

EDGES = np.array([[0, 1], [1, 0], [2, 2], [3, 1], [4, 5], [0, 1]])
SEQUENCE = np.array([0, 0, 0, 1, 1, 2])
TRIPLES = np.array([[0, 1, 2], [3, 3, 4], [5, 0, 5]])


def pair(row, number, left, right, out):
    out.add(left, (number + 1) * (right - 0.3))


def triple(row, factor, values, out):
    out.add(values[0], (factor + 1) * (values[1] + 2.0 * values[2]))


def by_hand(shape, x):
    total = np.zeros(3)
    if shape == "joint":
        for number, (a, b, c) in enumerate(TRIPLES):
            total[x[a]] += (number + 1) * (x[b] + 2 * x[c])
        return total
    chained = [(1, (0, 1)), (2, (1, 2)), (4, (3, 4))]
    for number, (a, b) in enumerate(EDGES) if shape == "pairwise" else chained:
        total[x[a]] += (number + 1) * (x[b] - 0.3)
    return total


def template(shape, compiled):
    function = triple if shape == "joint" else pair
    features = saltus.kernel(function) if compiled else lambda *given: function(*given)
    if shape == "joint":
        return saltus.joint_factors(
            "t", 3, features, joins=lambda r: [(r.cell, c) for c in TRIPLES.T]
        )
    if shape == "chain":
        return saltus.chain_factors(
            "t", 3, features, variables=toys.cells, sequence=lambda _: SEQUENCE
        )
    return saltus.pairwise_factors("t", 3, features, variables=toys.cells, edges=lambda _: EDGES)


@saltus.kernel
def scramble(world, row, move):
    for _ in range(4):
        row.cell[row.cell.draw()] = world.randint(3)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("shape", ["pairwise", "chain", "joint"])
def test_the_change_under_many_writes_equals_a_recount(shape, compiled):
    weights = np.array([1.0, -2.0, 0.5])
    with toys.installed(template(shape, compiled), saltus.Proposer("scramble", [], scramble)):
        problem = toys.problem(np.zeros((6, 3)), t=weights)
        chain, cell = problem.chain(proposers="scramble", learning=True), problem.instance.cell
        for step in range(150):
            before = by_hand(shape, cell.values())
            if chain.propose():
                after = by_hand(shape, cell.values())
                assert problem.features() == pytest.approx(after)
                assert list(chain.feature_delta) == pytest.approx(after - before)
                assert chain.score_delta == pytest.approx((after - before) @ weights)
                chain.accept() if step % 2 else chain.reject()
        assert chain.accepted > 50


def test_neighbours_come_strongest_first():
    edges, strength = [[0, 1], [2, 0], [0, 3]], [1, 3, 2]
    part = saltus.pairwise_factors(
        "t", 3, pair, variables=toys.cells, edges=lambda _: edges, strength=lambda _: strength
    )
    with toys.installed(part):
        cell = toys.problem(np.zeros((5, 3)), t=[0, 0, 0]).instance.cell
    assert [list(cell.neighbours(at)) for at in (0, 2, 4)] == [[2, 3, 1], [0], []]


def test_an_edge_to_a_missing_variable_names_the_template():
    part = saltus.pairwise_factors("t", 3, pair, variables=toys.cells, edges=lambda _: [[0, 9]])
    with toys.installed(part), pytest.raises(saltus.PluginError, match=r"'t'.*outside 0\.\.4"):
        toys.problem(np.zeros((5, 3)), t=[0, 0, 0])


def test_a_wrong_signature_is_told_the_right_one():
    with pytest.raises(TypeError, match=r"\(instance, index, value, out\)"):
        saltus.unary_factors("t", 1, pair, variables=toys.cells)
