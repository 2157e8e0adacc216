"""Every benchmark still runs, at toy size. Nothing here judges a figure."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "benchmarks/toy.py"
TOY = runpy.run_path(str(SCRIPT))


@pytest.fixture(scope="module")
def done():
    return subprocess.run([sys.executable, SCRIPT], capture_output=True, text=True)


def test_every_script_has_a_toy_run():
    assert TOY["unlisted"]() == []


@pytest.mark.parametrize("line", TOY["RUNS"])
def test_a_benchmark_runs_at_toy_size(done, line):
    said = dict(each.partition(": ")[::2] for each in done.stdout.splitlines()).get(line, "")
    if said.startswith("skipped: "):
        pytest.skip(said.removeprefix("skipped: "))
    assert said.startswith("ran in "), done.stderr
