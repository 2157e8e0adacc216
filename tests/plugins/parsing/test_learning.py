import itertools

import attrs
import numpy as np
import pytest

import saltus
from reference_parser import brackets
from saltus_parsing.grammar.nodes import decode
from saltus_parsing.search.priorities import FEATURES, NAMES, weights_of
from saltus_parsing.search.processes import Cases
from saltus_parsing.search.starts import first_policy
from saltus_parsing.treebank.corpus import as_corpus

COST = 1e-3
LEARNERS = ("boltzmann", "reward-shaping", "apprenticeship", "oracle-infused", "direct-search")
WARM = first_policy("rich").agenda / 3 + weights_of({"stop": -1})


def cases_of(parser, lines, accuracy="f1"):
    return Cases(parser, as_corpus(lines).trees, accuracy, COST, workers=1)


def found(cases, job, case):
    first, last = cases.evidence.first[case : case + 2]
    values = job.nodes[2 * first - case : 2 * last - case - 1].tolist()
    return str(decode(values, cases.trees[case].words, cases.parser.grammar.symbols))


@pytest.mark.parametrize("oracle", [0.0, 0.5])
def test_the_gradient_matches_finite_differences(parser, trees, oracle):
    """So small a change leaves the seeded episode's actions as they were."""
    cases, used = cases_of(parser, trees[1]), np.zeros(len(FEATURES), bool)
    for case in range(4):
        gradient = cases.walk(WARM, case, oracle, case, np.inf)[0].gradients.sum(axis=0)
        for at, step in enumerate(np.eye(len(FEATURES)) * 1e-7):
            above, below = (
                cases.walk(WARM + sign * step, case, oracle, case, np.inf)[2].log_chances.sum()
                for sign in (1, -1)
            )
            assert (above - below) / 2e-7 == pytest.approx(gradient[at], abs=1e-4), NAMES[at]
        used |= gradient != 0
    assert used.sum() >= len(FEATURES) - 4  # few patterns of punctuation occur


def test_actions_are_drawn_with_the_chances_that_the_gradient_assumes(parser, trees):
    cases = cases_of(parser, trees[1][:1])
    firsts = [cases.walk(WARM, 0, 0.0, seed)[2].log_chances[0] for seed in range(400)]
    chances, counts = np.unique(np.round(firsts, 9), return_counts=True)
    assert len(chances) > 3 and counts / 400 == pytest.approx(np.exp(chances), abs=0.075)  # 3 sigma


@pytest.mark.parametrize("accuracy", ["recall", "f1"])
def test_shaped_rewards_sum_to_the_true_reward(parser, trees, accuracy):
    cases, taken_back = cases_of(parser, trees[1], accuracy), 0
    golds = [brackets(line, line) for line in trees[1]]
    unit = len(golds) / sum(gold.total() for gold in golds)
    for case, gold in enumerate(golds):
        episode, job, _ = cases.walk(WARM / 8, case, 0.05, seed=case)
        guess = brackets(found(cases, job, case), trees[1][case])
        share = 1 if accuracy == "recall" else 2 * gold.total() / (gold.total() + guess.total())
        reward = unit * (gold & guess).total() * share - COST * len(episode.shaped)
        assert episode.shaped.sum() == pytest.approx(reward) == episode.reward
        early = (episode.shaped[:-1] + COST) / unit
        assert early == pytest.approx(early.round()) and 0 < early.sum() <= gold.total() + 1e-9
        taken_back += episode.shaped[-1] < -2 * COST
    assert taken_back


def test_the_oracle_follows_the_gold_tree_or_else_the_exact_parse(parser, trees):
    foreign = "(ROOT (FOO (DT The) (NN dog) (VBD slept) (. .)))"
    cases = cases_of(parser, [foreign, *trees[0][:10]])
    exact = found(cases, cases.by_name("exhaustive", [0]), 0)
    for case, expected in enumerate([exact, *trees[0][:10]]):
        episode, job, _ = cases.walk(WARM, case, 1.0, seed=0)
        assert found(cases, job, case) == expected
        assert len(episode.shaped) <= 3 * len(cases.trees[case].words)


@pytest.mark.parametrize("learner", LEARNERS[1:])
def test_a_learner_improves_on_where_it_starts(parser, trees, learner):
    cases = cases_of(parser, trees[0] + trees[1])
    fit = next(each.part.fit for each in saltus.installed() if each.name == learner)
    rewards = []

    def learn(process):
        weights = fit(attrs.evolve(process, episodes=8000 if learner == "direct-search" else 400))
        rewards.extend(
            process.play(w, range(process.cases)).mean() for w in (process.weights, weights)
        )
        return weights

    weights = cases.learn_agenda("paper", learn)
    assert rewards[1] > rewards[0]
    assert not any(w for w, each in zip(weights, FEATURES, strict=True) if not each.in_paper)


def test_stopping_waits_only_when_pops_are_cheap(parser, trees):
    hasty, stops = weights_of({"inside": 1, "width": 8}), []
    for cost in (1e-7, 1.0):
        cases = Cases(parser, as_corpus(trees[0] + trees[1]).trees, "f1", cost, workers=1)
        stops.append(cases.learn_stop(hasty)[NAMES.index("stop")])
    assert stops[0] < stops[1] == 0


def test_a_higher_lambda_buys_fewer_pops(parsing_model, trees):
    """On so few trees, one network's cheapest search may be its best too. So this takes two."""
    other = saltus.train("parsing", trees[0], dev=trees[1], splits=2, samples=100, seed=1)
    pops = dict.fromkeys((0, 1e-2), 0)
    for model, cost in itertools.product((parsing_model, other), pops):
        given = {"dev": trees[1], "grammar": model, "lambda_": cost, "samples": 4000}
        learned = saltus.train("parsing", trees[0], **given)
        pops[cost] += saltus.run(learned, trees[2]).counts["pops"]
    assert pops[1e-2] < 0.7 * pops[0]
