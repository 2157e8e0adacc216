import os
import subprocess
import sys

import pytest

PROPOSER = """
import saltus
@saltus.hookimpl
def saltus_{hook}():
    return [saltus.Proposer("{name}", ["mention"], print, domain="coref")]
"""
PLUGINS = {
    "crashes": ("import no_such_module", "No module named 'no_such_module'"),
    "misspelt": (PROPOSER.format(hook="proposer", name="a"), "Did you mean 'saltus_proposers'"),
    "mistyped": (PROPOSER.format(hook="metrics", name="b"), "must return a list of Metric"),
    "unnamed": (PROPOSER.format(hook="proposers", name="a b"), "unnamed.py, line 5). Fix"),
    "unmarked": ("def saltus_metrics(): return []", "lacks the decorator"),
    "clashes": (PROPOSER.format(hook="proposers", name="shatter"), "both clashes and saltus"),
}


@pytest.fixture
def with_faulty_plugins(workdir):
    for name, (source, _) in PLUGINS.items():
        (workdir / f"{name}.py").write_text(source)
        (info := workdir / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[saltus]\ncoref = {name}\n")

    def run(line):
        command = [sys.executable, "-m", "saltus", *line.split()]
        environment = os.environ | {"PYTHONPATH": str(workdir)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_faulty_plugins_are_named_and_the_rest_work_on(with_faulty_plugins):
    done = with_faulty_plugins("coref run train.csv --model model.saltus -o out.csv")
    assert done.returncode == 0 and "Traceback" not in done.stderr
    for name, (_, cause) in PLUGINS.items():
        assert any(name in line and cause in line for line in done.stderr.splitlines())


def test_a_clashing_name_cannot_be_used(with_faulty_plugins):
    done = with_faulty_plugins("coref run train.csv --model model.saltus -o o --proposers shatter")
    assert done.returncode == 2 and "both clashes and saltus" in done.stderr.splitlines()[-1]


def test_check_fails_a_plugin_that_does_not_load(with_faulty_plugins):
    done = with_faulty_plugins("plugins check misspelt")
    assert done.returncode == 1 and "saltus_proposers" in done.stdout
