"""A newcomer's day: a clean venv, a built wheel, and a folder outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bitcode import paths_in_bitcode

ROOT = Path(__file__).parents[1]
NAMES = "tutorial/README discovery coref dedupe segmentation citations parsing graph mrf routing"
NAMES += " location-routing"
PAGES = ["README.md", *(f"docs/{name}.md" for name in NAMES.split())]
KINDS = ("proposer", "mapping", "template", "learner", "metric", "domain", "structure", "strategy")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("newcomer")


def share_cache(package):
    """Other tests compile from nothing. Doing it all again would double the suite's time."""
    here, there = ROOT / "core/saltus/compiler", Path(package, "compiler")
    shutil.copystat(here / "backend.py", there / "backend.py")  # numba checks its time
    for entry in here.glob("__pycache__/*.nb[ci]"):
        shutil.copy(entry, there / "__pycache__")


@pytest.fixture(scope="module")
def shell(home):
    subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
    unwanted = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    environment["PIP_COMPILE"] = "0"  # Python compiles the few modules that are imported
    environment["PATH"] = f"{home / 'venv' / 'bin'}{os.pathsep}{environment['PATH']}"
    environment |= {"CLONE": str(ROOT), "X": str(ROOT / "docs/examples")}

    def run(script, folder=home):
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run('pip install --quiet "$CLONE" "$CLONE/docs/tutorial" pytest hatchling')
    share_cache(run("python -c 'import saltus; print(saltus.__path__[0])'").strip())
    for kind in KINDS:
        run(f"saltus plugins new my-{kind} --kind {kind}")
    # All are written from one pyproject.toml, so one build of its own shows that it asks enough.
    first, *others = (f"./my-{kind}" for kind in KINDS)
    run(f"pip install --quiet {first}; pip install --quiet --no-build-isolation {' '.join(others)}")
    return run


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text("utf-8"), re.S | re.M)


FIRST_RUNS = [
    'dedupe "$X/customers.csv"',
    'citations run "$X/refs.txt"',
    'graph run "$X/test.edges"',
    'graph run "$X/test.edges" --direction directed',
    'mrf run "$X/asia.uai"',
    'mrf sample "$X/asia.uai"',
    'routing run "$X/stops.csv" --capacity 40 --speed 30 --work 1e6',
    'location-routing run "$X/network.csv" --capacity 40 --work 1e6',
    "parsing run - <<< 'The dog barked.'",
]


@pytest.mark.parametrize("command", FIRST_RUNS)
def test_a_first_run_compiles_nothing_and_writes_what_the_checkout_does(shell, tmp_path, command):
    script = f"NUMBA_CACHE_DIR=cache saltus {command} -o first.csv 2>&1"
    assert "Compiling" not in shell(script, tmp_path)
    shell(f"{shlex.quote(sys.executable)} -m saltus {command} -o again.csv", tmp_path)
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "again.csv").read_bytes()


def test_expressions_compile_nothing_and_need_no_extra(shell, tmp_path):
    log = "import logging; logging.basicConfig(level=logging.INFO)\n"
    (tmp_path / "first.py").write_text(log + blocks(ROOT / "docs/gallery.md", "python")[0])
    assert "Compiling" not in shell("NUMBA_CACHE_DIR=cache python first.py 2>&1", tmp_path)
    assert "saltus[cp]" in shell('! saltus cp run "$X/depots.opb" -o out.csv 2>&1', tmp_path)


def test_compile_leaves_an_outside_domain_nothing_to_compile(shell, tmp_path):
    run = "saltus my-domain run ../sample.txt -o out.txt 2>&1"
    (tmp_path / "image").mkdir()
    shell(f"cp my-domain/sample.txt {shlex.quote(str(tmp_path))}")
    script = f"export NUMBA_CACHE_DIR=cache; saltus compile my-domain; {run}"
    assert "Compiling" not in shell(script, tmp_path / "image")


def test_the_install_is_not_the_checkout_and_runs_the_demo(shell, home):
    assert str(home) in shell("python -c 'import saltus; print(saltus.__file__)'")
    assert "With what saltus found" in shell("saltus demo")


def test_the_compiled_files_name_no_folder_of_the_build(shell, home):
    assert paths_in_bitcode(next(home.glob("venv/lib/*/*/saltus/compiler/bitcode"))) == set()


def test_plots_name_their_extra_when_it_is_missing(shell):
    assert "extra 'plot'" in shell("saltus reproduce names --repeats 2 2>&1")


@pytest.mark.parametrize("kind", KINDS)
def test_a_scaffold_is_listed_passes_its_tests_and_runs_its_readme(shell, home, kind):
    folder, name = home / f"my-{kind}", f"my-{kind}"
    listed = json.loads(shell("saltus plugins --json"))
    assert (kind, name, name) in {(each["kind"], each["name"], each["package"]) for each in listed}
    assert f"{3 if kind == 'domain' else 2} passed" in shell("pytest", folder)
    assert shell(blocks(folder / "README.md", "sh")[1], folder)


def test_an_outside_proposer_and_mapping_appear_in_discovered_options(shell, home):
    shell(
        """
        data="my-proposer/sample.csv --truth cluster"
        saltus coref train $data --proposers my-proposer,merge-entities,make-singleton -o m
        saltus coref discover $data --model m --method paper --temperature 5 --threshold 0 -o o.json
        """
    )
    names = [each["name"] for each in json.loads((home / "o.json").read_text())["options"]]
    assert any("my-proposer" in name and "(my-mapping)" in name for name in names)


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_on_a_page_run(shell, home, page):
    """Lines that start with `$ ` are run in order, in one folder."""
    lines = "".join(blocks(ROOT / page, "console")).splitlines()
    commands = [line[2:] for line in lines if line.startswith("$ ")]
    (folder := home / page.replace("/", "-")).mkdir()
    for name in ("docs", "plugins"):
        (folder / name).symlink_to(ROOT / name)
    assert commands
    links = set(folder.iterdir())
    assert shell("\n".join(commands), folder) or set(folder.iterdir()) > links


def test_the_tutorial_is_short_and_conforms(shell):
    assert len((ROOT / "docs/tutorial/saltus_communities.py").read_text().splitlines()) <= 180
    assert "0 failed, 0 skipped" in shell("saltus plugins check saltus-communities")
