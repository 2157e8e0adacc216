from pathlib import Path

import pytest

import saltus
from saltus_parsing import document
from saltus_parsing.search import batches
from saltus_parsing.search.strategies import STRATEGIES
from saltus_parsing.treebank.brackets import read_trees


@pytest.fixture
def text(folder, trees, monkeypatch):
    """Lines for many shards, with a blank one, and one that is too long to parse."""
    monkeypatch.setattr(batches, "BATCH_WORDS", 30)
    monkeypatch.setattr(document, "SHARD_BATCHES", 2)
    lines = [" ".join(tree.words) for tree in read_trees("\n".join(trees[0]), "trees")]
    lines[3:3] = ["", "word " * (batches.MAX_WORDS + 1)]
    Path("text.txt").write_text("\n".join(lines) + "\n")
    return lines


def test_shards_give_the_trees_and_the_warnings_of_one_process(text, cli):
    line = "parsing run text.txt --model parser.saltus"
    here, there = cli(f"{line} -o here"), cli(f"{line} -o there --scheduler local")
    assert here == there and here[0] == 0 and "line 5" in here[2]
    assert Path("there").read_text() == Path("here").read_text()


def test_shards_give_the_same_scores_and_counts(text, parsing_model):
    here, there = (saltus.evaluate(parsing_model, "test.mrg", scheduler=s) for s in (None, "local"))
    assert here.counts["pops"] and (here.metrics, here.counts) == (there.metrics, there.counts)


@pytest.mark.parametrize("search", STRATEGIES)
def test_a_search_that_is_halted_midway_leaves_a_tree_over_every_word(text, parsing_model, search):
    saltus.run(parsing_model, text[:3] * 30, search=search, time_limit=0.002).write("out")
    assert len(list(read_trees(Path("out").read_text(), "out"))) == 90


@pytest.mark.parametrize("scheduler", [None, "local"])
def test_sentences_that_there_is_no_time_for_get_flat_trees(text, parsing_model, scheduler, caplog):
    result = saltus.run(parsing_model, "text.txt", time_limit=0, scheduler=scheduler)
    result.write("out")
    assert result.counts["flat"] == result.counts["sentences"] and "Time ran out" in caplog.text
    assert len(Path("out").read_text().splitlines()) == len(text)
