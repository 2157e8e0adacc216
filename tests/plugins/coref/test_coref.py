import csv
import subprocess
import sys
from collections import Counter

import attrs
import numpy as np
import pytest

import reference
import saltus
from reference import PRIMITIVES, canonical, coref_score, partitions
from saltus import Option
from saltus_coref.domain import examples

EVERY_MOVE = {
    "proposers": [*PRIMITIVES, "join-neighbour", "merge-neighbours", "move-mention", "split-merge"],
    "options": [
        Option("shatter", "any-two", "merge-entities", "any-all", "similar-mention"),
        Option("make-singleton", "neighbour", "merge-entities", pass_on=True, best_prefix=True),
        Option("split-merge", "most-similar-pair-of-mentions", "merge-entities"),
        Option("similar-mention", "biggest-cluster", "shatter", best_prefix=True),
    ],
    "start": "random",
}


def random_problem(model, size, seed, scale=1.0):
    rng = np.random.default_rng(seed)
    weights = {name: scale * rng.normal(size=len(each)) for name, each in model.weights.items()}
    records = examples.citations(size, rng)
    return saltus.Problem(attrs.evolve(model, weights=weights), records, truth="cluster")


def labels(problem):
    return problem.instance.clusters.items.values().tolist()


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_score_changes_equal_a_sum_over_all_pairs(model, seed, learning):
    problem = random_problem(model, 30, seed)
    assert 0 < len(problem.instance.pairs) < 30 * 29 / 2
    chain = problem.chain(seed=seed, learning=learning, **EVERY_MOVE)
    for step in range(150):
        before, cells = coref_score(problem, labels(problem)), problem.world._snapshot()
        if chain.propose():
            after = coref_score(problem, labels(problem))
            assert chain.score_delta == pytest.approx(after - before, abs=1e-8)
            assert problem.score() == pytest.approx(after)
            if step % 2:
                chain.accept()
                continue
            chain.reject()
        assert np.array_equal(problem.world._snapshot(), cells)


@pytest.mark.parametrize(
    "metric", ["pairwise-f1", "pairwise-accuracy", "b-cubed", "cluster-recall"]
)
def test_metric_changes_equal_a_recount(model, metric):
    problem = random_problem(model, 20, 3)
    truth = problem.instance.entities()
    problem.instance.clusters.assign(truth)  # or no cluster would ever be found exactly
    chain = problem.chain(learning=True, metric=metric, **EVERY_MOVE | {"start": "current"})
    seen = set()
    for step in range(400):
        before = reference.metrics(labels(problem), truth)[metric]
        if chain.propose():
            after = reference.metrics(labels(problem), truth)[metric]
            assert chain.metric_delta == pytest.approx(after - before, abs=1e-9)
            assert problem.measure(metric) == pytest.approx(after)
            seen.add(after)
            chain.accept() if after >= before or step % 50 == 49 else chain.reject()
    assert len(seen) > 2


@pytest.mark.parametrize("proposers", [None, PRIMITIVES])
@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_enumerated_map(model, seed, proposers):
    problem = random_problem(model, 7, seed, scale=0.05)
    best = max(coref_score(problem, each) for each in partitions(7))
    problem.search(proposers=proposers, seed=seed, temperature=0.5)  # random weights are rugged
    assert coref_score(problem, labels(problem)) == pytest.approx(best)


@pytest.mark.parametrize("proposer", ["move-mention", "split-merge"])
def test_an_exact_proposer_visits_states_as_often_as_the_model_says(model, proposer):
    problem = random_problem(model, 5, 1, scale=0.08)
    states = partitions(5)
    scores = np.array([coref_score(problem, state) for state in states])
    expected = np.exp(scores - scores.max()) / np.exp(scores - scores.max()).sum()
    chain, visits = problem.chain(proposers=[proposer]), Counter()
    for _ in range(60_000):
        if chain.propose():
            chain.accept() if chain.metropolis(1.0) else chain.reject()
        visits[canonical(labels(problem))] += 1
    observed = np.array([visits[state] for state in states]) / 60_000
    # Sampling noise over 52 states is about 0.025. Leaving the ratio out gives over 0.15.
    assert np.abs(observed - expected).sum() / 2 < 0.05
    assert np.abs(1 / 52 - expected).sum() / 2 > 0.1


def test_similar_mention_pulls_the_closest_member(model):
    texts = ["apples and pears", "zebra crossing", "apples or pears", "quartz"]
    problem = saltus.Problem(model, [{"text": text} for text in texts])
    problem.instance.clusters.assign([0, 1, 1, 1])
    chain, outcomes = problem.chain(proposers="similar-mention", start="current"), set()
    for _ in range(60):
        if chain.propose():
            outcomes.add(canonical(labels(problem)))
            chain.reject()
    assert outcomes == {(0, 1, 0, 1), (0, 0, 0, 0)}


def test_fields_with_blanks_and_a_source_are_learned_from():
    rng = np.random.default_rng(0)

    def table(count):
        for row in examples.citations(count, rng):
            head, _, tail = row["text"].partition(". ")
            cells = {"who": head, "what": tail, "note": ""}
            cells["who"] *= rng.random() > 0.2
            yield cells | {"cluster": row["cluster"], "from": "ab"[rng.integers(2)]}

    model = saltus.train("coref", list(table(150)), truth="cluster", source="from")
    assert [each["name"] for each in model.settings["columns"]] == ["who", "what"]
    assert saltus.evaluate(model, list(table(100)), truth="cluster").metrics["pairwise-f1"] > 0.9


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["one"], (0,)),
        (["", "", "--"], (0, 1, 2)),
        (["東京大学 情報理工学系研究科", "Привет, мир", "東京大学 情報理工学系研究科"], (0, 1, 0)),
    ],
)
def test_odd_tables_get_the_obvious_answer(model, texts, expected):
    result = saltus.run(model, [{"text": text} for text in texts], start="random")
    assert canonical(result.values["mention"]) == expected


def test_a_column_named_entity_is_not_overwritten(model, tmp_path):
    saltus.run(model, [{"text": "007", "entity": "mine"}]).write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "text,entity,saltus_entity\n007,mine,0\n"


def test_cora_is_resolved(shared, tmp_path):
    source = shared / "data/er/cora1295/records.csv"
    subprocess.run([sys.executable, shared / "tools/folds.py", source, "0", tmp_path], check=True)
    model = saltus.train("coref", tmp_path / "train.csv", id="id", truth="cluster")
    found = saltus.run(model, tmp_path / "test.csv", id="id").values["mention"].tolist()
    with (tmp_path / "truth.csv").open() as file:
        truth = [row["cluster"] for row in csv.DictReader(file)]
    assert reference.metrics(found, truth)["pairwise-f1"] > 0.965


def test_the_answer_is_the_table_with_its_entities(model):
    texts = ["U. Lund. Sparse kernel trees. 2001.", "B. Fox. Robust planning. 1994."]
    answer = saltus.run(model, [{"text": texts[at]} for at in (0, 1, 0)]).answer
    assert answer.to_arrow().to_pydict() == {"text": [*texts, texts[0]], "entity": [0, 1, 0]}
