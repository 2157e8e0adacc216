import attrs
import numpy as np
import pytest

import saltus
import toys
from reference import PRIMITIVES

TABLE = np.random.default_rng(0).normal(size=(30, 4))


@pytest.fixture(autouse=True)
def row():
    with toys.installed():
        yield


@pytest.mark.parametrize("search", ["metropolis", "greedy"])
def test_a_search_converges_on_the_best_state(search):
    result = toys.problem(TABLE).search(search=search, temperature=0)
    assert result.values["cell"].tolist() == TABLE.argmax(axis=1).tolist()
    assert result.gain == pytest.approx((TABLE.max(axis=1) - TABLE[:, 0]).sum())


def test_a_long_search_ends_once_its_gains_dwindle(monkeypatch):
    """Each cell has one great gain, and then thousands of near ties that renew the patience."""
    table = np.random.default_rng(0).random((40, 20_000)) / 100
    table[:, 1:] += 10
    problem, cap = toys.problem(table), 600_000
    given = {"temperature": 0, "max_samples": cap}
    assert problem.search(**given | {"max_samples": 100_000}).samples == 100_000  # not long yet
    monkeypatch.setattr("saltus.search.steady.LONG_WORK", 0)
    result = problem.search(**given)
    assert result.samples == 8 * 5000
    assert result.gain == pytest.approx((table.max(axis=1) - table[:, 0]).sum(), rel=1e-4)


def test_clearing_a_random_start_away_does_not_make_later_gains_look_small(monkeypatch):
    """Each cell leaves its start at once, and then needs about 20,000 tries for its best value."""
    table = np.zeros((40, 20_000))
    table[:, 0], table[:, 1:] = -1000, np.linspace(0, 1, 19_999) ** 5000
    monkeypatch.setattr("saltus.search.steady.LONG_WORK", 0)
    starts = dict.fromkeys(("zeros", "random"), lambda row, rng: row.cell.assign(0))
    monkeypatch.setattr(problem := toys.problem(table), "domain", toys.domain(starts=starts))
    cut, whole = (problem.search(temperature=0, start=each) for each in starts)
    assert cut.samples == 8 * 5000 < whole.samples
    assert whole.score > 2 * cut.score


@pytest.mark.parametrize("search", ["metropolis", "greedy"])
@pytest.mark.parametrize("samples", [0, 1, 1003, 50_000])
def test_samples_is_exact(search, samples):
    assert toys.problem(TABLE).search(samples=samples, search=search).samples == samples


def test_a_longer_run_begins_as_the_shorter_one_does():
    problem = toys.problem(TABLE / 20)
    short, long = (problem.search(samples=n, trace=True).trace["score"] for n in (500, 5000))
    assert len(long) > len(short) > 20
    assert np.array_equal(long[: len(short)], short)


def test_the_best_state_is_kept_though_the_chain_wanders_off():
    problem = toys.problem(TABLE)
    result = problem.search(samples=3000, temperature=5.0, trace=True)
    assert result.trace["score"][-1] < result.trace["score"].max()
    assert problem.score() - TABLE[:, 0].sum() == pytest.approx(result.trace["score"].max())


def test_until_stops_at_the_first_state_that_is_good_enough():
    problem = toys.problem(TABLE)
    result = problem.search(until=0.8, trace=True)
    assert result.reached and result.samples == result.trace["samples"][-1]
    assert result.trace["metric"][-2] < 0.8 <= problem.measure()


def test_plain_and_compiled_parts_mix_and_give_the_same_result():
    plain = [
        saltus.Proposer("plain", ["cell"], lambda *given: toys.redraw(*given)),
        saltus.unary_factors("slow", 1, lambda *given: toys.worth(*given), variables=toys.cells),
    ]
    with saltus.using(*plain):
        traces = [
            toys.problem(TABLE, **{template: [1]})
            .search(proposers=[proposer, "increment"], samples=2000, temperature=1.0, trace=True)
            .trace["score"]
            for template in ("worth", "slow")
            for proposer in ("redraw", "plain")
        ]
    assert all(np.array_equal(each, traces[0]) for each in traces)


def raises(world, row, move):
    row.cell[0] = 3
    raise ValueError("no luck")


def overruns(world, row, move):
    for step in range(1000):
        row.cell[step % 30] = 1 + step % 3
    row.cell[0] = int(row.worth[30, 0])


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("fault", "error"), [(raises, "ValueError"), (overruns, "IndexError")])
@pytest.mark.parametrize("driver", ["search", "option", "chain"])
def test_a_fault_names_its_proposer_and_leaves_the_world_whole(fault, error, compiled, driver):
    function = saltus.kernel(fault) if compiled else lambda *given: fault(*given)
    problem = toys.problem(TABLE)
    with saltus.using(saltus.Proposer("faulty", ["cell"], function, domain="row")):
        option = saltus.Option("increment", "any-one", "faulty", best_prefix=True)
        with pytest.raises(saltus.PluginError, match=f"proposer 'row.faulty' failed with {error}"):
            if driver == "chain":
                problem.chain(proposers="faulty").propose()
            elif driver == "option":
                problem.search(proposers=(), options=[option])
            else:
                problem.search(proposers="faulty")
    assert not problem.instance.cell.values().any()
    assert problem.search(start="current").gain > 0


def test_a_nan_score_names_its_template():
    with pytest.raises(saltus.PluginError, match=r"template 'row\.worth' gave a NaN"):
        toys.problem([[0, np.nan]]).search()


def test_impossible_states_are_left_and_never_entered():
    result = toys.problem([[-np.inf, 1, 2], [0, -np.inf, -1]]).search()
    assert result.values["cell"].tolist() == [2, 0]


def test_a_domain_may_bring_a_search_of_its_own():
    def decode(world, row):
        row.cell.assign(row.worth.argmax(axis=1))

    with saltus.using(saltus.Domain("own", "", **own_fields(decode))):
        result = saltus.run(saltus.Model("own", {}, (), search="argmax"), TABLE)
    assert result.values["cell"].tolist() == TABLE.argmax(axis=1).tolist()


def own_fields(decode):
    base = toys.domain()
    names = ("read", "build", "write", "starts", "proposers", "templates", "metric")
    return {name: getattr(base, name) for name in names} | {"searches": {"argmax": decode}}


@pytest.mark.parametrize("mix", ["uniform", "learned"])
def test_a_seed_fixes_the_result(model, unseen, mix):
    problem = saltus.Problem(model, unseen)
    runs = [problem.search(seed=seed, mix=mix, start="random", samples=300) for seed in (1, 2, 1)]
    first, other, again = ((run.calls, run.values["mention"].tolist()) for run in runs)
    assert first == again != other


def test_the_learned_mix_makes_big_moves_early_and_small_ones_late(model, unseen):
    problem = saltus.Problem(model, unseen)
    work = np.zeros((2, 4))
    for seed in range(5):
        chain = problem.chain(proposers=PRIMITIVES, mix="learned", start="random", seed=seed)
        for sample in range(1500):
            if chain.propose():
                chain.accept() if chain.score_delta > 0 else chain.reject()
            if sample < 40 or sample >= 1000:
                work[int(sample >= 1000), chain._action] += chain._work
    early, late = work / work.sum(axis=1, keepdims=True)
    assert early[PRIMITIVES.index("shatter")] > 1 / len(PRIMITIVES)
    assert late[PRIMITIVES.index("shatter")] < 0.1


def test_a_misspelt_setting_gets_a_hint(model, unseen):
    with pytest.raises(saltus.InputError, match="Did you mean 'samples'"):
        saltus.run(model, unseen, sample=3)


def test_values_that_would_be_misread_are_refused():
    problem = toys.problem(TABLE[:2])
    with pytest.raises(TypeError, match="whole numbers"):
        problem.variables["cell"].assign([0.7, 1.9])
    problem.variables["cell"].assign([0.0, 2.0])
    assert problem.variables["cell"].values().tolist() == [0, 2]
    with pytest.raises(saltus.InputError, match="an earlier Result"):
        problem.search(start=np.array([0, 1]))


def test_a_model_built_by_hand_has_its_domains_schedule():
    row = next(each.part for each in saltus.installed() if each.name == "row")
    with saltus.using(attrs.evolve(row, name="hot", schedule=saltus.Schedule(9.0, 3.0))):
        assert saltus.Model("hot", {}, ()).schedule == saltus.Schedule(9.0, 3.0)
