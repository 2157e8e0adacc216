import itertools
import json
from pathlib import Path

import attrs
import numpy as np
import pytest

import saltus
from saltus_citations.examples import citations


@pytest.fixture(scope="module")
def tagger():
    return saltus.train("segmentation", citations(60, np.random.default_rng(0)), samples=3000)


def random_problem(texts, seed):
    labelled = [{"tokens": ["A.", "Fox", "1999."], "labels": ["a", "b", "c"]}] * 2
    model, rng = saltus.train("segmentation", labelled, samples=0), np.random.default_rng(seed)
    weights = {name: rng.normal(size=len(each)) for name, each in model.weights.items()}
    return saltus.Problem(attrs.evolve(model, weights=weights), texts)


def runs(labels):
    return [(label, len(list(run))) for label, run in itertools.groupby(labels)]


@pytest.mark.parametrize("seed", range(3))
def test_viterbi_finds_the_best_of_all_labellings(seed):
    problem = random_problem(["A. Fox 1999.", "Fox"], seed)
    problem.search()
    found, scores = problem.score(), []
    for labels in itertools.product(range(3), repeat=4):
        problem.variables["token"].assign(labels)
        scores.append(problem.score())
    assert found == pytest.approx(max(scores))


def test_sampling_from_a_random_start_reaches_viterbis_labels(tagger):
    problem = saltus.Problem(tagger, citations(8, np.random.default_rng(1)))
    exact, sampled = problem.search(), problem.search(start="random", samples=100_000)
    assert exact.samples == 0 and sampled.accepted > 0
    assert sampled.values["token"].tolist() == exact.values["token"].tolist()


@pytest.mark.parametrize("learner", ["samplerank", "samplerank-paper", "q-lambda"])
def test_every_graph_learner_trains_it(learner):
    train, test = (citations(60, np.random.default_rng(seed)) for seed in range(2))
    model = saltus.train("segmentation", train, learner=learner, samples=20_000)
    assert model.settings["labels"] == ["author", "date", "journal", "pages", "title"]
    assert saltus.evaluate(model, test).metrics["token-accuracy"] > 0.9


def test_the_metrics_of_a_worked_case():
    strings = [
        {"tokens": list("vwxy"), "labels": list("aabc")},
        {"tokens": list("xyz"), "labels": ["c", "c", "unseen"]},
    ]
    problem = random_problem(strings, 0)
    problem.variables["token"].assign([0, 1, 1, 2, 2, 2, 0])
    # Of five segments found and five true, the two labelled c are right.
    assert problem.measure("field-f1") == pytest.approx(2 / 5)
    assert problem.measure("token-accuracy") == pytest.approx(5 / 7)


def test_field_f1_can_be_followed_through_a_search(tagger):
    problem = saltus.Problem(tagger, citations(4, np.random.default_rng(1)))
    hot = {"start": "random", "samples": 2000, "keep_best": False, "trace": True}
    trace = problem.search(metric="field-f1", **hot).trace
    assert 0 < trace["metric"][-1] == pytest.approx(problem.measure("field-f1"))


@pytest.mark.parametrize(
    ("proposer", "outcomes"),
    [
        ("shift-boundary", {"0001", "0111"}),
        ("merge-segments", {"0000", "1111"}),
        ("relabel-segment", {"1111", "2211", "0000", "0022"}),
    ],
)
def test_a_proposer_makes_just_the_moves_that_it_should(proposer, outcomes):
    problem, seen = random_problem(["a b c d", "e"], 0), set()
    label = problem.variables["token"]
    label.assign([0, 0, 1, 1, 1])
    chain = problem.chain(start="current", proposers=[proposer])
    for _ in range(200):
        if chain.propose():
            seen.add("".join(map(str, label.values()[:4])))
            assert label[4] == 1 or label.values()[:4].tolist() == [0, 0, 1, 1]
            chain.reject()
    assert seen - {"0011"} == outcomes


def test_corefs_options_are_rebuilt_by_role_and_run(tagger, tmp_path):
    option = saltus.Option("make-singleton", "neighbour", "merge-entities", pass_on=True)
    saltus.save_options(tmp_path / "o.json", [option], "coref")
    (rebuilt,) = saltus.load_options(tmp_path / "o.json", "segmentation")
    assert str(rebuilt) == "isolate-token (neighbour) merge-segments"
    data, settings = citations(8, np.random.default_rng(1)), {"start": "random", "samples": 3000}
    result = saltus.evaluate(tagger, data, proposers=(), options=[rebuilt], **settings)
    assert result.calls > 1.5 * result.samples and result.metrics["token-accuracy"] > 0.5


def test_odd_lines_are_all_labelled(tagger, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagger.save("model")
    Path("in.txt").write_text("Smith\n\n王小明。深度学习。2010\n...\n", "utf-8")
    assert cli("segmentation run in.txt --model model -o out.jsonl")[0] == 0
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    sizes = [(row["line"], len(row["tokens"]), len(row["labels"])) for row in rows]
    assert sizes == [(1, 1, 1), (3, 3, 3), (4, 1, 1)]
    status, _, err = cli("segmentation train in.txt -o other")
    assert status == 2 and "in.txt, line 1: this string has no labels" in err


@pytest.mark.parametrize(
    "damage",
    [{"labels": []}, {"labels": ["a"]}, {"token_features": np.zeros(3)}, {"features": 0}],
    ids=str,
)
def test_a_damaged_model_is_refused(tagger, damage):
    with pytest.raises(saltus.InputError, match=r"Train (it|the model) again"):
        saltus.run(attrs.evolve(tagger, settings=tagger.settings | damage), ["A. Fox"])


def test_it_beats_crfsuites_accuracy_on_real_references(shared):
    lines = (shared / "data/references/cora_ie/tokens.jsonl").read_text().splitlines()
    records = list(map(json.loads, lines))
    model = saltus.train("segmentation", records[:333])
    assert saltus.evaluate(model, records[333:]).metrics["token-accuracy"] > 0.943


def test_the_answer_has_each_strings_tokens_and_labels():
    strings = [{"tokens": ["Lund", "1999"], "labels": ["author", "date"]}] * 4
    model = saltus.train("segmentation", strings)
    (answer,) = saltus.run(model, ["Lund 1999"]).answer
    assert (answer["tokens"], answer["labels"]) == (["Lund", "1999"], ["author", "date"])
