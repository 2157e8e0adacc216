"""The examples of release 1.0.0 run as they were written.

The archive has that release's manual, with its example files and tutorial package, and a package
of each kind as its `saltus plugins new` wrote them. It must never be changed.
"""

import os
import re
import subprocess
import sys
import tarfile
import tomllib
import types
from pathlib import Path

import pytest

import saltus
from saltus.hooks import loading

ROOT = Path(__file__).parents[1]
ARCHIVE = ROOT / "tests/samples/examples-1.0.0.tar.gz"
with tarfile.open(ARCHIVE) as archive:
    PAGES = {
        each.name: archive.extractfile(each).read().decode()
        for each in archive
        if each.name.endswith(".md")
    }
PACKAGES = [name.removesuffix("/README.md") for name in PAGES if name.startswith("my-")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


@pytest.fixture
def release(tmp_path, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "plugins").symlink_to(ROOT / "plugins")  # for the small treebank
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(script, folder, package):
    """Run a script with a package installed, as far as saltus can tell."""
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    (metadata := package / f"{project['name'].replace('-', '_')}-0.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0\n")
    points = (f"{name} = {module}\n" for name, module in project["entry-points"]["saltus"].items())
    (metadata / "entry_points.txt").write_text("[saltus]\n" + "".join(points))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONPATH": str(package)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") and "tutorial" not in p])
def test_the_python_on_a_page_runs(release, page):
    module = types.ModuleType("page")
    for block in blocks(page, "python"):
        with saltus.using(*loading._parts_of(module)):
            exec(block, vars(module))
    assert {"saltus", "saltus_coref"} & vars(module).keys()


@pytest.mark.parametrize("page", [p for p in PAGES if "\n$ " in PAGES[p]])
def test_the_commands_on_a_page_run(release, page):
    lines = "".join(blocks(page, "console")).splitlines()
    before = set(release.iterdir())
    script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
    assert run(script, release, release / "docs/tutorial") or set(release.iterdir()) > before


@pytest.mark.parametrize("name", PACKAGES)
def test_a_scaffold_passes_its_tests_and_runs_its_readme(release, name):
    script = f"python -m pytest -q\n{blocks(f'{name}/README.md', 'sh')[1]}"
    assert "2 passed" in run(script, release / name, release / name)
