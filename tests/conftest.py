import csv
import gc
from pathlib import Path

import numpy as np
import pytest

import saltus
from saltus_coref.domain import examples

# The longest files come first among these, so that two processes end together. They come after
# the others, whose compiled kernels the install takes over.
LAST = (
    "test_install",
    "test_conformance",
    "plugins/parsing",
    "test_benchmarks",
    "test_samples",
    "test_docs",
    "test_reproduce",
)


def pytest_collection_finish():
    """Every library is imported by now. Searching those for garbage slows compiling down."""
    gc.freeze()
    gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    def turn(item):
        return next((at for at, name in enumerate(LAST) if name in item.nodeid.split("::")[0]), -1)

    items.sort(key=turn)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data sets in ../shared, which are not part of the project")
    return folder


@pytest.fixture(scope="session")
def citations():
    return examples.citations(120, np.random.default_rng(0))


@pytest.fixture(scope="session")
def unseen():
    return examples.citations(150, np.random.default_rng(1))


@pytest.fixture(scope="session")
def model(citations):
    return saltus.train(
        "coref", citations, truth="cluster", templates="pairwise-affinity,pairwise-repulsion"
    )


@pytest.fixture
def workdir(tmp_path, monkeypatch, citations, model):
    """The current folder, with train.csv and a model of it."""
    monkeypatch.chdir(tmp_path)
    with Path("train.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "cluster", "text"])
        writer.writeheader()
        writer.writerows({"id": f"r{at}"} | row for at, row in enumerate(citations))
    model.save("model.saltus")
    return tmp_path


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process. Returns its status, output and errors.

    Paths that may hold spaces are given after the line.
    """
    from saltus.cli.main import main

    def run(line, *paths):
        monkeypatch.setattr("sys.argv", ["saltus", *line.split(), *map(str, paths)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capsys.readouterr())

    return run
