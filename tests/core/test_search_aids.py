"""The ban on undoing, the callback, parts that do not apply, and what a result says of limits."""

import math

import attrs
import numpy as np
import pytest

import saltus
import toys

WORTH = np.random.default_rng(0).normal(size=(30, 3))
KNOWN = {"weights": {"worth": [1.0]}, "metric": None}


def test_a_ban_lasts_for_its_turns_and_only_for_its_value():
    ban = saltus.Ban()
    ban.forbid(7, 2, 3)
    allowed = []
    for ban.turn in range(6):
        allowed.append(ban.allows(7, 2))
        assert ban.allows(7, 1) and ban.allows(6, 2)
    assert allowed == [False] * 4 + [True] * 2


def returns_within(ban, turns):
    """On a level score every move would be accepted, so each sample that moves is a turn."""
    with toys.installed(**KNOWN):
        problem = saltus.Problem("row", np.zeros((4, 3)))
        states = [problem.variables["cell"].values().tolist()]
        for samples in range(1, 150):
            found = problem.search(samples=samples, keep_best=False, temperature=1, ban=ban)
            states += [e for e in [found.values["cell"].tolist()] if e != states[-1]]
    assert len(states) > 30
    return sum(states[at] in states[max(at - turns, 0) : at] for at in range(len(states)))


def test_no_move_is_undone_at_once_under_a_ban():
    assert returns_within(0, 2) > 0 and returns_within(4, 2) == 0


def test_a_ban_under_a_budget_takes_the_loop_and_still_finds_the_best():
    with toys.installed(**KNOWN):
        result = saltus.run("row", WORTH, ban=5)
        assert result.strategy == "anneal" != saltus.run("row", WORTH).strategy
    assert result.score == pytest.approx(WORTH.max(axis=1).sum())


def test_the_callback_gets_rising_scores_with_their_states():
    seen = []
    with toys.installed(**KNOWN):
        result = saltus.run("row", WORTH, on_better=lambda *each: seen.append(each))
        with pytest.raises(saltus.InputError, match="on_better"):
            saltus.run("row", WORTH, samples=10, on_better=print)
    scores = [score for _, score in seen]
    assert scores == sorted(set(scores)) and scores[-1] == result.score
    assert scores == pytest.approx([WORTH[np.arange(30), e["cell"]].sum() for e, _ in seen])


def test_a_part_that_does_not_apply_is_left_out_with_its_options():
    rare = saltus.Proposer("rare", ["cell"], toys.redraw, applies=lambda row: len(row.cell) > 20)
    twice = saltus.unary_factors("twice", 1, toys.worth, variables=toys.cells)
    twice = attrs.evolve(twice, applies=rare.applies)
    fields = KNOWN | {"proposers": ["redraw", "rare"], "templates": ["worth", "twice"]}
    fields |= {"weights": {"worth": [1], "twice": [1]}}
    with toys.installed(rare, twice, options=[saltus.Option("redraw", "exact", "rare")], **fields):
        small, large = (saltus.run("row", each) for each in (WORTH[:10], WORTH))
    assert (small.steps, len(large.steps)) == (("redraw",), 3)
    assert small.score == pytest.approx(WORTH[:10].max(axis=1).sum())
    assert large.score == pytest.approx(2 * WORTH.max(axis=1).sum())


@saltus.kernel
def always(row, index, value, out):
    out.add(0, index < 2)


def test_a_template_that_names_no_constraint_is_named_itself():
    fields = KNOWN | {
        "templates": ["worth", "doomed"],
        "weights": {"worth": [1], "doomed": [-math.inf]},
    }
    with toys.installed(saltus.unary_factors("doomed", 1, always, variables=toys.cells), **fields):
        result = saltus.run("row", WORTH)
        assert result.broken_constraints == ["doomed"]
        with pytest.raises(saltus.InputError, match=r"2 of the hard constraints \(doomed\)"):
            _ = result.answer


def test_a_goal_of_the_users_is_no_bound():
    with toys.installed(**KNOWN):
        assert (
            saltus.run("row", WORTH, until=0, search="anneal").bound
            >= WORTH.max(axis=1).sum() - 1e-9
        )
