"""Runs every benchmark at toy size, to show that none has gone stale. Its figures mean nothing.

Usage: python benchmarks/toy.py [--all] [SCRIPT...]

The scripts shrink their budgets by `common.sized`, and read the first lines of each data set.
Their own kernels run as plain Python, since compiling those would take most of the time.
Every script runs. The slowest of their other tables, which double the time, need --all.
"""

import contextlib
import gzip
import importlib.util
import io
import itertools
import os
import runpy
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent
DATA = "../shared"  # as a need. Any other is a module, a folder, or a program after "bin/"
ALL = "--all"
# Each command line, with what it needs. Arguments that only choose other data are not repeated.
RUNS = {
    "accuracy.py --folds=0 restaurants cora:samplerank": [DATA],
    "agendas.py coref": [DATA],
    "agendas.py trees": [ALL],
    "bound_spins.py spins": [],
    "citations.py real": [DATA],
    "citations.py tagger cora_ie": [DATA],
    "citations.py speed cora_ie": [DATA, "pycrfsuite"],
    "citations.py joint cora": [DATA, ALL],
    "citations.py distinct cora": [DATA],
    "citations.py scale": [DATA, ALL],
    "cluster.py 200": [DATA, "distributed"],
    "communities.py": ["networkx"],
    "cp.py gap kinds options": [DATA, "cpmpy", "ortools"],
    **{
        f"dedupe.py {table} restaurants": [DATA]
        for table in "accuracy lone seeds bounds answers few previous lookup".split()
    },
    "dedupe.py ordinary": [DATA],
    "discovery.py cvrp sites library policies": [DATA, "scipy"],
    "find_options.py routing": [],
    "formats.py": ["faker", "xlsxwriter", "python_calamine"],
    "graphs.py modularity": [DATA, "leidenalg"],
    "graphs.py parts": [DATA],
    "graphs.py million": ["igraph", ALL],
    "joint_options.py joint": [DATA, ALL],
    "joint_options.py transfer": [DATA],
    "lookup.py people 200": [DATA],
    "mrf.py maxcut": [DATA, "dwave"],
    "mrf.py uai": [DATA, "pytoulbar2"],
    "mrf.py outsider": [DATA],
    "options.py cora": [DATA],
    "outside_plugins.py": [DATA],
    "parsing.py models gum gum-agenda": [DATA],
    "parsing.py models scorer english mcmc-closed-loop": [DATA, ALL],
    "routes.py tsp": [DATA],
    "routes.py cvrp minute": [DATA, "pyvrp"],
    "routes.py scale": [],
    "sampling.py marginals scale": [],
    "sampling.py pgmpy": ["arviz", "pgmpy", ALL],
    "scale.py sets people": [DATA, "splink"],
    "scale.py people people": [DATA, "splink"],
    "scale.py moves people": [DATA],
    "speed.py": [DATA],
    "start.py times": [ALL],
    "start.py folds": [DATA, ALL],
    "start.py interrupts": [DATA],
    "structures.py 100": [DATA],
    "unseen_styles.py dev": [DATA, "/usr/share/citation-style-language", "bin/pandoc"],
}
# How many lines to keep of the data files that are cut short. The others are used whole.
LINES = {"best.csv": 2, "records.csv": 61, "records.csv.gz": 61, "tokens.jsonl": 45}


def shrink(shared: Path, toy: Path) -> None:
    for name in ("tools", "peers", "cases"):
        (toy / name).symlink_to(shared / name)
    for folder, _, names in os.walk(shared / "data"):
        (own := toy / Path(folder).relative_to(shared)).mkdir()
        for name in names:
            count = LINES.get(name, 30 if name.endswith((".mrg.gz", ".jsonl.gz")) else 0)
            if not count:
                (own / name).symlink_to(Path(folder, name))
                continue
            opened = gzip.open if name.endswith(".gz") else open
            with opened(Path(folder, name), "rb") as whole, opened(own / name, "wb") as part:
                part.writelines(itertools.islice(whole, count))


def leave_uncompiled() -> None:
    """Only saltus and its plugins keep their kernels, which come compiled."""
    import numba

    import saltus

    kernel, njit = saltus.kernel, numba.njit

    def is_ours(function) -> bool:
        package = str(function.__module__).partition(".")[0]
        return package.startswith("saltus") and package != "saltus_communities"

    def plain_njit(function=None, **flags):
        if function is None:
            return lambda function: plain_njit(function, **flags)
        return njit(function, **flags) if is_ours(function) else function

    saltus.kernel = lambda function: kernel(function) if is_ours(function) else function
    numba.njit = plain_njit


def set_up(folder: Path) -> bool:
    """Keep all that the scripts write in a folder. Tell whether the data sets are there."""
    from saltus_coref.matching.scoring.storage import PRIOR

    shared = Path(os.environ.get("SALTUS_SHARED", HERE.parents[1] / "shared")).resolve()
    if has_data := (shared / "data").is_dir():
        shrink(shared, folder)
    for half in "ab":  # a held-out prior takes minutes to train
        shutil.copy(PRIOR, folder / f"prior_{half}.saltus")
    (folder / "people").mkdir()
    for name in ("SALTUS_SHARED", "SALTUS_PRIORS", "SALTUS_FOUND"):
        os.environ[name] = str(folder)
    os.environ["SALTUS_TOY"] = "1"
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for name in ("SALTUS_PEERS", "SALTUS_OTHER", "SPLINK_PYTHON"):
        os.environ.pop(name, None)  # the needs are looked for in this Python
    leave_uncompiled()
    return has_data


def is_there(need: str, given: dict[str, bool]) -> bool:
    if need in given:
        return given[need]
    if need.startswith("bin/"):
        return bool(shutil.which(need.removeprefix("bin/")))
    if need.startswith("/"):
        return Path(need).is_dir()
    return bool(importlib.util.find_spec(need))


def outcome(line: str, folder: Path) -> str:
    script, *arguments = line.split()
    sys.argv, began = [str(HERE / script), *arguments], sum(os.times()[:4])
    try:
        with contextlib.chdir(folder), contextlib.redirect_stdout(printed := io.StringIO()):
            runpy.run_path(sys.argv[0], run_name="__main__")
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return f"failed: {error!r}".partition("\n")[0]
    if not any(each.isdigit() for each in printed.getvalue().rpartition("---|")[2]):
        return "failed: its last table has no figure"
    return f"ran in {sum(os.times()[:4]) - began:.1f} CPU s"


def unlisted() -> list[str]:
    scripts = {each.name for each in HERE.glob("*.py") if '"__main__"' in each.read_text("utf-8")}
    return sorted(scripts - {line.split()[0] for line in RUNS} - {Path(__file__).name})


def main(arguments: list[str]) -> int:
    chosen = set(arguments) - {ALL}
    if not (lines := [each for each in RUNS if not chosen or each.split()[0] in chosen]):
        sys.exit(__doc__)
    failures = len(unlisted())
    for script in unlisted():
        print(f"{script}: failed: it has no toy run. Add one to RUNS, in {Path(__file__).name}.")
    with tempfile.TemporaryDirectory() as name:
        given = {DATA: set_up(Path(name)), ALL: ALL in arguments}
        for line in lines:
            missing = [each for each in RUNS[line] if not is_there(each, given)]
            said = f"skipped: needs {', '.join(missing)}" if missing else outcome(line, Path(name))
            failures += said.startswith("failed")
            print(f"{line}: {said}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
