import json
import random
import subprocess
import sys
from pathlib import Path

import attrs
import nltk
import numpy as np
import pytest

import saltus
from reference_parser import brackets

MODEL = "--model parser.saltus"


def parsed(path="out.mrg"):
    lines = Path(path).read_text("utf-8").split("\n")[:-1]
    return [nltk.Tree.fromstring(line).leaves() if line else [] for line in lines]


def test_run_keeps_order_and_empty_lines_and_escapes_brackets(folder, cli):
    Path("in.txt").write_text("(The dog) didn't sleep.\n\n \t\nf(x) 猫 :)\r\nWe waited.", "utf-8")
    assert cli(f"parsing run in.txt {MODEL} -o out.mrg --stats stats.json")[0] == 0
    assert parsed() == [
        ["-LRB-", "The", "dog", "-RRB-", "did", "n't", "sleep", "."],
        [],
        [],
        ["f-LRB-x", "-RRB-", "猫", ":", "-RRB-"],
        ["We", "waited", "."],
    ]
    stats = json.loads(Path("stats.json").read_text())
    assert stats["sentences"] == 3 and stats["pops"] > 0 and stats["seconds"] > 0
    cli(f"parsing run in.txt {MODEL} -o out.mrg --pretokenized")
    assert parsed()[3:] == [["f-LRB-x-RRB-", "猫", ":-RRB-"], ["We", "waited."]]


@pytest.mark.parametrize("text", ["", "\n\n"])
def test_a_file_without_words_gives_its_lines_back(folder, cli, text):
    Path("in.txt").write_text(text)
    assert cli(f"parsing run in.txt {MODEL} -o out.mrg")[0] == 0
    assert Path("out.mrg").read_text() == text


@pytest.mark.parametrize("search", ["learned-beam", "uniform-cost", "mcmc --samples 500"])
def test_a_sentence_past_the_limit_gets_a_flat_tree_and_the_run_goes_on(folder, cli, search):
    long = ("the dog slept , and " * 30 + "it rained .").split()
    Path("in.txt").write_text(f"We waited .\n{'dog ' * 501}\n{' '.join(long)}\n")
    status, _, errors = cli(f"parsing run in.txt {MODEL} -o out.mrg --search {search}")
    assert status == 0 and parsed() == [["We", "waited", "."], ["dog"] * 501, long]
    assert "in.txt, line 2: it has 501 words, and the limit is 500" in errors
    heights = [
        nltk.Tree.fromstring(line).height() for line in Path("out.mrg").read_text().splitlines()
    ]
    assert heights[1] == 3 < heights[2]


def test_evaluate_counts_brackets_as_evalb_does(folder, cli, trees):
    odd = "(ROOT (S (NP (NP (PRP We))) (VP (VBD waited) (PRT (RB loudly))) (X (, ,)) (. .)))"
    golds = [*trees[2], odd]
    Path("gold.mrg").write_text("\n".join(golds))
    scores = json.loads(cli(f"parsing evaluate gold.mrg {MODEL} --json")[1])
    cli(f"parsing run gold.mrg {MODEL} -o out.mrg")
    lines = Path("out.mrg").read_text().splitlines()
    pairs = [(brackets(g, g), brackets(p, g)) for g, p in zip(golds, lines, strict=True)]
    right, wanted, claimed = np.sum([((g & p).total(), g.total(), p.total()) for g, p in pairs], 0)
    assert right < wanted and scores["recall"] == pytest.approx(right / wanted)
    assert scores["precision"] == pytest.approx(right / claimed)
    assert scores["f1"] == pytest.approx(2 * right / (wanted + claimed))


@pytest.mark.parametrize("bank", ["gum", "craft"])
def test_evaluate_agrees_with_the_independent_scorer(folder, cli, shared, bank):
    gold = shared / "data" / "treebanks" / bank / "dev.mrg.gz"

    def scorer(*words):
        script = shared / "tools" / "score_trees.py"
        return subprocess.check_output([sys.executable, script, *map(str, words)])

    Path("in.txt").write_bytes(scorer("sentences", gold, 8))
    cli(f"parsing run in.txt {MODEL} -o out.mrg --pretokenized")
    theirs = json.loads(scorer("score", gold, 8, "out.mrg"))
    ours = json.loads(cli(f"parsing evaluate {MODEL} --max-words 8 --json", gold)[1])
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)


def test_training_follows_the_seed_on_any_number_of_workers(folder, cli):
    for name, flags in {"a": "--workers 1", "b": "--workers 2", "c": "--seed 1"}.items():
        status, _, errors = cli(
            f"parsing train train.mrg --splits 1 --samples 800 -o {name} {flags}"
        )
        assert status == 0 and "the best search is" in errors
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train broken.mrg -o new", "broken.mrg, line 2: the tree that starts here never closes"),
        ("train train.mrg --dev broken.mrg -o new", "broken.mrg, line 2"),
        ("train text.txt -o new", "text.txt"),
        ("train train.mrg --splits 9 -o new", "--splits must be"),
        ("train train.mrg --lambda -1 -o new", "--lambda must be"),
        ("train train.mrg --features all -o new", "Choose rich or paper"),
        ("train train.mrg --metric precision -o new", "f1 or recall"),
        ("train train.mrg --max-words 1 -o new", "No held-out tree"),
        (f"evaluate text.txt {MODEL}", "text.txt"),
        (f"run text.txt {MODEL} -o new --search exaustive", "Did you mean 'exhaustive'"),
        (f"run parser.saltus {MODEL} -o new", "not a text file"),
        (f"run cut.gz {MODEL} -o new", "packed file is damaged"),
        (f"run text.txt {MODEL} -o new --encoder bert", "would not be used. Give it in training"),
        ("train train.mrg --grammar parser.saltus --encoder bert -o new", "has no encoder"),
        ("draw test.mrg --tree 99", "its last tree is number 12"),
    ],
)
def test_bad_input_gets_one_message(folder, cli, line, message):
    Path("broken.mrg").write_text("(ROOT (X a))\n(ROOT (S (X a))\n(ROOT (X a))")
    Path("text.txt").write_text("We waited.\n")
    Path("cut.gz").write_bytes(b"\x1f\x8b\x08")
    status, _, errors = cli(f"parsing {line}")
    assert status == 2 and message in errors and not Path("new").exists()


def test_a_damaged_model_is_refused_or_still_gives_trees(parsing_model, trees):
    rng, refused = random.Random(0), 0
    names = [name for name in parsing_model.settings if "." in name]
    for name in names * 5:
        value = parsing_model.settings[name]
        ways = [value[:-1], value[::-1], None, "text"]
        if isinstance(value, np.ndarray):
            spoiled = value.copy()
            spoiled.flat[rng.randrange(value.size)] = rng.choice([-1, 0, 1, 60_000])
            ways += [spoiled] * 4 + [value * np.nan]
        model = attrs.evolve(
            parsing_model, settings=parsing_model.settings | {name: rng.choice(ways)}
        )
        try:
            result = saltus.evaluate(
                model, trees[2][:2], search=rng.choice(["learned", "max-rule"])
            )
            assert 0 <= result.metrics["f1"] <= 1
        except saltus.InputError as error:
            assert "the model is damaged" in str(error)
            refused += 1
    assert refused > 2 * len(names)


def test_discovered_options_serve_the_sampler(folder, cli):
    flags = "--max-words 5 --method paper --runs 2 --samples 4000"
    assert cli(f"parsing discover dev.mrg {MODEL} -o options.json {flags}")[0] == 0
    assert saltus.load_options("options.json", "parsing")
    line = f"parsing evaluate test.mrg {MODEL} --search mcmc --options options.json --json"
    runs = [json.loads(cli(f"{line} --samples 100000 --seed {seed}")[1]) for seed in range(5)]
    assert all(run["calls"] > run["samples"] == 100_000 for run in runs)
    # F1 has a standard deviation of 0.04 over seeds, so one run alone can miss by chance.
    assert np.mean([run["f1"] for run in runs]) > 0.7


def test_the_sampler_finds_the_best_tree_of_short_sentences(parsing_model):
    problem = saltus.Problem(parsing_model, ["The dog slept.", "We waited."])
    problem.search(search="exhaustive")
    best = problem.score()
    problem.search(search="mcmc", temperature=4, samples=50_000)
    assert problem.score() == pytest.approx(best)


def test_a_problems_seed_serves_each_search_that_has_none(parsing_model, trees):
    def score(own, given):
        problem = saltus.Problem(parsing_model, trees[2], **own)
        return problem.search(search="mcmc", samples=300, **given).score

    assert score({"seed": 3}, {}) == score({"seed": 5}, {"seed": 3}) != score({}, {})


def test_reproduce_tabulates_every_baseline_and_learner_and_plots_twice(folder, cli):
    status, output, _ = cli(f"reproduce parsing --data . {MODEL} --samples 40 --max-words 6 -o out")
    results = json.loads(Path("out/results.json").read_text())
    table = {row["row"]: row for row in results["table"]}
    assert [e["dial"] for e in results["frontier"] if "dial" in e] == [
        "fast",
        "default",
        "accurate",
    ]
    assert status == 0 and len(table) == 16 and all(name in output for name in table)
    assert table["uniform-cost"]["relative_pops"] == 1 > table["learned"]["relative_pops"]
    assert table["oracle-infused"]["paper"] == {"recall": 91.2, "relative_pops": 0.46}
    assert {p.name for p in Path("out").glob("*.png")} == {
        "frontier_pops.png",
        "frontier_seconds.png",
    }


def test_the_demo_compares_searches_and_draws_a_tree(cli):
    status, output, _ = cli("parsing demo")
    assert status == 0 and "learned-beam" in output and "ROOT ─ S ┬ NP ┬ DT The" in output
