import itertools
import math
import subprocess
import sys

import cpmpy as cp
import numpy as np
import pytest
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.globalfunctions import FloatSum
from cpmpy.solvers.solver_interface import ExitStatus

import random_models
import saltus
from saltus_cp import CPM_saltus
from saltus_cp.search import enumeration


@pytest.fixture
def searching(monkeypatch):
    """These models are so small that they would be enumerated."""
    monkeypatch.setattr(enumeration, "MOST_READS", 1e-9)


def check(model, work):
    solver = CPM_saltus(model)
    found, status = solver.solve(work=work), solver.status().exitstatus
    reached = random_models.worth(model) if found else None
    assert not found or all(each.lb <= each.value() <= each.ub for each in solver.user_vars)
    best = random_models.optimum(model)
    assert found == (best is not None) and reached == best, model
    assert solver.objective_value() == (best if model.has_objective() else None), model
    assert (status in (ExitStatus.FEASIBLE, ExitStatus.OPTIMAL)) == found
    return status


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_models_get_the_answer_that_enumeration_gives(first):
    seen = {check(random_models.Maker(seed).model(), 3e5) for seed in range(first, first + 50)}
    assert {ExitStatus.OPTIMAL, ExitStatus.UNSATISFIABLE} <= seen


@pytest.mark.parametrize("first", range(200, 320, 40))
def test_so_does_the_search_alone(searching, first):
    for seed in range(first, first + 40):
        check(random_models.Maker(seed).model(), 2e5)


@pytest.mark.parametrize("seed", range(400, 440))
def test_a_moves_change_is_the_difference_of_two_whole_scores(seed):
    problem = saltus.Problem("cp", random_models.Maker(seed).model())
    chain = problem.chain(seed=seed)
    for step in range(40):
        before = problem.score()
        if chain.propose():
            if (after := problem.score()) > -math.inf < before:
                assert chain.score_delta == pytest.approx(after - before)
            chain.accept() if before == -math.inf or (
                step % 3 and after > -math.inf
            ) else chain.reject()


def assignment(seed, agents=3, jobs=8):
    rng = np.random.default_rng(seed)
    cost, size = rng.integers(1, 30, (2, agents, jobs))
    given = cp.boolvar(shape=cost.shape, name="given")
    fits = [cp.sum(given[at] * size[at]) <= int(size[at].sum() / agents) for at in range(agents)]
    model = cp.Model([cp.sum(each) == 1 for each in given.T], fits, minimize=cp.sum(given * cost))
    return model, given


def exact(model):
    solver = cp.SolverLookup.get("ortools", model)
    assert solver.solve(num_workers=1) and solver.status().exitstatus == ExitStatus.OPTIMAL
    return solver.objective_value()


@pytest.mark.parametrize("seed", range(6))
def test_the_multipliers_bound_never_passes_the_optimum_and_comes_near_it(searching, seed):
    model, _ = assignment(seed, 4, 24)
    solver, best = CPM_saltus(model), exact(model)
    assert solver.solve(work=3e6) and solver.objective_value() == best
    assert 0.93 * best <= -solver.result.bound <= best
    assert (solver.status().exitstatus == ExitStatus.OPTIMAL) == (-solver.result.bound == best)


def test_constraints_that_define_structures_leave_no_rows():
    order, following = cp.intvar(1, 5, shape=5), cp.intvar(0, 4, shape=5)
    flags, total = cp.boolvar(shape=4), cp.intvar(0, 100)
    model = cp.Model(cp.AllDifferent(order), cp.Circuit(following), cp.sum(flags) == 1)
    native = CPM_saltus(model.add(total == order[0] + following[1])).native_model
    assert (len(native.program.rows), len(native.free), len(native.circuit)) == (0, 6, 5)


def test_a_bound_on_many_others_becomes_their_maximum():
    x, span = cp.intvar(0, 500, shape=6), cp.intvar(0, 1000)
    solver = CPM_saltus(cp.Model(span >= x + 5, cp.AllDifferent(x), minimize=span))
    assert solver.native_model.wiring.peaks == 1
    assert solver.solve(work=1e6) and span.value() == solver.objective_value() == 10


def test_a_maximum_as_the_objective_is_no_plateau():
    """Of 300 variables at the top, each must come down before the objective changes at all."""
    colour, rng = cp.intvar(1, 40, shape=300), np.random.default_rng(0)
    edges = [(a, b) for a, b in rng.integers(300, size=(2500, 2)) if a % 4 != b % 4]
    solver = CPM_saltus(
        cp.Model([colour[a] != colour[b] for a, b in edges], minimize=cp.max(colour))
    )
    assert solver.solve(work=1e7) and solver.objective_value() == 4


@pytest.mark.parametrize("top", [10**6, 10**9, 10**11])
def test_a_wide_variable_jumps_to_its_best_value(top):
    x, y = cp.intvar(-top, top, shape=2)
    a, b = top // 7, top // 3
    solver = CPM_saltus(cp.Model(3 * x >= 3 * a - 1, y <= b, minimize=abs(x) + 2 * abs(y - b - 5)))
    assert solver.solve(work=2e6) and (x.value(), y.value()) == (a, b)


def test_a_circuit_finds_the_shortest_tour_and_heeds_a_side_constraint():
    cost = np.random.default_rng(0).integers(-20, 99, (8, 8))
    following = cp.intvar(0, 7, shape=8)
    length = cp.sum([cp.cpm_array(row)[e] for row, e in zip(cost, following, strict=True)]) + 7
    solver = CPM_saltus(cp.Model(cp.Circuit(following), minimize=length))
    tours = [(0, *each) for each in itertools.permutations(range(1, 8))]
    for allowed in (tours, [each for each in tours if each[1] > 5]):
        assert solver.solve(work=5e5)
        best = min(cost[each, np.roll(each, -1)].sum() for each in allowed) + 7
        assert solver.objective_value() == length.value() == -solver.result.score == best
        solver += following[0] > 5


def test_an_expression_that_could_overflow_is_refused():
    x = cp.intvar(0, 10**9, shape=3)
    for model in (cp.Model(x[0] * x[1] * x[2] == 5), cp.Model(maximize=cp.sum(x * 10**10))):
        with pytest.raises(NotSupportedError, match="exactly only up to"):
            CPM_saltus(model)


def test_sums_beyond_32_bits_are_exact():
    x = cp.boolvar(shape=30)
    weights = 10**12 + 2 ** np.arange(30)
    solver = CPM_saltus(
        cp.Model(cp.sum(x * weights) <= 10**13 + 2**40 // 3, maximize=cp.sum(x * weights))
    )
    assert solver.solve(work=2e6) and solver.objective_value() == int(weights[-10:].sum())


def test_a_float_objective_is_taken():
    x, solver = cp.intvar(0, 3, shape=2), CPM_saltus()
    solver += x[0] + x[1] <= 4
    solver.maximize(FloatSum([0.5, 0.25], x, 1))
    assert solver.solve() and solver.objective_value() == 2.75


def test_without_a_solution_it_names_what_is_broken_and_claims_no_proof():
    hole = cp.intvar(0, 28, shape=30, name="hole")
    apart = cp.AllDifferent(hole)
    solver = CPM_saltus(cp.Model(apart, hole[0] < hole[1]))
    assert not solver.solve(work=2e5) and solver.status().exitstatus == ExitStatus.UNKNOWN
    assert [each is apart for each in solver.broken_constraints] == [True]
    assert hole[0].value() is None and solver.objective_value() is None


def test_a_constraint_that_no_value_meets_is_a_proof():
    x = cp.intvar(0, 100, shape=50)
    solver = CPM_saltus(cp.Model(cp.sum(x) > 5000))
    assert not solver.solve() and solver.status().exitstatus == ExitStatus.UNSATISFIABLE


def test_added_constraints_and_a_new_objective_are_heeded():
    x = cp.intvar(0, 9, shape=3)
    solver = CPM_saltus(cp.Model(cp.AllDifferent(x), maximize=cp.sum(x)))
    assert solver.solve() and solver.objective_value() == 24
    solver += [x <= 5, x[0] + (y := cp.intvar(2, 9)) == 3]
    solver.minimize(y - x[1])
    assert solver.solve() and (solver.objective_value(), x[0].value()) == (-3, 1)


def test_a_hint_is_the_start_and_is_never_lost():
    model, given = assignment(0, 4, 24)
    best, hint = exact(model), given.value()
    solver = CPM_saltus(model)
    solver.solution_hint(given, hint)
    for work in (0, 2e4):
        assert solver.solve(work=work) and solver.objective_value() == best


def test_a_hint_reaches_permutations_and_circuits():
    order, following = cp.intvar(1, 9, shape=9), cp.intvar(0, 5, shape=6)
    solver = CPM_saltus(cp.Model(cp.AllDifferent(order), cp.Circuit(following)))
    hint = [4, 2, 9, 1, 3, 8, 7, 5, 6], [3, 0, 5, 2, 1, 4]
    solver.solution_hint([order, following], hint)
    assert solver.solve(work=0) and (order.value().tolist(), following.value().tolist()) == hint


@pytest.mark.parametrize("workers", [1, 2])
def test_the_callback_sees_each_better_solution_and_changes_nothing(workers):
    rng, take = np.random.default_rng(0), cp.boolvar(shape=200)
    weights = rng.integers(1, 1000, (5, 200))
    fits = [cp.sum(take * each) <= int(each.sum() // 4) for each in weights]
    model = cp.Model(
        fits, minimize=-cp.sum(take * (weights.sum(axis=0) + rng.integers(999, size=200)))
    )
    solver, seen = CPM_saltus(model), []
    solver.solve(work=2e6, workers=workers, display=lambda: seen.append(random_models.worth(model)))
    assert len(seen) > 1 and seen == sorted(set(seen), reverse=True)
    assert seen[-1] == solver.objective_value()
    assert solver.solve(work=2e6, workers=workers) and solver.objective_value() == seen[-1]


def test_a_seed_fixes_the_result():
    x = cp.intvar(0, 29, shape=30)
    model = cp.Model([cp.AllDifferent(x + k * np.arange(30)) for k in (0, 1, -1)])
    boards = [CPM_saltus(model).solve(seed=seed) and x.value().tolist() for seed in (1, 1, 2)]
    assert boards[0] == boards[1] != boards[2] and random_models.worth(model) == 0


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda solver: solver.solveAll(), "solveAll"),
        (lambda solver: solver.solve(assumptions=[]), "assumptions"),
        (lambda solver: solver.get_core(), "core"),
        (lambda solver: solver.add(cp.DirectConstraint("AddFoo", ())), "AddFoo"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(call, name):
    with pytest.raises(NotSupportedError, match=name):
        call(CPM_saltus(cp.Model(cp.boolvar())))


def test_a_model_with_nothing_to_decide_is_solved():
    assert CPM_saltus(cp.Model()).solve() and not CPM_saltus(cp.Model(False)).solve()
    with pytest.raises(ValueError, match="time limit"):
        CPM_saltus().solve(time_limit=0)


def test_it_can_be_registered_with_cpmpy():
    class Lookup(cp.SolverLookup):
        @classmethod
        def base_solvers(cls):
            return [("saltus", CPM_saltus)]

    x = cp.intvar(0, 5)
    assert Lookup.get("saltus", cp.Model(x > 4)).solve(time_limit=0.5) and x.value() == 5


def test_race_and_discover_take_a_model():
    model, _ = assignment(2, 5, 30)
    race = saltus.race("cp", model, {"option": {}, "none": {"options": "none"}}, seeds=2, work=2e5)
    assert [row["infeasible"] for row in race.table] == [0, 0]
    found = saltus.discover("cp", model, runs=2, rounds=1, work=2e4)
    assert found.candidates


def test_without_cpmpy_the_extra_is_named():
    code = "import sys; sys.modules['cpmpy'] = None; from saltus_cp import Expressions, CPM_saltus"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "saltus[cp]" in done.stderr


def test_multipliers_prove_that_linear_limits_contradict_each_other():
    x = cp.boolvar(shape=100)
    solver = CPM_saltus(
        cp.Model(cp.sum(x) >= 60, cp.sum(x[:50]) <= 25, cp.sum(x[50:]) <= 25, minimize=cp.sum(x))
    )
    assert not solver.solve() and solver.status().exitstatus == ExitStatus.UNSATISFIABLE


def test_sampling_is_refused():
    with pytest.raises(saltus.InputError, match="cannot be sampled"):
        saltus.sample("cp", assignment(0)[0])


def test_too_many_values_to_tell_apart_are_refused():
    x = cp.intvar(0, 9999, shape=5000)
    with pytest.raises(NotSupportedError, match="the limit is"):
        CPM_saltus(cp.Model(cp.AllDifferent(x)))
