"""Known objectives, hard constraints and budgets."""

import json
import time

import numpy as np
import pytest

import saltus
import spins
from saltus import Agenda, Option

FOLLOW = Option("step", Agenda("follow", 8), "step")
WAYS = {
    "inferred": ({}, 2),
    "declared": ({"declared": True}, 3),
    "undeclared": ({}, 3),
    "no table": ({"tabulated": False}, 2),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("options", [(), [FOLLOW]], ids=["naive", "follow"])
def test_a_domain_with_weights_finds_the_enumerated_optimum_by_its_name(way, options):
    how, width = WAYS[way]
    with spins.installed(**how):
        for seed in range(3):
            data = spins.random_field(14 - 3 * width, seed, width, triples=4)
            result = saltus.run("spins", data, options=options, work=1e5)
            assert result.score == pytest.approx(spins.score(data, result.values["spin"]))
            assert result.score == pytest.approx(
                max(spins.score(data, s) for s in spins.states(data))
            )
            assert result.gain == pytest.approx(result.score - spins.score(data, [0] * 9))


@pytest.mark.parametrize(("way", "has_table"), list(zip(WAYS, [1, 1, 0, 0], strict=True)))
def test_a_gain_table_spares_the_calls_that_would_be_rejected(way, has_table):
    how, width = WAYS[way]
    with spins.installed(**how):
        result = saltus.run("spins", spins.random_field(200, 0, width), work=2e5, options=())
    assert (result.calls < 2 * result.accepted) == has_table


def test_a_third_value_that_the_survey_missed_is_still_reached():
    def rarely_two(world, field, move):
        index = move.arguments[0]
        field.spin[index] = 2 if world.random() < 0.002 else int(field.spin[index] == 0)

    edges, tables, triples = spins.random_field(3, 0, width=3)
    tables[:, 2, 2] = 50
    with spins.installed(saltus.Proposer("rarely-two", ["spin"], rarely_two)):
        result = saltus.run("spins", (edges, tables, triples), proposers="rarely-two", work=3e5)
    assert 2 in result.values["spin"]


def test_a_proposers_own_draw_is_respected():
    def draw_even(world, field, move):
        move.arguments[0] = 2 * world.randint(len(field.spin) // 2)
        return True

    with spins.installed(saltus.Proposer("even", ["spin"], spins.step, draw=draw_even)):
        result = saltus.run("spins", spins.random_field(20, 0), proposers="even", work=2e4)
    assert result.values["spin"][::2].any() and not result.values["spin"][1::2].any()


def test_a_trained_model_takes_a_budget_too(model, unseen):
    converged = saltus.run(model, unseen, start="random")
    assert saltus.run(model, unseen, start="random", work=1e6).score >= converged.score - 1e-6


def test_a_value_past_those_declared_is_named():
    def too_far(world, field, move):
        field.spin[move.arguments[0]] = 5 if world.random() < 0.002 else world.randint(2)

    with (
        spins.installed(saltus.Proposer("too-far", ["spin"], too_far), declared=True),
        pytest.raises(saltus.PluginError, match="outside its `values`"),
    ):
        saltus.run("spins", spins.random_field(30, 0), proposers="too-far", work=3e5)


@pytest.mark.parametrize("scale", [2.0**-40, 2.0**30])
def test_the_scale_of_the_objective_changes_nothing(scale):
    edges, tables, triples = spins.random_field(300, 1)
    with spins.installed():
        plain, scaled = (
            saltus.run("spins", (edges, tables * each, triples), work=3e5, options=[FOLLOW])
            for each in (1, scale)
        )
    assert plain.values["spin"].tolist() == scaled.values["spin"].tolist()


def test_a_budget_in_work_is_used_up_and_repeats():
    with spins.installed():
        problem = saltus.Problem("spins", spins.random_field(2000, 2))
        runs = [problem.search(work=2e5, seed=seed, options=[FOLLOW]) for seed in (1, 2, 1)]
        longer = problem.search(work=4e6, trace=True)
    first, other, again = ((run.samples, run.values["spin"].tolist()) for run in runs)
    assert first == again != other
    assert 2e5 <= runs[0].work < 2.5e5
    assert longer.score > max(run.score for run in runs)
    assert longer.trace["score"][-1] == pytest.approx(longer.gain)


def test_a_budget_in_seconds_is_used_up(monkeypatch):
    with spins.installed():
        problem = saltus.Problem("spins", spins.random_field(50, 2))
        problem.search(work=1e4)
        ticks = iter(range(10**9))
        monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 1000)
        assert problem.search(seconds=2).seconds == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("where", [{"workers": 3}, {"workers": 3, "scheduler": "local"}])
def test_several_chains_give_the_best_of_their_states(where):
    data = spins.random_field(1000, 3)
    with spins.installed():
        alone = [saltus.run("spins", data, work=5e4, seed=seed) for seed in range(4)]
        together = [saltus.run("spins", data, work=5e4, seed=seed, **where) for seed in range(4)]
    leads = [several.score - one.score for several, one in zip(together, alone, strict=True)]
    assert min(leads) >= 0 < max(leads)
    assert together[0].score == pytest.approx(spins.score(data, together[0].values["spin"]))
    assert together[0].work >= 15e4


def test_going_on_from_the_present_state_goes_on_with_the_random_stream():
    with spins.installed():
        problem = saltus.Problem("spins", spins.random_field(2000, 0))
        hot, flipped = {"start": "current", "temperature": 1e9, "keep_best": False}, set()
        for _ in range(50):
            flipped |= set(np.flatnonzero(problem.search(samples=100, **hot).values["spin"]))
    assert len(flipped) > 1700  # 2000 (1 - exp(-2.5)) is 1836


def colourable(size, seed):
    """Edges only between the classes of a hidden 3-colouring, with preferences besides."""
    edges, tables, triples = spins.random_field(size, seed, width=3)
    apart = edges[:, 0] % 3 != edges[:, 1] % 3
    return edges[apart], tables[apart], triples


@pytest.mark.parametrize("how", [{"declared": True}, {}], ids=["table", "no table"])
@pytest.mark.parametrize("by", ["weight", "feature"])
def test_hard_constraints_are_met_from_a_start_that_breaks_them_all(how, by):
    for seed in range(3):
        data = edges, tables, triples = colourable(8, seed)
        forbidding = np.where(np.eye(3, dtype=bool), -np.inf, tables)
        given = data if by == "weight" else (edges, forbidding, triples)
        with spins.installed(templates=["pair", "clash"][: 1 + (by == "weight")], **how):
            result = saltus.run("spins", given, work=2e6)
            assert saltus.run("spins", given, samples=0).broken == len(edges)
            assert saltus.run("spins", given, samples=5000, temperature=3).broken == 0
        best = max(spins.score((edges, forbidding, triples), each) for each in spins.states(data))
        assert (result.broken, result.score) == (0, pytest.approx(best))


def test_the_penalty_grows_until_a_constraint_outweighs_any_preference():
    edges, tables, triples = colourable(300, 0)
    tables[0] += 1e4 * np.eye(3)  # the survey is unlikely to meet it
    with spins.installed(templates=["pair", "clash"], declared=True):
        colour = saltus.run("spins", (edges, tables, triples), work=2e6).values["spin"]
    assert (colour[edges[:, 0]] != colour[edges[:, 1]]).all()


def test_constraints_by_weight_and_by_feature_are_counted_together():
    edges, tables, triples = colourable(8, 0)
    tables[0, 0, 0] = -np.inf
    with spins.installed(templates=["pair", "clash"]):
        assert saltus.run("spins", (edges, tables, triples), samples=0).broken == len(edges) + 1


def test_what_cannot_be_met_is_said(caplog):
    triangle = np.array([[0, 1], [1, 2], [0, 2]]), np.zeros((3, 2, 2)), np.zeros((0, 3), int)
    with spins.installed(templates=["clash"]):
        result = saltus.run("spins", triangle)
    assert (result.broken, result.score) == (1, -np.inf)
    assert "breaks 1 of the hard constraints" in caplog.text


def test_a_model_with_a_hard_constraint_is_saved_whole(tmp_path):
    with spins.installed(templates=["clash"]):
        saltus.shipped_model("spins").save(tmp_path / "m")
    assert saltus.Model.load(tmp_path / "m").weights["spins.clash"].tolist() == [-np.inf]


def test_domains_with_weights_compose_into_one_with_weights():
    data = {"spins": spins.random_field(6, 0), "graph": [("a", "b"), ("c", "d")]}
    with spins.installed():
        both = saltus.compose("both", "", ["spins", "graph"], scales={"graph": 10})
        with saltus.using(both):
            result = saltus.run("both", data, work=1e5)
    best = max(spins.score(data["spins"], each) for each in spins.states(data["spins"]))
    assert result.score == pytest.approx(best + 10 * 0.5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seconds": 1, "samples": 5}, "'samples' has no effect"),
        ({"seconds": "1"}, "seconds must be a number"),
        ({"work": -1}, "work must be a number"),
        ({"workers": 0}, "workers must be a whole number"),
        ({"until": "high"}, "until must be a number"),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(given, message):
    with spins.installed(), pytest.raises(saltus.InputError, match=message):
        saltus.run("spins", spins.random_field(5, 0), **given)


@pytest.mark.parametrize("weights", [None, {"pair": [1.0]}, {"pair": 1.0, "parity": [1.0]}])
def test_a_domain_needs_all_its_weights_or_a_metric(weights):
    with pytest.raises(TypeError, match="weights"), spins.installed(weights=weights):
        pass


def test_the_command_line_needs_no_model(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        (tmp_path / name).write_text(f"8 {ord(name)}")
    data = spins.random_field(8, ord("a"))
    with spins.installed():
        status, out, _ = cli("spins run a -o out --seconds 0.1 --stats stats")
        assert cli("spins discover a b -o options.json --work 20000")[0] == 0
        assert "score" in json.loads(cli("spins evaluate a --json --options options.json")[1])
        assert cli("spins train a -o m")[0] == 2
        with pytest.raises(saltus.InputError, match="needs no training"):
            saltus.train("spins", data)
    stats = json.loads((tmp_path / "stats").read_text())
    assert status == 0 and out.startswith("Score ") and stats["seconds"] >= 0.1
    assert stats["score"] == pytest.approx(spins.score(data, np.loadtxt("out", int)))
