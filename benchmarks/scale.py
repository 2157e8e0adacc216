"""`saltus dedupe` beside Splink's runner: whole processes, one after the other, on a warm cache.

Usage: python benchmarks/scale.py sets|people|moves FOLDER

FOLDER keeps the generated people. SPLINK_PYTHON names a Python that has Splink, from the peers'
requirements; by default this one.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import saltus
from common import BY_SOURCE, SHARED, pair_scores, print_header, print_row, records_of, sized, tool
from saltus_coref.domain import clustering
from saltus_coref.domain.instance import Mentions, Shard
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.pipeline.local import resolve
from saltus_formats import read_table

LARGE = ("febrl3", "musicbrainz20k", "splink_historical_50k")
SHARDS = 20
MILLION = sized(1_000_000, 200)
REPEATS = sized(3, 1)  # since what else the host runs moves a time by a quarter


def timed(command, threads):
    """Return wall seconds, CPU seconds and peak GiB."""
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), env=os.environ | limits, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(process.args)}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def compare(path, folder, threads, by_source=False, peer=True):
    """Print a row for saltus and one for Splink, and return saltus's stages."""
    out, stats = folder / "out.csv", folder / "stats.json"
    ours = [sys.executable, "-m", "saltus", "dedupe", path, "--id", "id", "--ignore", "cluster"]
    ours += ["-o", out, "--workers", threads, "--stats", stats, *["--source", "source"] * by_source]
    theirs = [os.environ.get("SPLINK_PYTHON", sys.executable), SHARED / "peers/run_splink.py"]
    theirs += ["--no-labels", "--threads", threads, *["--source-column", "source"] * by_source]
    theirs += [*["--u-pairs", "1e6"] * path.name.startswith("people"), "unused", path, out]
    for name, command in [("saltus", ours), ("Splink", theirs)][: 1 + peer]:
        wall, cpu, peak = timed(command, threads)
        f1 = scored(path, out)
        label = path.stem if path.parent == folder else path.parent.name
        print_row(label, name, threads, f"{f1:.4f}", f"{wall:.1f}", f"{cpu:.1f}", f"{peak:.2f}")
    return json.loads(stats.read_text())["stages"]


def scored(truth, out):
    """A child's peak memory starts from its parent's, so the scoring has a process of its own."""
    code = "import sys, scale; print(scale.f1_of(*sys.argv[1:]))"
    command = [sys.executable, "-c", code, truth, out]
    return float(subprocess.check_output(command, cwd=Path(__file__).parent))


def f1_of(truth, out):
    labels = []
    for table in map(read_table, (Path(truth), Path(out))):
        name = "entity" if "entity" in table.columns else "cluster"
        labels.append(table.array(name).dictionary_encode().indices.to_numpy())
    return pair_scores(*labels[::-1])[2]


def people_file(folder, count):
    if not (path := folder / f"people-{count}.csv").exists():
        tool("make_people.py", count, path)
    return path


def sets(folder):
    print_header("Set", "Tool", "Threads", "F1", "Wall s", "CPU s", "Peak GiB")
    for name in LARGE[: sized(None, 1)]:
        compare(records_of(name), folder, 1, name in BY_SOURCE)


def people(folder):
    print_header("Set", "Tool", "Threads", "F1", "Wall s", "CPU s", "Peak GiB")
    compare(people_file(folder, MILLION // 10), folder, 1, peer=False)
    million = people_file(folder, MILLION)
    runs = [[compare(million, folder, threads) for threads in (1, 2)] for _ in range(REPEATS)]
    print_header("Stage", "Median seconds, one worker", "Two")
    for name in runs[0][0]:
        medians = np.median([[stages[name] for stages in pair] for pair in runs], axis=0)
        print_row(name, *(f"{each:.1f}" for each in medians))


def moves(folder):
    """The work to gain 99% of the best score from singletons, on shards of a million people."""
    found = resolve(read_table(people_file(folder, MILLION)), ignore=["id", "cluster"])
    scored, count = (
        found.scored.where(found.scored.log_odds > clustering.POSSIBLE),
        len(found.prepared.rows),
    )
    root = components(scored.pairs, count)
    shards = clustering.shards_of(np.arange(count), root, scored.pairs, clustering.SHARD)
    rows = {
        "Default proposers": {"options": ()},
        "+ learned mix": {"options": (), "mix": "learned"},
        "+ options": {},
        "+ options, learned mix": {"mix": "learned"},
    }
    totals = {name: np.zeros(3) for name in rows}
    for seed, (records, pairs, edges) in enumerate(shards[:SHARDS]):
        shard = Shard(pairs, scored.log_odds[edges], Mentions(np.full(len(records), -1)))
        problem = saltus.Problem(found.model, shard)
        budget = 60 * len(records)
        goal = 0.99 * problem.search(samples=budget).gain
        for name, given in rows.items():
            for samples in np.geomspace(len(records) / 10, budget, 100).astype(int).tolist():
                if (run := problem.search(**given, seed=seed, samples=samples)).gain >= goal:
                    break
            totals[name] += run.samples, run.calls, run.seconds
    scale = count / sum(len(each[0]) for each in shards[:SHARDS])
    print_header(f"Moves, scaled from {SHARDS} shards", "Samples", "Calls", "Seconds")
    for name, (samples, calls, seconds) in totals.items():
        print_row(
            name, f"{samples * scale:,.0f}", f"{calls * scale:,.0f}", f"{seconds * scale:.1f}"
        )


if __name__ == "__main__":
    tables = {each.__name__: each for each in (sets, people, moves)}
    if len(sys.argv) != 3 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    tables[sys.argv[1]](Path(sys.argv[2]).resolve())
