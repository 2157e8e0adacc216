import contextlib
import itertools
import math
from typing import NamedTuple

import numpy as np
import pytest

import saltus
from saltus_cp import Expressions, expression_factors
from saltus_cp.search import enumeration

RNG = np.random.default_rng(0)
TABLE, SIZES, PAIR = RNG.random((6, 4)), RNG.integers(1, 9, 6), RNG.integers(0, 9, (4, 4))


@contextlib.contextmanager
def domain(build, *templates, weights=(-1.0,), **more):
    """`build` returns Expressions, or a named tuple that has them as `model`."""
    own = expression_factors("model", expressions=lambda e: getattr(e, "model", e), domain="toy")
    fields = {
        "starts": {"random": lambda each, rng: getattr(each, "model", each).randomise(rng)},
        "structure": "expressions",
        "item": "x",
        "proposers": ["set", "jump", "swap"],
        "weights": weights and {"model": weights} | {each.name: [-1.0] for each in templates},
    }
    names = ["model", *(each.name for each in templates)]
    made = saltus.Domain(
        "toy", "A toy.", build=lambda w, *_: build(w), templates=names, **fields | more
    )
    with saltus.using(made, own, *templates):
        yield "toy"


def six(world, values=4):
    model = Expressions(world, saltus.Variables(world, "x", 6, values=values))
    return model, model.values


def loads(x, amounts=SIZES):
    return np.bincount(x, amounts, 4)


# Each term as it is declared, and as numpy computes it.
TERMS = {
    "sum": (lambda m, x: (2 * x - 1.5).sum(), lambda x: (2 * x - 1.5).sum()),
    "lookup": (lambda m, x: m.look_up(TABLE, np.arange(6), x), lambda x: TABLE[np.arange(6), x]),
    "pairs": (
        lambda m, x: SIZES[1:] * m.look_up(PAIR, x[1:], x[:-1]),
        lambda x: SIZES[1:] * PAIR[x[1:], x[:-1]],
    ),
    "element": (lambda m, x: m.look_up(x[:4] * 3, x[4:]), lambda x: 3 * x[x[4:]]),
    "derived index": (
        lambda m, x: m.look_up(TABLE[:, 0], abs(x[0] - x[1])),
        lambda x: TABLE[abs(x[0] - x[1]), 0],
    ),
    "differences": (lambda m, x: abs(x[:, None] - x), lambda x: abs(x[:, None] - x)),
    "counts": (
        lambda m, x: x.counts(4).excess(1, 2),
        lambda x: abs(loads(x, None) - loads(x, None).clip(1, 2)),
    ),
    "peak": (lambda m, x: x.counts(4, SIZES).max(), lambda x: loads(x).max()),
    "spread": (
        lambda m, x: x.counts(4, SIZES).max() - x.counts(4, SIZES).min(),
        lambda x: np.ptp(loads(x)),
    ),
    "amounts by value": (
        lambda m, x: x.counts(4, TABLE).max(),
        lambda x: loads(x, TABLE[np.arange(6), x]).max(),
    ),
    "minima": (
        lambda m, x: -(x + SIZES).reshape(2, 3).T.min(axis=1),
        lambda x: -(x + SIZES).reshape(2, 3).min(0),
    ),
    "products": (
        lambda m, x: (x[0] - x[1]) * (x[2] + x[3] - 2),
        lambda x: (x[0] - x[1]) * (x[2] + x[3] - 2),
    ),
    "tests": (
        lambda m, x: x[:3].equals(x[3:]) - 2 * x[:3].within(1, 2),
        lambda x: (x[:3] == x[3:]) - 2.0 * np.isin(x[:3], (1, 2)),
    ),
}
PEAKS = {"peak", "spread", "amounts by value", "minima"}  # a jump sees those by their ceilings


def minimising(declare):
    def build(world):
        model, x = six(world)
        model.minimise(declare(model, x))
        return model

    return build


def follow(problem, cost, steps=150, **settings):
    """Hold each move's change, made or undone, against a recomputation that shares no code."""
    chain = problem.chain(**settings)
    for step in range(steps):
        before = cost()
        if chain.propose():
            assert chain.score_delta == pytest.approx(before - cost(), abs=1e-9)
            chain.accept() if step % 3 else chain.reject()
    assert problem.score() == pytest.approx(-cost())


@pytest.mark.parametrize("name", TERMS)
def test_a_term_is_scored_as_numpy_computes_it(name):
    declare, compute = TERMS[name]
    options = [saltus.Option("set", "any-all", "swap", "any-one", "jump", best_prefix=True)]
    with domain(minimising(declare)) as toy:
        problem = saltus.Problem(toy, None)
        x = problem.variables["x"]
        follow(problem, lambda: np.sum(compute(x.values())), options=options)
        assert problem.instance.evaluate(
            declare(problem.instance, problem.instance.values)
        ) == pytest.approx(compute(x.values()))


@pytest.mark.parametrize("name", sorted(TERMS.keys() - PEAKS))
def test_a_jump_goes_to_the_best_other_value(name):
    declare, compute = TERMS[name]
    with domain(minimising(declare)) as toy:
        problem = saltus.Problem(toy, None)
        chain, x = problem.chain(proposers="jump"), problem.variables["x"]
        for _ in range(20):
            before = x.values()
            assert chain.propose()
            (moved,) = np.flatnonzero(before != x.values())
            others = [
                np.where(np.arange(6) == moved, e, before) for e in {0, 1, 2, 3} - {before[moved]}
            ]
            assert np.sum(compute(x.values())) == pytest.approx(
                min(np.sum(compute(e)) for e in others)
            )
            chain.accept()


@pytest.mark.parametrize("search", ["weighting", "anneal"])
@pytest.mark.parametrize("name", TERMS)
def test_the_search_finds_the_optimum_within_limits(monkeypatch, name, search):
    monkeypatch.setattr(enumeration, "MOST_READS", 1e-9)
    declare, compute = TERMS[name]

    def build(world):
        model, x = six(world)
        model.minimise(declare(model, x))
        model.limit("load", x.counts(4, SIZES), 1, 11)
        model.all_different("apart", x[:3])
        return model

    states = map(np.array, itertools.product(range(4), repeat=6))
    fits = (e for e in states if 1 <= loads(e).min() <= loads(e).max() <= 11 and len({*e[:3]}) == 3)
    with domain(build) as toy:
        result = saltus.run(toy, None, search=search, work=5e5)
        assert result.score == pytest.approx(-min(np.sum(compute(each)) for each in fits))


def test_a_permutation_is_kept_by_every_move_and_refused_as_a_start():
    def build(world):
        model, x = six(world, 6)
        model.all_different("order", x)
        model.minimise(abs(x[1:] - x[:-1]) * SIZES[1:])
        return model

    with domain(build, proposers=["set", "jump", "swap", "shift", "mirror"]) as toy:
        problem = saltus.Problem(toy, None)
        follow(problem, lambda: abs(np.diff(problem.variables["x"].values())) @ SIZES[1:], 300)
        with pytest.raises(saltus.InputError, match="permutation"):
            problem.search(start={"x": [0, 0, 1, 2, 3, 4]})


def test_fractions_that_just_fit_are_within_a_limit():
    def build(world):
        model = Expressions(world, saltus.Variables(world, "x", 2, values=2))
        model.limit("room", (model.values * [0.1, 0.2]).sum(), most=0.3)
        model.maximise(model.values)
        return model

    with domain(build) as toy:
        assert saltus.run(toy, None).score == 2


def test_broken_constraints_are_named_in_the_authors_terms():
    def build(world):
        model, x = six(world)
        model.limit(["north", "east", "south", "west"], x.counts(4), least=[0, 0, 7, 0])
        model.limit("low", x.reshape(2, 3), most=[[3, 3, 3], [3, 3, -1]])
        return model

    with domain(build) as toy:
        result = saltus.run(toy, None)
        assert (result.broken, result.broken_constraints) == (2, ["south", "low[1, 2]"])
        with pytest.raises(saltus.InputError, match=r"\(south; low\[1, 2\]\). There is none"):
            _ = result.answer


def test_they_read_the_groups_of_a_partition():
    class Bins(NamedTuple):
        bins: saltus.Partition
        model: Expressions

    def build(world):
        bins = saltus.Partition(world, "x", "bin", 6)
        model = Expressions(world, bins)
        model.minimise(model.values.counts(6, SIZES).excess(most=10))
        return Bins(bins, model)

    more = {"structure": "partition", "group": "bin", "proposers": ["move", "merge", "detach"]}
    with domain(build, starts={"alone": lambda *_: None}, **more) as toy:
        problem = saltus.Problem(toy, None)
        items = problem.variables["x"]
        follow(problem, lambda: (np.bincount(items.values(), SIZES) - 10).clip(0).sum())


def test_they_read_successors_lists_and_positions():
    class Lines(NamedTuple):
        lists: saltus.Lists
        model: Expressions

    def build(world):
        lists = saltus.Lists(world, "x", 6, 2)
        model = Expressions(world, lists)
        number, position = model.places(lists)
        model.minimise(position * SIZES + 10 * number + 0.01 * model.values[:6])
        return Lines(lists, model)

    def cost():
        found = np.c_[np.full(6, 6), np.full(6, 2), np.arange(6)]
        for number, items in enumerate(problem.instance.lists.members()):
            found[items] = np.c_[
                np.arange(len(items)), 0 * items + number, np.r_[items, 6 + number][1:]
            ]
        return found[:, 0] @ SIZES + 10 * found[:, 1].sum() + 0.01 * found[:, 2].sum()

    start = {"halves": lambda each, _: each.lists.assign([[0, 1, 2], [3, 4]])}
    with domain(
        build, starts=start, structure="lists", proposers=["remove", "insert", "reverse"]
    ) as toy:
        problem = saltus.Problem(toy, None)
        follow(problem, cost, 300, options=[saltus.Option("remove", "any-all", "insert")])
        assert problem.search(work=2e5).score == pytest.approx(-cost())


class Mixed(NamedTuple):
    x: saltus.Variables
    model: Expressions
    truth: np.ndarray = np.array([0, 1, 2, 3, 0, 1])


@saltus.kernel
def _wish(instance, index, value, out):
    out.add(0, (value - index % 3) ** 2)


def mixed(world):
    model, x = six(world)
    model.minimise(x.equals(Mixed._field_defaults["truth"]))
    model.minimise(x.equals(3))
    model.limit("few", x.counts(4), most=2)
    return Mixed(model._sources[0][0], model)


def test_they_mix_with_a_template_of_the_authors_own():
    def cost(x):
        return (
            -0.7 * (x == Mixed._field_defaults["truth"]).sum()
            + 2 * (x == 3).sum()
            + ((x - np.arange(6) % 3) ** 2).sum()
        )

    wish = saltus.unary_factors("wish", 1, _wish, variables=lambda each: each.x, domain="toy")
    states = [
        e for e in map(np.array, itertools.product(range(4), repeat=6)) if loads(e, None).max() < 3
    ]
    with domain(mixed, wish, weights=(0.7, -2.0)) as toy:
        result = saltus.run(toy, None)
        assert result.strategy == "weighting" and result.score == pytest.approx(
            -min(map(cost, states))
        )


def test_their_weights_can_be_learned():
    metric = saltus.accuracy_metric(
        "right", variables=lambda e: e.x, truth=lambda e: e.truth, domain="toy"
    )
    start = {"even": lambda each, _: each.x.assign([3, 3, 2, 2, 1, 1])}
    with domain(mixed, starts=start, metric="right") as toy, saltus.using(metric):
        unweighed = saltus.Model(toy, {"toy.model": np.zeros(2)}, ("set", "swap"))
        assert saltus.evaluate(unweighed, None, work=1e4).metrics["right"] < 1
    with domain(mixed, starts=start, metric="right", weights=None) as toy, saltus.using(metric):
        model = saltus.train(toy, None, samples=3000)
        assert model.weights["toy.model"][0] > 0
        assert saltus.evaluate(model, None).metrics["right"] == 1


def test_sampling_gives_the_marginals_of_the_feasible_states():
    def build(world):
        model = Expressions(world, saltus.Variables(world, "x", 3, values=3))
        model.minimise(0.5 * model.values.max())
        model.limit("sum", model.values.sum(), most=3)
        return model

    states = np.array([e for e in itertools.product(range(3), repeat=3) if sum(e) <= 3])
    weights = np.exp(-0.5 * states.max(axis=1))
    with domain(build) as toy:
        found = saltus.sample(toy, None, draws=4000, workers=1).probabilities["x"][0]
    assert found == pytest.approx(np.bincount(states[:, 0], weights) / weights.sum(), abs=0.025)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda m, x: m.look_up(TABLE[0, :3], x), "from 0 to 2"),
        (lambda m, x: m.look_up(TABLE, x), "2 axes"),
        (lambda m, x: m.limit("a", x[0], most=x[1]), "subtract"),
        (lambda m, x: m.limit("a", x, 3, 2), "above"),
        (lambda m, x: x[x[0]], "look_up"),
        (lambda m, x: x[0] == 1, "equals"),
        (lambda m, x: x * math.nan, "finite"),
        (lambda m, x: (0.5 * x).counts(2), "whole"),
        (lambda m, x: m.minimise(x * 1e17), "exactly only"),
    ],
)
def test_a_mistake_in_a_declaration_is_explained(mistake, words):
    with pytest.raises((TypeError, ValueError, OverflowError), match=words):
        mistake(*six(saltus.World()))


def test_a_weight_of_minus_infinity_makes_a_cost_a_constraint():
    def build(world):
        model, x = six(world)
        model.minimise(x.counts(4).excess(most=2))
        model.minimise(x)
        return model

    with domain(build, weights=(-math.inf, -1.0)) as toy:
        assert saltus.run(toy, None).score == -(0 + 0 + 1 + 1 + 2 + 2)
