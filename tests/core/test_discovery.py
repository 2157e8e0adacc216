import json
from collections import Counter

import numpy as np
import pytest

import saltus
import toys
from reference import PRIMITIVES
from saltus import Option
from saltus.discovery.measures import WorkToTarget
from saltus.discovery.plan import Plan
from saltus.discovery.ranking import Candidate
from saltus.discovery.selection import Selection
from saltus.racing.racer import Run

SETS = ("exact", "any-one", "any-two", "any-all", "random-subset")


@pytest.fixture
def ranked(tmp_path):
    """Rank trajectories written as "A 1 > 1 2": proposer, arguments, changed."""

    def rank(*trajectories, **settings):
        with (tmp_path / "moves.jsonl").open("w") as file:
            for number, moves in enumerate(trajectories):
                for move in moves:
                    given, changed = (
                        [["x", int(v)] for v in s.split()] for s in move[1:].split(">")
                    )
                    line = {"proposer": move[0], "arguments": given, "changed": changed}
                    print(json.dumps(line | {"trajectory": number}), file=file)
        found = saltus.rank_options(saltus.load_trajectories(tmp_path / "moves.jsonl"), **settings)
        return {str(each.option): each.savings for each in found}

    return rank


def test_figure_1(ranked):
    a = "A 1 > 1 2 3 4"
    assert ranked(
        [a, "B 1 2 > 1 2", "C 3 4 > 3 4"],
        [a, "C 1 4 > 1 4", "B 2 3 > 2 3"],
        ["C 3 4 > 3 4", a, "B 1 2 > 1 2"],
    ) == {"A (any-two) B": 6, "A (any-two) C": 4}


def test_only_the_longest_sequence_ending_at_each_move_counts(ranked):
    moves = ["A 1 > 1 2", "B 2 > 2 3", "C 3 > 3 4"]
    assert ranked(moves) == {"A (any-one) B": 2, "A (any-one) B (any-one) C": 3}
    assert ranked(moves, max_length=2) == {"A (any-one) B": 2, "B (any-one) C": 2}


def test_a_move_with_two_parents_begins_a_new_chain(ranked):
    assert ranked(["A 1 > 1", "A 2 > 2", "B 1 2 > 1 2", "C 1 > 1"]) == {"B (any-one) C": 2}


def test_the_parent_is_the_last_writer(ranked):
    assert ranked(["A 1 > 1 2", "B 3 > 1 3", "C 1 > 1"]) == {"B (any-one) C": 2}


def test_the_mapping_with_the_fewest_choices_wins(ranked):
    assert ranked(
        ["A 9 > 1 2", "B 1 2 > 1"], ["A 9 > 1 2", "B 2 1 > 1"], ["A 9 > 1", "B 1 5 > 1"]
    ) == {
        "A (exact) B": 2,
        "A (any-two) B": 2,
        "A (any-all) B": 2,
    }
    assert ranked(["A 9 > 1 2 3 4", "B 1 2 3 > 1"]) == {"A (random-subset) B": 2}


def test_tail_weighting_prefers_late_sequences(ranked):
    moves = ["A 1 > 1 2", "B 1 > 1", "C 3 > 3 4", "D 3 > 3"]
    assert ranked(moves, tail=1) == {"A (any-one) B": 2 * 0.75, "C (any-one) D": 2 * 1.75}


@pytest.fixture(scope="module")
def recorded(model, citations):
    problem = saltus.Problem(model, citations)
    given = {"proposers": PRIMITIVES, "start": "random", "samples": 5000, "record": True}
    return problem, [problem.search(seed=seed, **given).trajectory for seed in range(3)]


def test_chains_are_counted_as_a_plain_walk_of_the_moves_counts_them(recorded):
    expected = Counter()
    for trajectory in recorded[1]:
        writer, chains = {}, []
        for at, (step, arguments, changed) in enumerate(trajectory):
            parents = {writer[each] for each in arguments if each in writer}
            linked = len(parents) == 1 and all(each in writer for each in arguments)
            chains.append((*chains[parents.pop()][-3:], step) if linked else (step,))
            expected[chains[-1]] += linked
            writer |= dict.fromkeys(changed, at)
    found = saltus.rank_options(recorded[1], recorded[0], mappings=["random-subset"])
    assert len(found) > 5
    assert {each.option.steps: each.count for each in found} == +expected


def test_a_reused_cluster_is_reported_by_the_move_that_fills_it(model, citations):
    problem = saltus.Problem(model, citations)
    result = problem.search(proposers="make-singleton", start="random", samples=5, record=True)
    assert len(result.trajectory) > 0
    for _, [(_, mention)], changed in result.trajectory:
        assert ("cluster", result.values["mention"][mention]) in changed


def test_saved_trajectories_rank_as_the_recorded_ones_do(recorded, tmp_path):
    problem, trajectories = recorded
    saltus.save_trajectories(tmp_path / "moves.jsonl", trajectories)
    loaded = saltus.load_trajectories(tmp_path / "moves.jsonl")
    assert saltus.rank_options(loaded) == saltus.rank_options(trajectories, problem, mappings=SETS)


def test_mappings_that_read_the_state_take_part_by_replay(recorded):
    found = saltus.rank_options(recorded[1], recorded[0])
    mappings = {name for each in found for name in each.option.mappings}
    assert "biggest-cluster" in mappings and "neighbour" not in mappings


def test_the_papers_method_keeps_plain_options_above_the_threshold(model, citations):
    given = {"method": "paper", "proposers": PRIMITIVES, "runs": 3}
    assert len(saltus.discover(model, citations, **given).options) == 2
    found = saltus.discover(model, citations, threshold=6, **given)
    assert found.options == tuple(c.option for c in found.candidates if c.savings >= 6)
    assert 2 < len(found.options) < len(found.candidates)
    assert not any(option.pass_on or option.best_prefix for option in found.options)


@pytest.fixture(scope="module")
def closed_loop(model, citations):
    return saltus.discover(model, citations, truth="cluster", proposers=PRIMITIVES)


def test_closed_loop_options_save_most_of_the_calls_on_unseen_data(closed_loop, model, unseen):
    problem = saltus.Problem(model, unseen, truth="cluster")

    def calls(options):
        given = {"proposers": PRIMITIVES, "start": "random", "until": 0.9, "options": options}
        runs = [problem.search(seed=seed, **given) for seed in range(10)]
        assert all(run.reached for run in runs)
        return sum(run.calls for run in runs)

    assert calls(closed_loop.options) < 0.2 * calls(())


def test_later_rounds_yield_options_of_options(model, citations):
    given = {"truth": "cluster", "proposers": PRIMITIVES, "mappings": "neighbour", "rounds": 2}
    found = saltus.discover(model, citations, **given)
    assert any(isinstance(step, Option) for each in found.options for step in each.steps)


def test_the_closed_loop_is_repeatable(closed_loop, model, citations):
    again = saltus.discover(model, citations, truth="cluster", proposers=PRIMITIVES)
    assert again.candidates == closed_loop.candidates


def test_the_closed_loop_works_from_a_file_of_moves(recorded, model, citations, tmp_path):
    saltus.save_trajectories(path := tmp_path / "moves.jsonl", recorded[1])
    given = {"truth": "cluster", "proposers": PRIMITIVES, "rounds": 1}
    assert saltus.discover(model, citations, trajectories=path, **given).effect < 0.3


def test_options_serve_another_learner_on_more_data(closed_loop, citations, unseen):
    records = citations + [row | {"cluster": f"other {row['cluster']}"} for row in unseen]
    given = {"learner": "q-lambda", "proposers": PRIMITIVES, "options": closed_loop.options}
    trained = saltus.train("coref", records, truth="cluster", **given)
    result = saltus.evaluate(trained, records, truth="cluster")
    assert trained.options == closed_loop.options
    assert result.calls > result.samples and result.metrics["pairwise-f1"] > 0.9


def test_nothing_is_kept_when_nothing_helps():
    with toys.installed():
        model = saltus.Model("row", {"worth": np.ones(1)}, ("increment",))
        found = saltus.discover(model, np.tile([0.0, 1.0], (30, 1)))
    assert found.options == () and found.effect == 1


@saltus.kernel
def leap(world, row, move):
    """Usually sets everything right. Now and then it falls into a trap with no way out."""
    if row.cell[0] != 2:
        for index in range(len(row.cell)):
            row.cell[index] = 1
        if world.random() < 0.15:
            row.cell[0] = 2


def test_an_option_that_leaves_runs_stuck_is_dropped():
    """The trap scores best, but the metric wants every cell at 1."""
    table = np.tile([0.0, 1.0, -9.0], (40, 1))
    table[0, 2] = 9.0

    def step_up(world, row, move):
        if row.cell[move.arguments[0]] == 0:
            toys.increment(world, row, move)

    parts = [
        saltus.Proposer("step-up", ["cell"], step_up),
        saltus.Proposer("leap", ["cell"], leap),
        saltus.accuracy_metric("ones", variables=toys.cells, truth=lambda _: np.ones(40)),
    ]
    with toys.installed(*parts):
        settings = {"proposers": "step-up", "metric": "ones", "seed": 1}
        measure = WorkToTarget([toys.problem(table)], Plan(target=1.0), settings)
        option, selection = Option("step-up", "any-one", "leap"), Selection(measure)
        selection.consider([Candidate(option, 1, 1.0)])
        assert (
            np.median([run.samples for run in measure.racer.runs((option,), range(9), 1000)]) < 10
        )
    assert selection.kept == ()
    assert selection.candidates[option].verdict == "leaves runs stuck"


A, B = Option("a", "any-one", "a"), Option("b", "any-one", "b")
A_AND_ON = Option("a", "any-one", "a", "any-one", "b")


@pytest.mark.parametrize(
    ("second", "values", "verdicts"),
    [
        (B, {(A, B): 3, (B,): 2}, ["kept", "kept"]),
        (B, {(A, B): 3, (B,): 3}, ["retracted", "kept"]),
        (B, {(A, B): 1}, ["kept", "no gain"]),
        (A_AND_ON, {(A_AND_ON,): 2}, ["built on", "kept"]),
    ],
)
def test_verdicts_follow_from_the_values_of_the_sets(second, values, verdicts):
    values = {(): 0, (A,): 1} | values

    class Scripted(WorkToTarget):
        def run(self, options, instance, seed, cap):
            return Run(values[options], 100.0, 1)

    with toys.installed():
        selection = Selection(Scripted([toys.problem(np.eye(3))], Plan(), {"max_samples": 9}))
        for option in (A, second):
            selection.consider([Candidate(option, 1, 1.0)])
    assert [each.verdict for each in selection.candidates.values()] == verdicts
    assert selection.kept == tuple(
        o for o, c in selection.candidates.items() if c.verdict == "kept"
    )
