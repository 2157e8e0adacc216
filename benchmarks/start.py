"""First impressions: how long commands take on a cold and a warm cache, and to heed Ctrl-C.

Usage: python benchmarks/start.py times|folds|interrupts

`times` sets each command beside that of another install, if SALTUS_OTHER names its `saltus`.
"""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import (
    FOLDS,
    SHARED,
    print_header,
    print_row,
    records_of,
    sized,
    split,
    split_tokens,
    tool,
)

SALTUS = Path(sys.executable).with_name("saltus")
EXAMPLES = Path(__file__).resolve().parents[1] / "docs/examples"
FIRST = {
    "demo": ["demo"],
    "dedupe": ["dedupe", EXAMPLES / "customers.csv", "-o", "found.csv"],
    "citations run": ["citations", "run", EXAMPLES / "refs.txt", "-o", "refs.bib"],
    "graph run": ["graph", "run", EXAMPLES / "test.edges", "-o", "found.csv"],
    "mrf run": ["mrf", "run", EXAMPLES / "asia.uai", "-o", "found.csv"],
    "parsing run": ["parsing", "run", EXAMPLES / "refs.txt", "--split-sentences", "-o", "out"],
    "parsing demo": ["parsing", "demo"],
    "routing run": [
        "routing",
        "run",
        EXAMPLES / "stops.csv",
        "--capacity=40",
        "--speed=30",
        "-o",
        "found.csv",
    ],
    "cp run": ["cp", "run", EXAMPLES / "depots.opb", "-o", "found.csv"],
}
RUNS = range(sized(4, 2))
MOMENTS = sized((0.1, 0.4, 1.5, 3, 6, 10), [0.1])  # seconds after the start


def start(words, folder, cache=None, program=SALTUS):
    return subprocess.Popen(
        [program, *map(str, words)],
        cwd=folder,
        env=os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs ignore Ctrl-C, and their children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def seconds(words, folder, cache=None, program=SALTUS):
    began, process = time.perf_counter(), start(words, folder, cache, program)
    errors = process.communicate()[1]
    if process.returncode:
        sys.exit(errors)
    return time.perf_counter() - began


def times(folder):
    """Warm times are the least of three."""
    other = os.environ.get("SALTUS_OTHER")
    print_header("Command", "Cold s", "Warm s", "The other's: cold", "warm")
    for name, words in sized(FIRST, {"mrf run": FIRST["mrf run"]}).items():
        cells = []
        has_it = (
            other and not subprocess.run([other, words[0], "-h"], capture_output=True).returncode
        )
        for program in [SALTUS, other] if has_it else [SALTUS]:
            with tempfile.TemporaryDirectory() as cache:
                cold, *warm = (seconds(words, folder, sized(cache, None), program) for _ in RUNS)
            cells += [f"{cold:.2f}", f"{min(warm):.2f}"]
        print_row(name, *cells)


def folds(folder):
    print_header("Set", "Fold", "Seconds to train and run")
    train = ["coref", "train", "train.csv", "--id", "id", "--truth", "cluster", "-o", "m"]
    run = ["coref", "run", "test.csv", "--id", "id", "--model", "m", "-o", "out.csv"]
    for name, fold in itertools.product(sized(("cora1295", "cora"), ["cora"]), FOLDS):
        split(name, fold, folder)
        print_row(name, fold, f"{seconds(train, folder) + seconds(run, folder):.1f}")


def long_jobs(folder):
    people, parquet, gum = (
        folder / "people.csv",
        folder / "p.parquet",
        SHARED / "data/treebanks/gum",
    )
    tool("make_people.py", sized(500_000, 50), people)
    seconds(["dedupe", people, "-o", parquet, "--time-limit", 1], folder)
    cora = [records_of("cora"), "--id", "id", "--truth", "cluster"]
    split_tokens("cora", 1, folder)
    parser = Path(__file__).resolve().parents[1] / "tests/samples/parser-1.saltus"
    return {
        "demo, with an empty cache": ["demo"],
        "compile, with an empty cache": ["compile"],
        "dedupe": ["dedupe", people, "-o", "out.csv", "--report", "out.html"],
        "dedupe --scheduler local": ["dedupe", parquet, "-o", "out", "--scheduler", "local"],
        "coref train": [
            "coref",
            "train",
            *cora,
            "--learner",
            "samplerank",
            "--discover",
            "-o",
            "m",
        ],
        "citations train": ["citations", "train", folder / "train.jsonl", "-o", "m"],
        "parsing train": ["parsing", "train", gum / "train.mrg.gz", "-o", "m"],
        "parsing run": [
            *("parsing", "run", gum / "train.mrg.gz", "--model", parser),
            *("--search", "uniform-cost", "-o", "out"),
        ],
        "plugins check": ["plugins", "check"],
    }


def interrupt(words, moment, cold):
    """Return the seconds to stop and whether it was clean, or None if the job ended first."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        process = start(words, folder, cache if cold else None)
        time.sleep(moment)
        if process.poll():
            sys.exit(process.communicate()[1])
        if process.returncode == 0:
            return None
        began = time.perf_counter()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
        took, left = time.perf_counter() - began, list(Path(folder).iterdir())
    return took, process.returncode == 130 and "Traceback" not in errors and not left


def interrupts(folder):
    jobs = long_jobs(folder)
    print_header("Ctrl-C during", "Tries", "Longest wait, s", "Clean")
    for name, words in jobs.items():
        tries = [each for at in MOMENTS if (each := interrupt(words, at, "empty" in name))]
        waits, clean = zip(*tries, strict=True)
        print_row(name, len(tries), f"{max(waits):.2f}", sum(clean))


if __name__ == "__main__":
    tables = {each.__name__: each for each in (times, folds, interrupts)}
    if len(sys.argv) != 2 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        tables[sys.argv[1]](Path(name))
