import pytest

import saltus
import toys

EDGES = [[0, far] for far in range(1, 14)]  # the strongest first


def outcomes(mapping, reported, arity, cells=5):
    """Return every tuple of arguments that a mapping gives after a move that reports these."""
    seen = set()

    def first(world, row, move):
        row.cell[0] = 1
        for index in reported:
            move.report(row.cell, index)

    parts = (
        saltus.Proposer("first", [], first),
        saltus.Proposer(
            "next", ["cell"] * arity, lambda w, r, move: seen.add(tuple(move.arguments))
        ),
        saltus.pairwise_factors(
            "edges", 1, lambda *_: None, variables=toys.cells, edges=lambda _: EDGES[: cells - 1]
        ),
    )
    with toys.installed(*parts):
        option = saltus.Option("first", mapping, "next")
        chain = toys.problem([[0, 0]] * cells, edges=[0]).chain(proposers=(), options=[option])
        for _ in range(5000 if cells > 5 else 300):
            assert chain.propose()
            chain.reject()
    return seen


@pytest.mark.parametrize(
    ("mapping", "reported", "arity", "expected"),
    [
        ("exact", [2, 0], 2, {(2, 0)}),
        ("exact", [2, 0], 1, set()),
        ("any-one", [0, 3, 3], 1, {(0,), (3,)}),
        ("any-one", [0, 3], 2, set()),
        ("any-two", [0, 3], 2, {(0, 3), (3, 0)}),
        ("any-two", [0], 2, set()),
        ("any-all", [0, 1, 2], 2, {(a, b) for a in (0, 1, 2) for b in (3, 4)}),
        ("any-all", [0, 1, 2, 3, 4], 2, set()),
        ("random-subset", [0, 1], 2, {(0, 1), (1, 0)}),
        ("random-subset", [0, 1], 3, set()),
        ("neighbour", [3], 2, {(3, 0)}),
        ("neighbour", [3], 1, {(0,)}),
    ],
)
def test_a_mapping_gives_exactly_these_arguments(mapping, reported, arity, expected):
    assert outcomes(mapping, reported, arity) == expected


def test_neighbour_follows_the_ten_strongest_factors():
    assert outcomes("neighbour", [0], 2, cells=14) == {(0, far) for far in range(1, 11)}
