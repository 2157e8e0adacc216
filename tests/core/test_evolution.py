"""Discovery on the score: what it finds, what it refuses, and how it stops."""

import json
import math

import numpy as np
import pytest

import saltus
import spins
from saltus import Agenda, Option
from saltus.discovery import mutation, tournament
from saltus.discovery.bench import Outcome
from saltus.discovery.entries import Entry, controls
from saltus.discovery.explanation import clauses

WORK = 2e5
RUIN = Option("a", Agenda("spread", 10, over="m"), "a", Agenda("settle", 1, over="n"), "b")


def discover(**settings):
    with spins.installed():
        more = [spins.bound_in_pairs(300, 1)]
        given = {"options": "none", "work": WORK, "rounds": 1, "effort": 55} | settings
        return saltus.discover("spins", spins.bound_in_pairs(300, 0), more=more, **given)


@pytest.fixture(scope="module")
def found():
    return discover(workers=2)


def test_it_finds_a_chain_for_spins_that_cannot_flip_alone(found):
    by_hand = Option("step", "neighbour", "step", best_prefix=True)
    with spins.installed():
        problem = saltus.Problem("spins", spins.bound_in_pairs(600, 2))
        naive, written, discovered = (
            np.mean([problem.search(work=5e5, seed=s, **each).score for s in range(3)])
            for each in (found.naive, {"options": [by_hand]}, found.settings)
        )
    assert found.gain > 1 and discovered > max(naive, written)


def test_it_explains_each_option_with_its_gain_and_its_steps(found):
    first = found.explanations[0]
    assert [each.option for each in found.explanations] == list(found.options)
    assert first.sentence.startswith("Try `step` on a random spin; then ")
    assert found.lead.gain > found.lead.margin > 0
    assert [effect is not None for _, effect in first.steps[:2]] == [False, True]


@pytest.mark.parametrize("how", [{"workers": 1}, {"scheduler": "local"}], ids=str)
def test_the_result_does_not_depend_on_where_the_searches_run(found, how):
    again = discover(**how)
    assert (again.candidates, again.settings) == (found.candidates, found.settings)


def test_ctrl_c_keeps_the_best_so_far(caplog):
    heard = []

    def interrupt(best):
        heard.append(best.options)
        raise KeyboardInterrupt

    stopped = discover(on_better=interrupt)
    assert stopped.options and [stopped.options] == heard
    assert stopped.gain is None and "cut short" in caplog.text


def test_the_command_has_saved_its_best_before_it_ends(cli, tmp_path, monkeypatch):
    def killed(*_):
        raise SystemExit(130)

    monkeypatch.setattr("saltus.discovery.verification.pruned", killed)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").touch()
    with spins.installed(read=lambda *_: spins.bound_in_pairs(300, 0)):
        assert cli(f"spins discover a -o o.json --work {WORK} --rounds 1 --options none")[0] == 130
        assert saltus.load_options("o.json", "spins")


def test_a_time_limit_ends_it(monkeypatch, caplog):
    clock = iter(range(10**6))
    monkeypatch.setattr(tournament, "time", type("Clock", (), {"monotonic": clock.__next__}))
    assert discover(time_limit=3).options == () and "cut short" in caplog.text
    assert next(clock) < 10


def test_nothing_is_kept_where_single_moves_find_the_best():
    edges = np.column_stack([np.arange(6), np.arange(6) + 1])
    data = edges, np.array([1.0, -1] * 3)[:, None, None] * np.eye(2), np.zeros((0, 3), int)
    with spins.installed():
        found = saltus.discover("spins", data, work=2e4)
    assert found.candidates and found.settings == found.naive
    assert found.settings == {"options": (), "heat": 1, "proposers": ["step"]}


def scripted(monkeypatch, score, seed):
    """Discover where an entry's score is known, but for noise with a deviation of 1."""

    def run_entry(bench, halt, entry, instance, seed, budget):
        rng = np.random.default_rng([seed, *repr(entry).encode()])
        return Outcome(score(entry, budget["work"] / WORK) + rng.normal(), 0)

    monkeypatch.setattr(tournament, "run_entry", run_entry)
    return discover(seed=seed, rounds=2, learner="boltzmann")


@pytest.mark.parametrize("seed", range(2))
def test_an_option_that_only_acts_as_cold_does_loses_to_the_cold(monkeypatch, seed):
    def score(entry, share):
        return 10.0 * bool(entry.options or entry.heat == 1 / 4) - 2 * len(entry.options)

    found = scripted(monkeypatch, score, seed)
    assert (found.options, found.settings["heat"]) == ((), 1 / 4)
    assert found.lead.gain == pytest.approx(10, abs=3)


def test_an_option_that_only_helps_the_opening_is_not_kept(monkeypatch):
    found = scripted(monkeypatch, lambda e, share: bool(e.options) * (9 if share < 1 else -3), 0)
    assert found.options == () and found.candidates[0].gain > 0
    assert "ends worse" in {each.verdict for each in found.candidates}


def test_a_heat_and_a_move_left_out_are_saved_and_heeded(tmp_path):
    idle = saltus.Proposer("idle", ["spin"], spins.step, domain="spins")
    settings = {"options": (), "heat": 0.01, "proposers": ["step"]}
    with spins.installed(idle, proposers=["step", "idle"]):
        advice = saltus.Discovery("spins", [], (), [], settings=settings, left_out=("idle",))
        advice.save(path := tmp_path / "o.json")
        problem = saltus.Problem("spins", spins.random_field(200, 0))
        by_file, by_hand, warm, both = (
            problem.search(work=1e5, **each)
            for each in (
                {"options": path},
                settings,
                {"options": path, "heat": 1},
                {"options": path, "proposers": "step,idle"},
            )
        )
    assert (by_file.steps, both.steps) == (("step",), ("step", "idle"))
    assert by_file.accepted == by_hand.accepted < warm.accepted


@pytest.mark.parametrize("advice", [{"heat": 0}, {"heat": "hot"}, {"left_out": "step"}], ids=str)
def test_damaged_advice_is_refused(advice, tmp_path):
    content = {"format": "saltus-options", "version": 3, "domain": "spins", "options": []}
    (path := tmp_path / "o.json").write_text(json.dumps(content | advice))
    with spins.installed(), pytest.raises(saltus.InputError, match=next(iter(advice))):
        saltus.load_options(path, "spins")


def test_the_controls_are_each_heat_each_move_alone_and_each_left_out():
    found = controls(Entry(), "abc", [0.5])
    assert {(each.heat, "".join(each.left_out)) for each in found} == {
        (0.5, ""),
        *((1, each) for each in ("a", "b", "c", "ab", "ac", "bc")),
    }


def test_tuning_changes_one_number_and_keeps_the_shape():
    tuned = mutation.tunings(Option("c", Agenda("repeat", 100), RUIN))
    reaches = {(each.mappings[0].reach, each.steps[1].mappings[0].reach) for each in tuned}
    assert reaches == {(250, 10), (40, 10), (100, 25), (100, 4)}


def test_two_changes_to_one_entry_are_merged():
    base, wider = Entry((RUIN,)), mutation.tunings(RUIN)[0]
    assert mutation.merged(base, Entry((wider,)), base._replace(heat=2)) == Entry((wider,), 2)


def test_a_step_is_dropped_with_its_link():
    dropped = [str(mutation.without_step(RUIN, at)) for at in range(3)]
    assert dropped == ["a <settle 1 (n)> b", "a <settle 1 (n)> b", "a <spread 10 (m)> a"]
    assert mutation.without_step(Option("a", "m", "b"), 1) is None


@pytest.mark.parametrize("domain", ["routing", "location-routing", "graph", "mrf"])
def test_every_shipped_option_can_be_put_into_words(domain):
    (part,) = (e.part for e in saltus.installed() if (e.kind, e.name) == ("domain", domain))
    data, settings = part.example(30, np.random.default_rng(0))
    problem = saltus.Problem(domain, data, **settings)
    for option in part.options:
        text = clauses(option, problem._actions)
        assert len(text) == len(option.steps) and "what `" not in "".join(text)


def test_a_broken_constraint_counts_for_more_than_any_usual_gain():
    outcomes = {Entry(): Outcome(0, 0), Entry(heat=2): Outcome(50, 1)}
    spread = lambda task, jobs: (outcomes[job[0]] for job in jobs)  # noqa: E731
    rng = np.random.default_rng(0)
    heat = tournament.Tournament(spread, [{"work": 1}], [1], rng, None, abs).heat([*outcomes], 1, 2)
    assert (heat.leads(*outcomes) > 0).all() and math.isnan(heat.scores[Entry(heat=2)][0])
