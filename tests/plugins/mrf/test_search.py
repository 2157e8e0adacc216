"""The best state of a factor graph, against enumeration and the Viterbi recursion."""

import itertools

import numpy as np
import pytest

import saltus
from saltus import Agenda, Option
from saltus.search.budgeted import BudgetedSearch
from saltus.search.settings import search_settings
from saltus_mrf import examples
from saltus_mrf.tables import Block, Tables
from saltus_strategies.recombination.crossover import Crossover


def tables(sizes, factors, evidence=()):
    observed = np.full(len(sizes), -1, np.int32)
    for variable, value in dict(evidence).items():
        observed[variable] = value
    blocks = [Block(np.array([scope], np.int32), np.array([table])) for scope, table in factors]
    return Tables(range(len(sizes)), np.array(sizes, np.int32), blocks, observed)


def random_model(seed, sizes, zeros=0.0):
    """Zeros spare one hidden state, which the evidence agrees with."""
    rng, sizes = np.random.default_rng(seed), np.array(sizes)
    hidden, factors = rng.integers(sizes), []
    for arity in (1, 2, 2, 3, 2, 4, 2, 1, 3, 2):
        scope = rng.choice(len(sizes), arity, replace=False)
        table = rng.normal(0, 2, sizes[scope])
        table[rng.random(table.shape) < zeros] = -np.inf
        table[tuple(hidden[scope])] = rng.normal()
        factors.append((scope, table))
    return tables(sizes, factors, {0: hidden[0]})


def score(model, state):
    state = np.asarray(state)
    if ((model.evidence >= 0) & (model.evidence != state)).any():
        return -np.inf
    factors = (each for block in model.blocks for each in zip(*block, strict=True))
    return sum(table[tuple(state[scope])] for scope, table in factors)


def optimum(model):
    return max(score(model, state) for state in itertools.product(*map(range, model.sizes)))


SIZES = {"binary": [2] * 9, "ragged": [3, 2, 1, 5, 2, 4, 3]}


@pytest.mark.parametrize("options", [None, ()], ids=["shipped", "none"])
@pytest.mark.parametrize("zeros", [0, 0.4])
@pytest.mark.parametrize("sizes", SIZES)
def test_it_finds_the_enumerated_optimum(sizes, zeros, options):
    for seed in range(3):
        model = random_model(seed, SIZES[sizes], zeros)
        result = saltus.run("mrf", model, options=options, work=1e5)
        assert result.score == pytest.approx(optimum(model))
        assert result.score == pytest.approx(score(model, result.values["variable"]))


def crossed(model, mine, theirs):
    """Return the state that a crossover makes, and the gain that it reports."""
    problem = saltus.Problem("mrf", model)
    search, variables = (
        BudgetedSearch(problem, search_settings({})).search,
        problem.instance.variables,
    )
    variables.assign(theirs)
    other = search.present()
    variables.assign(mine)
    search.restore(search.present())
    gain = Crossover(search.rater("set")).take_from(other)
    return variables.values(), gain


def two_states(model, seed):
    drawn = np.random.default_rng(seed).integers(model.sizes, size=(2, len(model.sizes)))
    return np.where(model.evidence < 0, drawn, model.evidence)


@pytest.mark.parametrize("sizes", SIZES)
def test_a_crossover_is_the_best_mixture_of_two_states(sizes):
    for seed in range(8):
        mine, theirs = two_states(model := random_model(seed, SIZES[sizes]), seed)
        state, gain = crossed(model, mine, theirs)
        best = max(
            score(model, each)
            for each in itertools.product(*map(set, zip(mine, theirs, strict=True)))
        )
        assert score(model, state) == pytest.approx(best)
        assert gain == pytest.approx(best - score(model, mine))


def test_a_crossover_of_opposite_states_of_a_chain_is_its_viterbi_path():
    links, best = np.random.default_rng(0).normal(size=(299, 2, 2)), np.zeros(2)
    for link in links:
        best = (best[:, None] + link).max(axis=0)
    model = tables([2] * 300, [([at, at + 1], link) for at, link in enumerate(links)])
    assert score(model, crossed(model, 0, 1)[0]) == pytest.approx(best.max())


@pytest.mark.parametrize(("size", "degree"), [(200, 150), (20_000, 6)], ids=["dense", "large"])
def test_a_crossover_that_cannot_be_exact_still_beats_both_states(size, degree):
    model = examples.random_cut(size, np.random.default_rng(0), degree)
    mine = two_states(model, 0)[0]
    state, gain = crossed(model, mine, 1 - mine)  # the same cut
    assert gain == pytest.approx(score(model, state) - score(model, mine)) and gain > size / 20


def test_hubs_that_no_descent_can_turn_are_turned():
    """Three hubs are all repelled by 300 leaves, and a little by each other."""
    pairs = [*itertools.product(range(3), range(3, 303)), *itertools.combinations(range(3), 2)]
    model = tables([2] * 303, [(pair, 1 - np.eye(2)) for pair in pairs])
    problem = saltus.Problem("mrf", model)
    assert [problem.search(work=1e6, seed=seed).score for seed in range(4)] == [900] * 4


def test_a_pedigree_is_made_feasible_and_the_same_seed_gives_the_same_state_again():
    problem = saltus.Problem("mrf", examples.pedigree(200, np.random.default_rng(0)))
    first, second = (problem.search(work=1e6) for _ in range(2))
    assert first.broken == 0 and first.score == second.score
    assert first.score == pytest.approx(score(problem.instance.tables, first.values["variable"]))


def test_scaling_the_tables_changes_nothing():
    model = examples.potts(60, np.random.default_rng(0))
    scaled = [Block(scopes, scores * 2.0**-30) for scopes, scores in model.blocks]
    both = model, Tables(model.names, model.sizes, scaled, model.evidence)
    first, second = (saltus.run("mrf", each, work=2e5).values["variable"] for each in both)
    assert (first == second).all()


@pytest.mark.parametrize("evidence", [{}, {0: 1}, {0: 1, 1: 0}])
def test_a_model_with_nothing_to_choose_has_its_one_score(evidence):
    model = tables([2 if evidence else 1] * 2, [], evidence)
    result = saltus.run("mrf", model, work=1e4)
    assert result.score == 0 and all(result.answer[k] == v for k, v in evidence.items())


def test_evidence_that_a_factor_rules_out_is_refused_before_any_search():
    model = tables([2, 2], [([0, 1], [[0, 0], [-np.inf, -np.inf]])], {0: 1})
    with pytest.raises(saltus.InputError, match=r"evidence is impossible.*\(0, 1\)"):
        saltus.run("mrf", model)


def test_an_easy_template_gets_a_gain_table_where_the_sizes_differ():
    model = random_model(0, SIZES["ragged"])
    extra = saltus.pairwise_factors(
        "apart",
        1,
        lambda field, edge, left, right, out: out.add(0, abs(left - right)),
        variables=lambda field: field.variables,
        edges=lambda field: [(1, 3), (3, 5), (5, 6)],
        domain="mrf",
    )
    weights = {"mrf.tables": np.ones(1), "mrf.apart": np.ones(1)}
    with saltus.using(extra):
        result = saltus.run(saltus.Model("mrf", weights, ("set",)), model, work=1e5)
    states = itertools.product(*map(range, model.sizes))
    best = max(score(model, x) + abs(np.diff(np.take(x, [1, 3, 5, 6]))).sum() for x in states)
    assert result.score == pytest.approx(best) and result.calls < 1.2 * result.accepted


@pytest.mark.parametrize(
    ("source", "target", "given", "rebuilt"),
    [("graph", "mrf", "move", "set"), ("mrf", "graph", "set", "move")],
)
def test_a_loop_carries_over_to_the_move_that_is_akin(tmp_path, source, target, given, rebuilt):
    options = [Option(given, Agenda("follow", 9), given), Option(given, "any-one", given)]
    saltus.save_options(path := tmp_path / "o.json", options, source)
    assert saltus.load_options(path, target) == [Option(rebuilt, Agenda("follow", 9), rebuilt)]
