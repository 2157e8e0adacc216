"""Each check has a faulty plugin here that fails it."""

import random
import types

import attrs
import numpy as np
import pytest

import saltus
import saltus_devkit
import toys
from saltus import FactorTemplate, Learner, Mapping, Metric, Proposer
from saltus_devkit.checks import strategies
from saltus_routing import examples, objective


def silent(world, row, move):
    row.cell[move.arguments[0]] = world.randint(3)


def assigns(world, row, move):
    row.cell.assign([world.randint(3) for _ in range(len(row.cell))])


def scribbles(world, row, move):
    toys.redraw(world, row, move)
    row.worth[0] += 1


def unseeded(world, row, move):
    row.cell[move.arguments[0]] = random.randrange(3)
    move.report(row.cell, move.arguments[0])


def lopsided(world, row, move):
    row.cell[move.arguments[0]] = min(world.randint(5), 2)
    move.report(row.cell, move.arguments[0])


def total(world, row, out):
    out.add(0, float(row.cell.values().sum()))


def change(world, row, out):
    for index in row.cell.changed():
        out.add(0, row.cell[index] - row.cell.before(index))


def forgets_before(world, row, out):
    for index in row.cell.changed():
        out.add(0, row.cell[index])


def any_cell(world, row, link):
    link.arguments[0] = row.cell.draw()
    return True


def unseeded_cell(world, row, link):
    link.arguments[0] = random.randrange(len(row.cell))
    return True


def backwards(training):
    return -np.ones(len(training.chain.weights))


def proposer(function, **more):
    return Proposer("faulty", ["cell"], function, domain="row", **more)


def nan_features(row, index, value, out):
    out.add(0, float("nan") if value == 2 else 1.0)


def lopsided_gains(row, weights):
    scopes = np.arange(len(row.cell))[:, None]
    return saltus.FactorTables(
        row.cell, scopes, np.tile([0.0, 1.0, 3.0], (len(scopes), 1)) * weights
    )


FAULTS = [
    (
        FactorTemplate("faulty", 1, total, change, gains=lopsided_gains, domain="row"),
        "gains-are-right",
        "gains and its features differ",
    ),
    (proposer(silent), "reports-changes", "Call move.report"),
    (proposer(assigns), "writes-through-the-journal", "bypassed the journal"),
    (proposer(scribbles), "writes-through-the-journal", "IntCache"),
    (proposer(unseeded), "follows-the-seed", "world.randint"),
    (proposer(lopsided, exact=True), "has-the-right-ratio", "Set move.log_q_ratio"),
    (
        FactorTemplate("faulty", 1, total, forgets_before, domain="row"),
        "feature-change-is-right",
        "before()",
    ),
    (
        FactorTemplate("faulty", 1, total, change, score_delta=lambda *_: 1.0, domain="row"),
        "score-change-is-right",
        "recomputation gives",
    ),
    (
        saltus.unary_factors("faulty", 1, nan_features, variables=toys.cells, domain="row"),
        "score-change-is-right",
        "0/0",
    ),
    (
        Metric("faulty", lambda w, row: row.cell.values().sum(), lambda *_: 0.0, domain="row"),
        "metric-change-is-right",
        "recomputation gives",
    ),
    (
        Mapping("faulty", any_cell, lambda w, r, link: link.was_changed(0), domain="row"),
        "explains-its-choices",
        "Make explain return",
    ),
    (Mapping("faulty", unseeded_cell, lambda *_: 1, domain="row"), "follows-the-seed", "world"),
    (Learner("faulty", backwards), "learns-a-separable-case", "chain.feature_delta"),
    (Learner("faulty", lambda _: [1, random.random()]), "follows-the-seed", "chain.world"),
]


def failures(name):
    return {
        each.check: each.message for each in saltus_devkit.check(name) if each.status == "failed"
    }


@pytest.mark.parametrize(("part", "check", "fix"), FAULTS, ids=[each[1] for each in FAULTS])
def test_a_faulty_part_fails_its_check_and_is_told_the_fix(part, check, fix):
    with toys.installed(part):
        assert fix in failures("faulty")[check]


def test_proposers_that_only_go_one_way_are_caught():
    with toys.installed(proposers=["increment"]):
        assert "Add a proposer" in failures("row")["reaches-every-state"]


def test_a_start_that_ignores_the_seed_is_caught():
    starts = {"random": lambda row, _: row.cell.assign(random.choices(range(3), k=len(row.cell)))}
    with toys.installed(starts=starts):
        assert "generator" in failures("row")["starts-follow-the-seed"]


def test_a_writer_that_writes_nothing_is_caught():
    with toys.installed(write=lambda *_: None):
        assert "trains-saves-and-writes" in failures("row")


@pytest.mark.parametrize(
    ("given", "check", "fix"),
    [
        ({"like": "code", "normalise": len}, "normalises-any-cell", "Return a string"),
        ({"like": "cipher"}, "is-like-a-known-kind", "Choose from"),
    ],
)
def test_a_faulty_kind_of_column_is_told_the_fix(given, check, fix):
    with saltus.using(saltus.ColumnKind("faulty", header="^imo$", domain="coref", **given)):
        assert fix in failures("faulty")[check]


def test_the_pytest_helper_raises_for_faults_only():
    with toys.installed():
        saltus_devkit.assert_conforms("row")
    with toys.installed(proposer(silent)), pytest.raises(AssertionError, match="did not report"):
        saltus_devkit.assert_conforms("faulty")


def test_all_our_own_plugins_pass_every_check(cli):
    status, out, _ = cli("plugins check saltus")
    assert status == 0 and out.splitlines()[-1].endswith(" passed, 0 failed, 6 skipped")
    skipped = {line.split("'")[1] for line in out.splitlines() if line.startswith("skipped")}
    # The next test gives `open-end` a domain, and those of location-routing try `members`.
    assert skipped == {"routing.open-end", "routing.members", "cp.members"}
    assert "'routing.travel', score-change-is-right: scored before the move" in out


def statuses(name):
    return {each.status for each in saltus_devkit.check(name)}


def test_the_mapping_for_tours_passes_on_a_tour():
    routing = next(e.part for e in saltus.installed() if (e.kind, e.name) == ("domain", "routing"))
    ring = saltus.Domain(
        "ring",
        "",
        build=lambda world, stops, _: objective.make_routes(world, stops, None),
        starts={"random": routing.starts["random"]},
        structure="lists",
        item="stop",
        proposers=["reverse"],
        templates=[],
        weights={},
        example=lambda size, rng: (examples.tour(size, rng), {}),
    )
    with saltus.using(ring):
        assert statuses("ring.open-end") == {"passed"}


def test_the_structure_of_plain_variables_passes_and_a_faulty_one_does_not():
    coins = attrs.evolve(strategies.COINS, example=lambda size, rng: (size, {}))
    with saltus.using(coins, strategies.LEAN):
        assert statuses("variables") == {"passed"}

    def silently(world, coins, move):
        coins[move.arguments[0]] = 1 - coins[move.arguments[0]]

    faulty = saltus.Structure("faulty", saltus.Variables, [Proposer("set", ["item"], silently)])
    with saltus.using(attrs.evolve(coins, structure="faulty"), strategies.LEAN, faulty):
        assert "Call move.report" in failures("faulty")["parts-keep-their-contracts"]


def overrunning(search):
    return lambda: search.loop(search.steps).run(5 * search.budget.likely_work())


def boasting(search):
    state = search.present()
    return lambda: search.offer(saltus.State(state.score + 1, 0, state.cells))


def erratic(search):
    return lambda: search.loop(search.steps).run(random.uniform(1e3, 1e5))


@pytest.mark.parametrize(
    ("plan", "check", "fix"),
    [
        (overrunning, "keeps-the-budget", "search.budget.spent()"),
        (boasting, "offers-true-states", "search.present()"),
        (erratic, "follows-the-seed", "search.world"),
    ],
)
def test_a_faulty_strategy_fails_its_check(plan, check, fix):
    with saltus.using(saltus.Strategy("faulty", plan, rank=-1, domain="graph")):
        assert fix in failures("faulty")[check]


def test_a_sampler_with_wrong_marginals_fails_its_check():
    def plan(sampling):
        fair = {"coin": np.full((4, 2), 0.5)}
        return lambda: types.SimpleNamespace(probabilities=fair, warnings=())

    with saltus.using(saltus.Strategy("faulty", plan, rank=-1, samples=True)):
        assert "Metropolis-Hastings" in failures("faulty")["draws-the-right-marginals"]


def test_an_unknown_name_is_bad_input(cli):
    status, _, err = cli("plugins check corref")
    assert status == 2 and "Did you mean 'coref'" in err


def test_a_right_ratio_passes_when_the_domain_has_several_starts():
    starts = {str(value): lambda row, _, value=value: row.cell.assign(value) for value in range(3)}
    with toys.installed(starts=starts):
        assert failures("redraw") == {}
