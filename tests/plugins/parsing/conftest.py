import pytest

import saltus
from saltus_parsing import examples
from saltus_parsing.search.strategies import Parser
from saltus_parsing.storage import load_grammar, load_policy


@pytest.fixture(scope="session")
def trees():
    """Training, dev and test trees."""
    bank = examples.treebank()
    return [tree for at, tree in enumerate(bank) if at % 5 > 1], bank[1::5], bank[::5]


@pytest.fixture(scope="session")
def parsing_model(trees):
    return saltus.train("parsing", trees[0], dev=trees[1], splits=2, samples=1600)


@pytest.fixture(scope="session")
def parser(parsing_model):
    return Parser(*(load(parsing_model.settings, "model") for load in (load_grammar, load_policy)))


@pytest.fixture
def folder(tmp_path, monkeypatch, trees, parsing_model):
    """The current folder, with train.mrg, dev.mrg, test.mrg and parser.saltus."""
    monkeypatch.chdir(tmp_path)
    for name, lines in zip(("train", "dev", "test"), trees, strict=True):
        (tmp_path / f"{name}.mrg").write_text("\n".join(lines) + "\n")
    parsing_model.save("parser.saltus")
    return tmp_path
